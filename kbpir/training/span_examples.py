"""Turns lessons into spans that are, or are not, names."""

import numpy as np

from kbpir.linking.batch import Batch
from kbpir.linking.detection.span_features import span_features
from kbpir.linking.detection.spans import propose_spans
from kbpir.linking.ranker.lexicon import Lexicon
from kbpir.linking.ranker.reading import NAMELIKE, Reading
from kbpir.ragged import Array, offsets_of, ranges
from kbpir.text.tokens import SHAPE_CAPITAL, SHAPE_DIGIT, SHAPE_LOWER, join_texts
from kbpir.training.fitting import Choices
from kbpir.training.labelled import mention_tokens
from kbpir.training.link_lessons import Lesson

_UNMARKED_WEIGHT = 0.3
_ALWAYS_CAPITALISED = 0.9


def span_examples(lesson: Lesson, lexicon: Lexicon, is_complete: bool) -> Choices:
    """`is_complete` labels mark all names. Else, a span left out is wrong only if it can't be a name."""
    batch = Batch(lesson.engine, [labelled.text for labelled in lesson.texts])
    reading = Reading(batch, lexicon)
    spans, tokens = propose_spans(reading), batch.tokens
    features = span_features(reading, spans)
    first, stop = mention_tokens(batch, lesson.texts)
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
