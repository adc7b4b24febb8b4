"""Turns lessons into rows of candidates with their right answers."""

from typing import NamedTuple

import numpy as np

from kbpir.linking.batch import NIL, Batch
from kbpir.linking.detection.detector import detect_mentions
from kbpir.linking.ranker.model import Model
from kbpir.linking.ranker.network import Features, Network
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
_SAME_NAME_SIGNS = ("title/same words", "title/a spelling of the name")
_NEAR_NAME_SIGNS = ("route/misspelling", "route/inflected", "route/outer names")


class RankingExamples(NamedTuple):
    """A batch, which is kept whole because the second round's features depend on the first round's model."""

    rows: Rows
    chosen: Ragged
    """The second round's rows for one mention of each labelled name."""
    right: Array
    weights: Array

    def first_round(self) -> Choices:
        return self._choices(self.rows.local, self.rows.of_uses.values[self.chosen.values])

    def second_round(self, local: Network) -> Choices:
        joint = self.rows.joint(local)
        return self._choices(self.rows.by_use(joint, joint), self.chosen.values)

    def _choices(self, features: Features, rows: Array) -> Choices:
        matrix = np.array([column[rows] for column in features.values()], np.float16).T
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
    labelled = queries.of_mentions << 32 | entities - NIL
    labels, starts, counts = np.unique(np.sort(labelled), return_index=True, return_counts=True)
    # The middle one stands for them all: a first mention is often better explained than the rest.
    uses = np.argsort(labelled, kind="stable")[starts + counts // 2]
    # A name without candidates teaches nothing.
    has_choice = np.diff(ranking.rows.offsets)[labels >> 32] > 1
    labels, counts = labels[has_choice], counts[has_choice]
    chosen = Ragged.ranges(ranking.offsets, uses[has_choice])
    meant, offered = ((labels & 0xFFFFFFFF) + NIL)[chosen.rows], ranking.entities[chosen.values]
    # A plain NIL is answered by any row that is no target. An entity that was not found is NIL's to claim.
    right = np.where(meant == NIL, ~ranking.is_target[chosen.values], meant == offered)
    # In a dump that lacks redirects, a link to an absent page is no sure answer.
    rows = ranking.rows.of_uses.values[chosen.values]
    local = {
        name: ranking.rows.local[name][rows]
        for name in (*_REDIRECT_SIGNS, *_SAME_NAME_SIGNS, *_NEAR_NAME_SIGNS)
    }
    is_unsure = np.array([name.lower() in lesson.unsure for name in queries.names], bool)[labels >> 32]
    is_gold = (meant == offered) & (meant != NIL) & bool(lesson.unsure)
    may_redirect = np.bincount(chosen.rows, is_gold * local["title/absent, perhaps a redirect"]) > 0
    is_heir = (local["title/share of links by redirect"] > 0) & may_redirect[chosen.rows]
    is_same, is_near = (
        np.any([local[name] for name in it], axis=0) for it in (_SAME_NAME_SIGNS, _NEAR_NAME_SIGNS)
    )
    # A name that is only near is as often another thing. Never marked wrong, it would always be linked.
    is_heir |= (is_same | is_near & (chosen.rows % 2 == 0)) & is_unsure[chosen.rows]
    right |= is_heir & (offered != NIL)
    is_doubtful = np.bincount(chosen.rows, is_gold * local["title/absent and the name"]) > 0
    right[chosen.offsets[:-1]] |= np.bincount(chosen.rows, right, len(chosen)) == 0
    return RankingExamples(
        ranking.rows, chosen, right, np.sqrt(counts) * np.where(is_doubtful, _DOUBTFUL_WEIGHT, 1)
    )
