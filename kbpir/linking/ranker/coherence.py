"""Features from what the document's other names probably mean."""

import numpy as np

from kbpir.engines.protocol import Engine
from kbpir.engines.schema import Category
from kbpir.linking.ranker.bags import Bags
from kbpir.linking.ranker.context import LEAD_TERMS, Context
from kbpir.linking.ranker.longer_forms import ABBREVIATES, BEGINS, ENDS, LongerForms
from kbpir.linking.ranker.network import Features, saturated
from kbpir.linking.ranker.pool import Candidates
from kbpir.linking.ranker.queries import Queries
from kbpir.linking.ranker.reading import Reading
from kbpir.linking.ranker.topics import cosines
from kbpir.ragged import Array, Ragged, offsets_of, run_starts

_IN_LINKS = 64
_LEAST_VOICE = 0.1
"""A less likely candidate says nothing about its neighbours."""


class Coherence:
    """Holds what it needs of the batch, so that training can ask again with other probabilities."""

    def __init__(
        self, reading: Reading, queries: Queries, found: Candidates, longer: LongerForms, context: Context,
        patterns: Array, local: Features,
    ) -> None:  # fmt: skip
        self._query, self._entity, self._category = found.query, found.entity, found.facts["category"]
        self._longer, self._local = longer, local
        self._query_passages, self._passages = queries.passages, queries.passages[found.query]
        self._others = np.bincount(queries.passages)[queries.passages] - 1
        self._neighbours = queries.neighbours()
        self._offsets = offsets_of(np.bincount(found.query, minlength=len(queries)))
        self._patterns = _singly(patterns).where(patterns > 0)
        self._leads = context.vectors.take(np.arange(len(found.query)), LEAD_TERMS)
        self._topics = context.topics
        self._sources = _linking_pages(reading.batch.engine, found.entity)

    def pattern_features(self) -> Features:
        """These need no probabilities, so the first round has them too."""
        everyone, neighbours = self._support(self._patterns, np.ones(len(self._query)))
        return {
            "pattern/offered to others": saturated(everyone, 3),
            "pattern/offered to neighbours": np.minimum(neighbours, 1),
        }

    def candidate_features(self, chances: Array) -> Features:
        others = np.maximum(self._others[self._query], 1)
        same, _ = self._support(_singly(self._entity), chances)
        links, near_links = self._support(self._sources, chances)
        words, near_words = self._support(self._leads, chances)
        _, near_categories = self._support(_singly(self._category), chances)
        patterns, near_patterns = self._support(self._patterns, chances)
        inherited = Ragged.ranges(self._offsets, self._longer.long)
        meant = Bags(self._longer.short[inherited.rows], self._entity[inherited.values])
        return self._topic_features(chances) | {
            "coherence/meant by another name": np.minimum(same, 1),
            "coherence/shared links": saturated(links, 0.3),
            "coherence/mean shared links": saturated(links / others, 0.02),
            "coherence/links shared with neighbours": saturated(near_links, 0.1),
            "coherence/shared words": saturated(words / others, 0.04),
            "coherence/words shared with neighbours": saturated(near_words, 0.1),
            "coherence/type of neighbours": near_categories,
            "pattern/chosen by others": saturated(patterns, 1),
            "pattern/chosen by neighbours": near_patterns,
            "longer form/means it": meant.get(
                meant.highest(chances[inherited.values]), self._query, self._entity
            ),
        }

    def _topic_features(self, chances: Array) -> Features:
        def summed(vectors: Array, groups: Array, count: int) -> Array:
            """With a last row of zeros, for the neighbour -1."""
            sums, order = (
                np.zeros((count + 1, vectors.shape[1]), np.float32),
                np.argsort(groups, kind="stable"),
            )
            starts = run_starts(groups[order])
            sums[groups[order][starts]] = np.add.reduceat(vectors[order], starts, axis=0)
            return sums

        passages, (before, after) = self._query_passages, self._neighbours
        meant = summed(self._topics * chances[:, None].astype(np.float32), self._query, len(passages))
        others = summed(meant[:-1], passages, passages.max(initial=0) + 1)[passages] - meant[:-1]
        # Weighed against a blank, so that unknown names give no direction.
        others /= np.sqrt(cosines(others, others))[:, None] + 0.5
        return {
            "topic/other names": cosines(self._topics, others[self._query]),
            "topic/neighbours": cosines(self._topics, (meant[before] + meant[after])[self._query]) / 2,
        }

    def query_features(self, chances: Array, nil_chances: Array) -> Features:
        (short, long, relation), local, count = self._longer, self._local, len(nil_chances)

        def highest(values: Array) -> Array:
            found = np.zeros(count)
            np.maximum.at(found, short, values)
            return found

        def expected(values: Array) -> Array:
            return np.bincount(self._query, chances * values, count)

        def of_others(values: Array) -> Array:
            passages = self._query_passages
            return (np.bincount(passages, values)[passages] - values) / (self._others + 1)

        def of_neighbours(values: Array) -> Array:
            return np.append(values, 0)[np.array(self._neighbours)].mean(axis=0)

        person = expected(self._category == Category.PERSON) + nil_chances * np.maximum(
            local["type/name of person"], 0
        )
        namelike = np.minimum(local["name/first word capitalised"], local["name/last word capitalised"])
        person *= local["name/first word capitalised"]
        patterned = expected(np.minimum(self._support(self._patterns, chances)[0], 1))
        return {
            "longer form/ends with the name": highest(relation == ENDS),
            "longer form/begins with the name": highest(relation == BEGINS),
            "longer form/has these initials": highest(relation == ABBREVIATES),
            "longer form/two words": highest(local["name/two words"][long]),
            "longer form/known": highest(1 - nil_chances[long]),
            "longer form/unknown": highest(nil_chances[long]),
            "longer form/unknown, of rare words": highest((nil_chances * namelike)[long]),
            "longer form/a person": highest(person[long]),
            "longer form/an unknown person": highest((person * nil_chances)[long] * (relation == ENDS)),
            "longer form/spelled out but unknown": highest(nil_chances[long] * (relation == ABBREVIATES)),
            "coherence/other names": saturated(self._others, 5),
            "coherence/unknown names": of_others(nil_chances),
            "coherence/unknown neighbours": of_neighbours(nil_chances),
            "coherence/how well others match": of_others(expected(local["text/lead in document"])),
            "coherence/how well neighbours match": of_neighbours(expected(local["text/lead in document"])),
            "pattern/followed by others": of_others(patterned),
            "pattern/followed by neighbours": of_neighbours(patterned),
        }

    def _support(self, items: Ragged, chances: Array) -> tuple[Array, Array]:
        """The cosine of each row's items with other queries' rows, summed by their chances.

        First over the whole passage, then as the mean of the two neighbours.
        """
        rows, scale = items.rows, 1 / np.sqrt(np.maximum(items.lengths, 1))
        voiced = np.flatnonzero(chances[rows] > _LEAST_VOICE)
        voices, said = rows[voiced], items.values[voiced]
        weights = (chances * scale)[voices]
        everyone, each = Bags(self._passages[voices], said), Bags(self._query[voices], said)
        hits, slots = everyone.matches(self._passages[rows], items.values)
        rows, shared, totals = rows[hits], items.values[hits], each.total(weights)
        heard = everyone.total(weights)[slots] - each.get(totals, self._query[rows], shared)
        from_others = heard > 1e-9
        rows, shared, heard = rows[from_others], shared[from_others], heard[from_others]
        near = sum(each.get(totals, side[self._query[rows]], shared) for side in self._neighbours)
        return np.bincount(rows, heard, len(items)) * scale, np.bincount(rows, near, len(items)) * scale / 2


def _singly(values: Array) -> Ragged:
    return Ragged(values, np.arange(len(values) + 1))


def _linking_pages(engine: Engine, numbers: Array) -> Ragged:
    """With the entity itself among them, so that a direct link counts as a shared one."""
    entities, places = np.unique(numbers, return_inverse=True)
    links = engine.in_links(entities, _IN_LINKS)
    sources = Ragged(links.values["source"], links.offsets)
    is_first = sources.values != np.roll(sources.values, 1)
    is_first[sources.offsets[:-1][sources.lengths > 0]] = True
    return _singly(entities.astype(np.uint32)).joined(sources.where(is_first)).take(places)
