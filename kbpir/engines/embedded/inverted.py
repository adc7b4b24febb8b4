"""The Tantivy indexes of a folder of tables: how each is built and opened.

Text reaches Tantivy already analysed, so it only splits on spaces. Each document carries a `row`, by which
hits are ordered and reported, so nothing is stored.
"""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tantivy

from kbpir.engines.tables import Tables
from kbpir.errors import KbpirError
from kbpir.parallel import ordered_map
from kbpir.progress import progress_bar
from kbpir.ragged import Array
from kbpir.text.folding import lnrm
from kbpir.text.phonetics import metaphone_codes
from kbpir.text.postings import posting_terms
from kbpir.text.stopwords import content_words

VARIANT_ROW = np.dtype([("entity", "<u4"), ("words", "u1"), ("from_kb", "?")])
VARIANT_ROWS_FILE = "variant_rows"
MAX_WORDS = 255

# With less, a large index is written in so many segments that they must be merged.
_WRITER_MEMORY = 400_000_000
# A fuzzy search walks every segment, and a writer starts a new one when its memory is full.
_KEY_WRITER_MEMORY = 1_000_000_000
_ENTITIES_PER_STEP = 5000

Rows = Iterable[tuple[int, str]]


def size_mark(word_count: int, targets_only: bool) -> str:
    """A word that stands in every variant of this size, so that noise is filtered inside the search."""
    return f"{'+' if targets_only else '='}{word_count}"


def hex_terms(terms: Array) -> str:
    return terms.astype(">u4").tobytes().hex(" ", 4)


def _marked(words: list[str], is_target: bool) -> str:
    marks = [size_mark(len(words), False), size_mark(len(words), True)]
    return " ".join(words + marks[: 1 + is_target])


def _title_rows(tables: Tables) -> Iterator[tuple[int, str]]:
    rows = bytearray()
    for row, variant in enumerate(tables.variants()):
        words = content_words(variant.spelling, tables.manifest.language)
        rows += variant.entity.to_bytes(4, "little") + bytes((min(len(words), MAX_WORDS), variant.from_kb))
        if variant.is_title:
            yield row, _marked(words, variant.is_target)
    (tables.folder / VARIANT_ROWS_FILE).write_bytes(rows)


def _sound_rows(tables: Tables) -> Iterator[tuple[int, str]]:
    for row, variant in enumerate(tables.variants()):
        if codes := metaphone_codes(variant.spelling, tables.manifest.language):
            yield row, _marked(codes, variant.is_target)


def _text_rows(tables: Tables) -> Iterator[tuple[int, str]]:
    count = tables.manifest.entity_count
    for first in range(0, count, _ENTITIES_PER_STEP):
        vectors = tables.vectors(np.arange(first, min(first + _ENTITIES_PER_STEP, count)))
        text, bounds = hex_terms(posting_terms(vectors.values)), (9 * vectors.offsets).tolist()
        for row in np.flatnonzero(vectors.lengths).tolist():
            yield first + row, text[bounds[row] : bounds[row + 1]]


def _key_rows(tables: Tables) -> Iterator[tuple[int, str]]:
    """One document per block of keys: only the term dictionary matters, and documents cost time."""
    for block in range(tables.spelling_block_count):
        yield block, " ".join([lnrm(spellings[0]) for spellings in tables.spelling_block(block)])


_INDEXES: dict[str, Callable[[Tables], Rows]] = {
    "texts": _text_rows,
    "sounds": _sound_rows,
    "keys": _key_rows,
    "titles": _title_rows,
}


def build_inverted(folder: Path, jobs: int) -> None:
    with progress_bar("Writing the search indexes", len(_INDEXES), " indexes") as progress:
        for _ in ordered_map(partial(_build, folder), _INDEXES, jobs):
            progress.update()


def _build(folder: Path, name: str) -> None:
    schema = tantivy.SchemaBuilder()
    schema.add_text_field(
        "words", tokenizer_name="whitespace", index_option="position" if name == "titles" else "basic"
    )
    schema.add_integer_field("row", fast=True)
    path = folder / f"{name}.tantivy"
    path.mkdir()
    try:
        index = tantivy.Index(schema.build(), str(path))
        index.config_reader("manual")
        writer = index.writer(_KEY_WRITER_MEMORY if name == "keys" else _WRITER_MEMORY, 1)
        for row, text in _INDEXES[name](Tables(folder)):
            document = tantivy.Document()
            document.add_text("words", text)
            document.add_integer("row", row)
            writer.add_document(document)
        writer.commit()
        writer.wait_merging_threads()
    except ValueError as error:
        raise KbpirError(f"{path}: can't be written; is the disk full? ({error})") from None


class InvertedIndex:
    def __init__(self, folder: Path, name: str) -> None:
        path = folder / f"{name}.tantivy"
        if os.access(path, os.W_OK):
            self._open(path)
            return
        # Tantivy takes a lock file even to read, which a read-only folder would refuse.
        with tempfile.TemporaryDirectory() as links:
            for file in path.glob("[!.]*"):
                (Path(links) / file.name).symlink_to(file.resolve())
            self._open(Path(links))

    def _open(self, path: Path) -> None:
        index = tantivy.Index.open(str(path))
        index.config_reader("manual")
        self._schema, self._searcher = index.schema, index.searcher()

    def word(self, word: str) -> tantivy.Query:
        return tantivy.Query.term_query(self._schema, "words", word, "basic")

    def phrase(self, words: Iterable[str]) -> tantivy.Query:
        return tantivy.Query.phrase_query(self._schema, "words", list(words))

    def near(self, word: str, distance: int) -> tantivy.Query:
        return tantivy.Query.fuzzy_term_query(self._schema, "words", word, distance)

    def first_rows(self, every: Iterable[tantivy.Query], limit: int) -> list[int]:
        query = tantivy.Query.boolean_query([(tantivy.Occur.Must, clause) for clause in every])
        limit = max(1, min(limit, self._searcher.num_docs))
        hits: Any = self._searcher.search(query, limit, False, "row", order=tantivy.Order.Asc).hits
        return [row for row, _ in hits]


def any_of(clauses: Iterable[tantivy.Query]) -> tantivy.Query:
    return tantivy.Query.boolean_query([(tantivy.Occur.Should, clause) for clause in clauses])
