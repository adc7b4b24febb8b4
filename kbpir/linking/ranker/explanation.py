"""Why each candidate scored as it did."""

from functools import cached_property

import numpy as np

from kbpir.engines.schema import Evidence
from kbpir.linking.batch import NIL, Scored
from kbpir.linking.ranker.name_features import route_name
from kbpir.linking.ranker.network import Features
from kbpir.linking.ranker.ranking import Ranking
from kbpir.linking.ranker.reading import Reading
from kbpir.linking.ranker.rewrites import Route
from kbpir.ragged import Array, Ragged

_SHOWN = {
    "prior": "prior/share of links",
    "text match": "text/lead in document",
    "nearby words": "text/lead near the name",
    "link contexts": "link contexts/in document",
    "title words": "title/rare words in document",
    "type fit": "type/neighbours fit",
    "usage": "usage/kind for the mention",
    "coherence": "coherence/shared links",
    "longer form": "longer form/means it",
}
_CONTEXT_WORDS = 8
_LEAST_WEIGHT = 0.2


class Explanation:
    def __init__(self, reading: Reading, ranking: Ranking, features: Features, chances: Array) -> None:
        self._reading, self._ranking, self._chances = reading, ranking, chances
        self._features = ranking.rows.by_use(features, _SHOWN.values())

    def candidates(self, use: int, winner: int, limit: int | None, in_detail: bool) -> list[Scored]:
        """The winning row first, then the others by their chances."""
        start, stop = self._ranking.offsets[use : use + 2].tolist()
        rows = sorted(range(start, stop), key=lambda row: (row != winner, -self._chances[row]))[:limit]
        return [
            Scored(NIL, float(self._chances[row])) if row == start else self._scored(row, in_detail)
            for row in rows
        ]

    def _scored(self, row: int, in_detail: bool) -> Scored:
        found, candidate = self._ranking.candidates, int(self._ranking.rows.candidates[row])
        links = float(found.links[candidate])
        routes = ["anchor"] if links else []
        routes += map(route_name, Evidence(int(found.evidence[candidate])) & ~Evidence.FROM_KB)
        routes += [route_name(route) for route in Route if route and found.routes[candidate] >> route & 1]
        entity, chance = int(found.entity[candidate]), float(self._chances[row])
        if not in_detail:
            return Scored(entity, chance, tuple(routes))
        evidence = {"links": links, "in-links": float(found.facts["in_links"][candidate])}
        evidence |= {shown: round(float(self._features[name][row]), 3) for shown, name in _SHOWN.items()}
        words = map(self._reading.tokens.written, self._context_words[candidate][:_CONTEXT_WORDS].tolist())
        return Scored(entity, chance, tuple(routes), evidence, tuple(words))

    @cached_property
    def _context_words(self) -> Ragged:
        """For each candidate, a token for each word that counted, the strongest first."""
        context, terms = self._ranking.context, self._reading.passage_terms
        both = (context.text_matches, context.link_matches)
        rows, _, slots, surprise, nearby = (np.concatenate(column) for column in zip(*both, strict=True))
        _, distinct = np.unique(rows << 32 | slots, return_index=True)
        weights = surprise + nearby
        distinct = distinct[weights[distinct] >= _LEAST_WEIGHT]
        order = distinct[np.lexsort((-weights[distinct], rows[distinct]))]
        _, first_tokens = np.unique(terms.slots, return_index=True)
        return Ragged.grouped(first_tokens[slots[order]], rows[order], len(self._ranking.candidates.query))
