"""The pages that link to each candidate."""

import numpy as np

from kbpir.engines.protocol import Engine
from kbpir.linking.ranker.bags import Bags
from kbpir.linking.ranker.network import Features, saturated
from kbpir.linking.ranker.pool import Candidates
from kbpir.linking.ranker.queries import Queries
from kbpir.ragged import Array, Ragged

_IN_LINKS = 96


class Citations:
    def __init__(self, engine: Engine, found: Candidates) -> None:
        self._found = found
        self._entities, self._places = np.unique(found.entity, return_inverse=True)
        self._links = engine.in_links(self._entities, _IN_LINKS)
        sources = Ragged(self._links.values["source"], self._links.offsets)
        self._is_first = sources.values != np.roll(sources.values, 1)
        self._is_first[sources.offsets[:-1][sources.lengths > 0]] = True
        self._sources = sources.where(self._is_first)

    def pages(self) -> Ragged:
        """With the candidate itself among them, so that a direct link counts as a shared one."""
        own = Ragged(self._entities.astype(np.uint32), np.arange(len(self._entities) + 1))
        return own.joined(self._sources).take(self._places)

    def features(self, queries: Queries) -> Features:
        """One table may repeat a link fifty times, so the pages that have it count too, and prose apart."""
        found, links, rows = self._found, self._links.values, self._links.rows
        spelled, count = Bags(rows, links["form"]), len(self._entities)
        is_new = self._is_first | (links["form"] != np.roll(links["form"], 1))

        def of_name(values: Array) -> Array:
            return spelled.get(spelled.total(values), self._places, queries.forms[found.query])

        sampled, features = of_name(np.ones(len(rows))), {}
        for name, marked in (("pages", is_new), ("prose", links["start"] >= 0)):
            overall = np.bincount(rows, marked, count) / np.maximum(self._links.lengths, 1)
            amount = found.links * (of_name(marked) + 0.2 * overall[self._places]) / (sampled + 0.2)
            features[f"prior/share by {name}"] = amount / (
                np.bincount(found.query, amount)[found.query] + 0.5
            )
            features[f"prior/{name}"] = saturated(amount, 2)
        return features
