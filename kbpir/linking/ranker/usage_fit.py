"""Features from `usage`: how well a candidate suits a name's passage, all its occurrences, and each one."""

import numpy as np

from kbpir.linking.ranker.network import Features
from kbpir.linking.ranker.pool import Candidates
from kbpir.linking.ranker.queries import MAX_OCCURRENCES, Queries
from kbpir.linking.ranker.reading import Reading
from kbpir.linking.ranker.titles import Titles
from kbpir.linking.ranker.usage_signs import kind_signs, pattern_signs, span_signs
from kbpir.ragged import Array, Ragged, run_starts

_STRONGEST = 6
"""A fit is a log of odds, and is flattened towards this."""


class UsageFit:
    def __init__(
        self,
        reading: Reading,
        queries: Queries,
        found: Candidates,
        titles: Titles,
        texts: Ragged,
        added: Ragged,
    ) -> None:
        """`texts` has the terms of each of `titles.entities`, and `added` each candidate's pattern."""
        self._reading, self._queries, self._query = reading, queries, found.query
        usage, categories = reading.lexicon.usage, np.zeros(len(texts), np.uint8)
        categories[titles.places] = found.facts["category"]
        self.kinds = usage.kinds.of(kind_signs(titles.distinct_terms, texts, categories))[titles.places]
        self._patterns = usage.patterns.of(
            pattern_signs(added, titles.terms.lengths, found.facts["category"])
        )
        spans = usage.spans.of(span_signs(reading.batch, *queries.spans.values.T))
        # With a last row of zeros, for a mention that has no place in its text.
        self._spans = np.vstack([spans, np.zeros(spans.shape[1], np.float32)])

    def features(self) -> Features:
        reading, spans = self._reading, self._queries.spans
        is_content = ~reading.batch.is_stop
        words = Ragged.grouped(
            reading.tokens.terms[is_content], reading.passages[is_content], reading.passage_count
        )
        passages = reading.lexicon.usage.passages.of(words, is_mean=True)[self._queries.passages]
        names, starts, rows = np.zeros_like(passages), run_starts(spans.rows), spans.rows
        names[rows[starts]] = np.add.reduceat(self._spans[:-1], starts)
        names *= (np.minimum(spans.lengths, MAX_OCCURRENCES) ** 0.5 / np.maximum(spans.lengths, 1))[:, None]
        return self._fits("name", names[self._query]) | self._fits("passage", passages[self._query])

    def mention_features(self, uses: Array, candidates: Array) -> Features:
        """For pairs of one of `Queries.uses` and a candidate."""
        return self._fits("mention", self._spans[self._queries.use_spans[uses]], candidates)

    def _fits(self, place: str, contexts: Array, candidates: Array | slice = slice(None)) -> Features:
        return {
            f"usage/{side} for the {place}": _STRONGEST
            * np.tanh(np.einsum("ij,ij->i", vectors[candidates], contexts) / _STRONGEST)
            for side, vectors in (("kind", self.kinds), ("pattern", self._patterns))
        }
