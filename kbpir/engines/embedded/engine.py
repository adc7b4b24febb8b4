"""The searches of the embedded engine."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from kbpir.engines.embedded.inverted import (
    MAX_WORDS,
    VARIANT_ROW,
    VARIANT_ROWS_FILE,
    InvertedIndex,
    any_of,
    hex_terms,
    size_mark,
)
from kbpir.engines.protocol import ContextQuery, TitleHit, TitleQuery
from kbpir.engines.tables import Tables, map_file
from kbpir.ragged import Array, find_sorted
from kbpir.text.folding import lnrm
from kbpir.text.postings import posting_terms, posting_weights


class EmbeddedEngine(Tables):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        # Everything is opened now, so that a rebuild may delete these files while they are in use.
        self._variant_rows = map_file(folder / VARIANT_ROWS_FILE, VARIANT_ROW)
        self._titles = InvertedIndex(folder, "titles")
        self._sounds = InvertedIndex(folder, "sounds")
        self._texts = InvertedIndex(folder, "texts")
        self._near_keys = InvertedIndex(folder, "keys")

    def search_titles(self, queries: Sequence[TitleQuery]) -> list[list[TitleHit]]:
        return [self._search_title(query) if query.words else [] for query in queries]

    def _search_title(self, query: TitleQuery) -> list[TitleHit]:
        index = self._sounds if query.mode == "phonetic" else self._titles
        size = len(query.words)
        # Tantivy panics on a phrase of one word.
        is_phrase = query.mode == "phrase" and size > 1
        words = [index.phrase(query.words)] if is_phrase else [index.word(word) for word in query.words]
        sizes = range(size, min(size + query.noise, MAX_WORDS) + 1)
        allowed = any_of(index.word(size_mark(count, query.targets_only)) for count in sizes)
        found = self._variant_rows[index.first_rows([*words, allowed], query.limit)].tolist()
        return [TitleHit(entity, count - size, from_kb) for entity, count, from_kb in found]

    def search_texts(self, queries: Sequence[Array], limit: int) -> list[Array]:
        index = self._texts
        return [
            np.array(index.first_rows(map(index.word, hex_terms(terms).split()), limit), np.int64)
            for terms in queries
        ]

    def similar_names(self, names: Sequence[str], distance: int) -> list[list[str]]:
        return [self._similar(name, distance) if name else [] for name in names]

    def _similar(self, name: str, distance: int) -> list[str]:
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        blocks = self._near_keys.first_rows([self._near_keys.near(name, distance)], self.spelling_block_count)
        forms = [lnrm(spellings[0]) for block in blocks for spellings in self.spelling_block(block)]
        near = process.extract(name, forms, scorer=OSA.distance, score_cutoff=distance, limit=None)
        return [form for form, _, _ in near if form]

    def score_contexts(self, queries: Sequence[ContextQuery]) -> list[Array]:
        return [self._score_context(query) for query in queries]

    def _score_context(self, query: ContextQuery) -> Array:
        """Walks the candidates' own vectors: for a few dozen that is far quicker than an inverted index."""
        vectors, order = self.vectors(query.entities), query.terms.argsort()
        places, shared = find_sorted(query.terms[order], posting_terms(vectors.values))
        matches = vectors.where(shared)
        lengths = self.entities(query.entities)["length"][matches.rows]
        weights = posting_weights(matches.values, lengths, self.manifest.average_length)
        products = weights * query.weights[order[places[shared]]]
        return np.bincount(matches.rows, products, len(query.entities)).astype(np.int64)

    def close(self) -> None:
        """Nothing to do: the files are unmapped when the engine is dropped."""
