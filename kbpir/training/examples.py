"""Turns lessons into rows of features with their right answers."""

from typing import NamedTuple

import numpy as np

from kbpir.linking.batch import NIL, Batch
from kbpir.linking.detection.detector import detect_mentions
from kbpir.linking.detection.span_features import span_features
from kbpir.linking.detection.spans import propose_spans
from kbpir.linking.ranker.lexicon import Lexicon
from kbpir.linking.ranker.model import Model
from kbpir.linking.ranker.network import Features
from kbpir.linking.ranker.queries import Queries
from kbpir.linking.ranker.ranking import Ranking, Rows
from kbpir.linking.ranker.reading import NAMELIKE, Reading
from kbpir.ragged import Array, Ragged, offsets_of, ranges
from kbpir.text.tokens import SHAPE_CAPITAL, SHAPE_DIGIT, SHAPE_LOWER, join_texts
from kbpir.training.fitting import Choices
from kbpir.training.link_lessons import Lesson

_DOUBTFUL_WEIGHT = _UNMARKED_WEIGHT = 0.3
_ALWAYS_CAPITALISED = 0.9


class RankingExamples(NamedTuple):
    """A batch, which is kept whole because the second round's features depend on the first round's model."""

    rows: Rows
    chosen: Ragged
    """The rows of each labelled query."""
    right: Array
    weights: Array

    def choices(self, features: Features) -> Choices:
        matrix = np.array([column[self.chosen.values] for column in features.values()], np.float16).T
        return Choices(tuple(features), matrix, self.chosen.offsets, self.right, self.weights)


def ranking_examples(lesson: Lesson, model: Model) -> RankingExamples:
    batch = Batch(lesson.engine, [labelled.text for labelled in lesson.texts])
    reading = batch.shared(Reading, model.lexicon)
    queries = Queries(
        reading, [labelled.mentions for labelled in lesson.texts], detect_mentions(batch, model)
    )
    ranking = Ranking(reading, queries)
    entities = np.array(
        [ranking.twins.get(e, e) for labelled in lesson.texts for e in labelled.entities], np.int64
    )
    labels, counts = np.unique(queries.of_mentions << 32 | entities - NIL, return_counts=True)
    # A name without candidates teaches nothing.
    has_choice = np.diff(ranking.rows.offsets)[labels >> 32] > 1
    labels, counts = labels[has_choice], counts[has_choice]
    chosen = Ragged.ranges(ranking.rows.offsets, labels >> 32)
    meant, offered = ((labels & 0xFFFFFFFF) + NIL)[chosen.rows], ranking.entities[chosen.values]
    # A plain NIL is answered by any row that is no target. An entity that was not found is NIL's to claim.
    right = np.where(meant == NIL, ~ranking.is_target[chosen.values], meant == offered)
    # A link to an absent page may be to a redirect that the dump lacks, so it is no sure answer.
    is_gold, local = (meant == offered) & (meant != NIL), ranking.rows.local
    may_redirect = np.bincount(
        chosen.rows, is_gold * local["title/absent, perhaps a redirect"][chosen.values]
    )
    is_doubtful = np.bincount(chosen.rows, is_gold * local["title/absent and the name"][chosen.values]) > 0
    is_heir = (local["title/share of links by redirect"][chosen.values] > 0) & (offered != NIL)
    right |= is_heir & (may_redirect > 0)[chosen.rows]
    right[chosen.offsets[:-1]] |= np.bincount(chosen.rows, right, len(chosen)) == 0
    return RankingExamples(
        ranking.rows, chosen, right, np.sqrt(counts) * np.where(is_doubtful, _DOUBTFUL_WEIGHT, 1)
    )


def span_examples(lesson: Lesson, lexicon: Lexicon, is_complete: bool) -> Choices:
    """Unless every name `is_complete`ly marked, an unmarked span is wrong only if it can't be a name."""
    batch = Batch(lesson.engine, [labelled.text for labelled in lesson.texts])
    reading = Reading(batch, lexicon)
    spans, tokens = propose_spans(reading), batch.tokens
    features = span_features(reading, spans)
    marked = [
        np.array(t.spans(), np.int64).reshape(-1, 2) + at
        for t, at in zip(lesson.texts, batch.offsets, strict=False)
    ]
    first, stop = tokens.covering(*np.concatenate(marked).T)
    first, stop = first[stop > first], stop[stop > first]

    cased, _, _ = join_texts([labelled.cased or labelled.text for labelled in lesson.texts])
    shapes = cased.shapes if len(cased) == len(tokens) else tokens.shapes
    is_everyday = reading.starts_sentence & (reading.capital_share < 0.4)
    is_proper = (shapes != SHAPE_LOWER) & (shapes != SHAPE_DIGIT) & ~is_everyday & ~batch.is_stop
    is_proper |= (shapes == SHAPE_CAPITAL) & spans.continues_initials[:-1]
    proper = offsets_of(is_proper)

    def could_be_name(start: Array, end: Array) -> Array:
        return (
            (proper[end] > proper[start]) & (shapes[start] != SHAPE_LOWER) & (shapes[end - 1] != SHAPE_LOWER)
        )

    def touches(start: Array, end: Array) -> Array:
        covered = np.zeros(len(tokens), bool)
        covered[ranges(start, end - start)] = True
        reached = offsets_of(covered)
        return reached[spans.stop] > reached[spans.first]

    # A link to "Paris, Texas" is one anchor, but most corpora see two names in it.
    commas = offsets_of(tokens.codes[tokens.ends - 1 + (tokens.ends < len(tokens.codes))] == ord(","))
    is_name = is_complete | (could_be_name(first, stop) & (commas[stop - 1] == commas[first]))
    right = np.isin(spans.first << 32 | spans.stop, (first << 32 | stop)[is_name])
    is_date = (features["first/date"] > 0) | (features["last/date"] * features["first/digit"] > 0)
    is_decided = is_date | touches(first[is_name], stop[is_name]) | ~could_be_name(spans.first, spans.stop)

    # Nobody marks every name. A known one or a capitalised phrase, standing alone, is one, marked or not.
    written = (shapes == SHAPE_CAPITAL) & ~batch.is_stop & spans.joined[:-1]
    follows = np.roll(shapes == SHAPE_CAPITAL, 1) & ~np.roll(batch.is_stop, 1) & spans.joined[:-1]
    is_alone = ~follows[spans.first] & ~np.append(written, False)[spans.stop] & ~touches(first, stop)
    is_alone &= ~features["before/name"] & ~features["after/name"]
    is_well_known = features["known/stated"] & (features["known/capital share"] > _ALWAYS_CAPITALISED)
    is_adjective = features["known/demonym"]
    is_phrase = ~features["span/one word"] & ~reading.starts_sentence[spans.first]
    is_evident = spans.is_run & is_alone & (is_well_known | is_phrase) & ~is_decided & ~is_adjective
    if is_complete:
        is_everyday = is_adjective | (features["span/one word"] & (features["span/capital share"] < NAMELIKE))
        weights = np.where(is_decided | is_everyday, 1, _UNMARKED_WEIGHT)
    else:
        right |= is_evident
        weights = (is_decided | is_evident) * np.where(right & is_adjective, _UNMARKED_WEIGHT, 1)
    rows = np.flatnonzero(weights)
    matrix = np.array([column[rows] for column in features.values()], np.float16).T
    return Choices(tuple(features), matrix, None, right[rows], weights[rows])
