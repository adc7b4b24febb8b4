"""Features from what the document's other names probably mean."""

from typing import NamedTuple

import numpy as np

from kbpir.engines.schema import Category
from kbpir.linking.ranker.bags import Bags
from kbpir.linking.ranker.context import LEAD_TERMS, Context
from kbpir.linking.ranker.network import Features, saturated
from kbpir.linking.ranker.pool import Candidates
from kbpir.linking.ranker.queries import Queries
from kbpir.ragged import Array, Ragged, run_starts

_LEAST_VOICE = 0.1
"""A less likely candidate says nothing about its neighbours."""


class Support(NamedTuple):
    """How much each candidate has in common with what other names mean."""

    passage: Array
    """Summed over all the others."""
    neighbours: Array
    listed: Array
    """The mean over the others in its list."""


class Coherence:
    """Holds what it needs of the batch, so that training can ask again with other probabilities."""

    def __init__(
        self, queries: Queries, found: Candidates, lists: Array, context: Context,
        linking_pages: Ragged, local: Features,
    ) -> None:  # fmt: skip
        self._query, self._entity, self._category = found.query, found.entity, found.facts["category"]
        self._lead_match = local["text/lead in document"]
        self._is_spelled_out = local["title/all added words found"]
        self._query_passages, self._passages = queries.passages, queries.passages[found.query]
        self._others = np.bincount(queries.passages)[queries.passages] - 1
        self._lists, self._list_others = lists, np.bincount(lists)[lists] - 1
        self._neighbours = queries.neighbours()
        self._added_words = added = context.added_words
        patterns = np.bincount(added.rows, added.values, len(added)).astype(np.int64)
        self._patterns = _singly(patterns.astype(np.uint32)).where(patterns > 0)
        self._leads = context.vectors.take(np.arange(len(found.query)), LEAD_TERMS)
        self._kinds = context.usage.kinds / (
            np.linalg.norm(context.usage.kinds, axis=1, keepdims=True) + 1e-6
        )
        self._sources = linking_pages
        # What a name means out of context: the page with its very title, or else the most linked.
        strength = local["prior/share of links"] + local["evidence/exact title"]
        order = np.lexsort((-strength, found.query))
        usual = order[run_starts(found.query[order])]
        self._usual = usual[strength[usual] > 0]
        # Namesakes that nothing tells apart share that standing.
        first = usual[found.query[usual].searchsorted(found.query)]
        fame = local["fame/share of in-links"]
        is_tied = (strength > 0) & (strength == strength[first]) & (fame == fame[first])
        self._usualness = is_tied / np.maximum(np.bincount(found.query, is_tied)[found.query], 1)

    def offer_features(self) -> tuple[Features, Features]:
        """By query and by candidate. These need no probabilities, so the first round has them too."""
        patterns = self._support(self._patterns, np.ones(len(self._query)))
        return {"list/other names": saturated(self._list_others, 3)}, {
            "pattern/offered to others": saturated(patterns.passage, 3),
            "pattern/offered to neighbours": np.minimum(patterns.neighbours, 1),
            "list/pattern offered": np.minimum(patterns.listed, 1),
            "prior/usual meaning": self._usualness,
        }

    def features(self, chances: Array, nil_chances: Array) -> tuple[Features, Features]:
        """By query, and by candidate."""
        others = np.maximum(self._others[self._query], 1)
        same, links, words, categories, patterns, added = (
            self._support(items, chances)
            for items in (
                _singly(self._entity), self._sources, self._leads,
                _singly(self._category).where(self._category > 0), self._patterns, self._added_words,
            )
        )  # fmt: skip
        by_candidate = self._likeness(chances) | {
            "coherence/meant by another name": np.minimum(same.passage, 1),
            "coherence/shared links": saturated(links.passage, 0.3),
            "coherence/mean shared links": saturated(links.passage / others, 0.02),
            "coherence/links shared with neighbours": saturated(links.neighbours, 0.1),
            "coherence/shared words": saturated(words.passage / others, 0.04),
            "coherence/words shared with neighbours": saturated(words.neighbours, 0.1),
            "coherence/type of neighbours": categories.neighbours,
            "coherence/type of others": categories.passage / others,
            "list/shared links": saturated(links.listed, 0.1),
            "list/shared words": saturated(words.listed, 0.1),
            "list/type": categories.listed,
            "list/pattern chosen": patterns.listed,
            "list/pattern words chosen": added.listed,
            "pattern/chosen by others": saturated(patterns.passage, 1),
            "pattern/chosen by neighbours": patterns.neighbours,
            "pattern/words chosen by others": saturated(added.passage, 1),
        }

        def expected(values: Array) -> Array:
            return np.bincount(self._query, chances * values, len(nil_chances))

        by_query = {"coherence/other names": saturated(self._others, 5)}
        for name, values in (
            ("unknown", nil_chances),
            ("matching", expected(self._lead_match)),
            ("patterned", expected(np.minimum(patterns.passage, 1))),
            ("spelled-out", expected(self._is_spelled_out)),
            ("teams", expected(self._category == Category.TEAM)),
        ):
            by_query[f"coherence/{name} others"] = _mean_of_others(self._query_passages, values)
            beside = np.append(values, 0)[np.array(self._neighbours)]
            by_query[f"coherence/{name} neighbours"] = beside.mean(axis=0)
            by_query[f"list/{name}"] = _mean_of_others(self._lists, values)
        return by_query | self._displacement(chances, nil_chances), by_candidate

    def _displacement(self, chances: Array, nil_chances: Array) -> Features:
        """How often names of this one's kind lose their usual meaning here, as towns do in a match report."""
        asking = self._query[self._usual]
        displaced = np.maximum(1 - chances[self._usual] - nil_chances[asking], 0)
        features = {}
        for group, members in (("coherence", self._query_passages), ("list", self._lists)):
            kinds = members[asking] * len(Category) + self._category[self._usual]
            for name, values in (("displaced", displaced), ("kept", chances[self._usual])):
                features[f"{group}/usual meanings {name}"] = np.bincount(
                    asking, _mean_of_others(kinds, values), len(nil_chances)
                )
        return features

    def _likeness(self, chances: Array) -> Features:
        """How alike in usage each candidate is to what the names in its list and beside it mean."""
        # With a last row of zeros, for the neighbour -1.
        meant, listed = np.zeros((2, len(self._lists) + 1, self._kinds.shape[1]), np.float32)
        starts = run_starts(self._query)
        meant[self._query[starts]] = np.add.reduceat(
            self._kinds * chances[:, None].astype(np.float32), starts
        )
        np.add.at(listed, self._lists, meant[:-1])
        others = (listed[self._lists] - meant[:-1]) / (self._list_others[:, None] + 0.5)
        return {
            name: np.einsum("ij,ij->i", self._kinds, vectors[self._query])
            for name, vectors in (
                ("usage/like its list", others),
                ("usage/like its neighbours", meant[np.array(self._neighbours)].mean(axis=0)),
            )
        }

    def _support(self, items: Ragged, chances: Array) -> Support:
        """The cosine of each row's items with other queries' rows, weighted by their chances."""
        rows, scale = items.rows, 1 / np.sqrt(np.maximum(items.lengths, 1))
        voiced = np.flatnonzero(chances[rows] > _LEAST_VOICE)
        voices, said = rows[voiced], items.values[voiced]
        weights = (chances * scale)[voices]
        everyone, each = Bags(self._passages[voices], said), Bags(self._query[voices], said)
        hits, slots = everyone.matches(self._passages[rows], items.values)
        rows, shared, totals = rows[hits], items.values[hits], each.total(weights)
        own = each.get(totals, self._query[rows], shared)
        heard = everyone.total(weights)[slots] - own
        rows, shared, heard, own = (column[heard > 1e-9] for column in (rows, shared, heard, own))
        asking = self._query[rows]
        near = sum(each.get(totals, side[asking], shared) for side in self._neighbours) / 2
        lists = Bags(self._lists[self._query[voices]], said)
        listed = lists.get(lists.total(weights), self._lists[asking], shared) - own
        listed = np.maximum(listed, 0) / (self._list_others[asking] + 0.5)
        return Support(*(np.bincount(rows, column, len(items)) * scale for column in (heard, near, listed)))


def _mean_of_others(groups: Array, values: Array) -> Array:
    """Drawn towards 0 in a small group."""
    return (np.bincount(groups, values)[groups] - values) / np.bincount(groups)[groups]


def _singly(values: Array) -> Ragged:
    return Ragged(values, np.arange(len(values) + 1))
