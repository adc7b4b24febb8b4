"""Features from what the document's other names probably mean."""

import numpy as np

from kbpir.engines.schema import Category
from kbpir.linking.ranker.bags import Bags
from kbpir.linking.ranker.candidates import Candidates
from kbpir.linking.ranker.context import LEAD_TERMS
from kbpir.linking.ranker.longer_forms import ABBREVIATES, BEGINS, ENDS, LongerForms
from kbpir.linking.ranker.network import Features, saturated
from kbpir.linking.ranker.queries import Queries
from kbpir.linking.ranker.reading import Reading
from kbpir.ragged import Array, Ragged, offsets_of

_IN_LINKS = 64
_LEAST_VOICE = 0.15
"""A less likely candidate says nothing about its neighbours."""


class Coherence:
    """Holds what it needs of the batch, so that training can ask again with other probabilities."""

    def __init__(
        self, reading: Reading, queries: Queries, found: Candidates, longer: LongerForms, vectors: Ragged,
        person_odds: Array,
    ) -> None:  # fmt: skip
        self._query, self._entity, self._longer = found.query, found.entity, longer
        self._query_passages, self._passages = queries.passages, queries.passages[found.query]
        self._offsets = offsets_of(np.bincount(found.query, minlength=len(queries)))
        self._category, self._person_odds, self._lengths = (
            found.facts["category"],
            person_odds,
            queries.lengths,
        )
        self._leads = vectors.take(np.arange(len(vectors)), LEAD_TERMS)
        entities, places = np.unique(found.entity, return_inverse=True)
        links = reading.batch.engine.in_links(entities, _IN_LINKS)
        sources = Ragged(links.values["source"], links.offsets)
        first_from_page = sources.values != np.roll(sources.values, 1)
        first_from_page[sources.offsets[:-1][sources.lengths > 0]] = True
        # With the entity itself among its sources, a direct link counts as a shared one.
        itself = Ragged(entities.astype(np.uint32), np.arange(len(entities) + 1))
        self._sources = itself.joined(sources.where(first_from_page)).take(places)

    def candidate_features(self, chances: Array) -> Features:
        query, count = self._query, len(self._query)
        others = np.maximum(np.bincount(self._query_passages)[self._passages] - 1, 1)
        single = np.arange(count + 1)
        same = self._support(Ragged(self._entity, single), chances)
        links = self._support(self._sources, chances)
        texts = self._support(self._leads, chances)
        categories = self._support(Ragged(self._category, single), chances)

        inherited = Ragged.ranges(self._offsets, self._longer.long)
        rows, pairs = inherited.values, inherited.rows
        meant = Bags(self._longer.short[pairs], self._entity[rows])
        return {
            "coherence/meant by another name": np.minimum(same, 1),
            "coherence/shared links": saturated(links, 0.3),
            "coherence/mean shared links": saturated(links / others, 0.02),
            "coherence/shared words": saturated(texts / others, 0.04),
            "coherence/same type": categories / others,
            "longer form/means it": meant.get(meant.highest(chances[rows]), query, self._entity),
        }

    def query_features(self, chances: Array, nil_chances: Array) -> Features:
        short, long, relation = self._longer
        count = len(nil_chances)

        def highest(values: Array) -> Array:
            found = np.zeros(count)
            np.maximum.at(found, short, values)
            return found

        def chance_of(category: Category) -> Array:
            return np.bincount(self._query, chances * (self._category == category), count)

        person = chance_of(Category.PERSON) + nil_chances * np.maximum(self._person_odds, 0)
        passages = self._query_passages
        others = np.bincount(passages)[passages] - 1
        return {
            "longer form/ends with the name": highest(relation == ENDS),
            "longer form/begins with the name": highest(relation == BEGINS),
            "longer form/has these initials": highest(relation == ABBREVIATES),
            "longer form/two words": highest(self._lengths[long] == 2),
            "longer form/unknown": highest(nil_chances[long]),
            "longer form/a person": highest(person[long]),
            "longer form/an unknown person": highest(person[long] * nil_chances[long] * (relation == ENDS)),
            "longer form/spelled out but unknown": highest(nil_chances[long] * (relation == ABBREVIATES)),
            "coherence/other names": saturated(others, 5),
            "coherence/unknown names": (np.bincount(passages, nil_chances)[passages] - nil_chances + 0.3)
            / (others + 1),
        }

    def _support(self, items: Ragged, chances: Array) -> Array:
        """The cosine of each row's items with those of the other queries' rows, summed by their chances."""
        rows, scale = items.rows, 1 / np.sqrt(np.maximum(items.lengths, 1))
        voiced = np.flatnonzero(chances[rows] > _LEAST_VOICE)
        voices, said = rows[voiced], items.values[voiced]
        weights = (chances * scale)[voices]
        everyone, own = Bags(self._passages[voices], said), Bags(self._query[voices], said)
        hits, slots = everyone.matches(self._passages[rows], items.values)
        heard = everyone.total(weights)[slots] - own.get(
            own.total(weights), self._query[rows[hits]], items.values[hits]
        )
        return np.maximum(np.bincount(rows[hits], heard, len(items)), 0) * scale
