"""Turns lessons into rows of candidates with their right answers."""

from typing import NamedTuple

import numpy as np

from kbpir.linking.batch import NIL, Batch
from kbpir.linking.detection.detector import detect_mentions
from kbpir.linking.ranker.model import Model
from kbpir.linking.ranker.network import Features
from kbpir.linking.ranker.queries import Queries
from kbpir.linking.ranker.ranking import Ranking, Rows
from kbpir.linking.ranker.reading import Reading
from kbpir.ragged import Array, Ragged
from kbpir.training.fitting import Choices
from kbpir.training.link_lessons import Lesson

_DOUBTFUL_WEIGHT = 0.3
_REDIRECT_SIGNS = (
    "title/absent and the name",
    "title/absent, perhaps a redirect",
    "title/share of links by redirect",
)
_NEAR_NAME_SIGNS = (
    "title/same words",
    "route/misspelling",
    "route/outer names",
    "title/a spelling of the name",
)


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
    local = {name: ranking.rows.local[name][chosen.values] for name in (*_REDIRECT_SIGNS, *_NEAR_NAME_SIGNS)}
    is_unsure = np.array([name.lower() in lesson.unsure for name in queries.names], bool)[labels >> 32]
    is_gold = (meant == offered) & (meant != NIL)
    may_redirect = np.bincount(chosen.rows, is_gold * local["title/absent, perhaps a redirect"]) > 0
    is_heir = (local["title/share of links by redirect"] > 0) & may_redirect[chosen.rows]
    is_heir |= np.any([local[name] for name in _NEAR_NAME_SIGNS], axis=0) & is_unsure[chosen.rows]
    right |= is_heir & (offered != NIL)
    is_doubtful = np.bincount(chosen.rows, is_gold * local["title/absent and the name"]) > 0
    right[chosen.offsets[:-1]] |= np.bincount(chosen.rows, right, len(chosen)) == 0
    return RankingExamples(
        ranking.rows, chosen, right, np.sqrt(counts) * np.where(is_doubtful, _DOUBTFUL_WEIGHT, 1)
    )
