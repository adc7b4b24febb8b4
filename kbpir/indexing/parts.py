"""The first pass: one piece of a source becomes a *part*, a few files that need nothing from other pieces.

Each page or entry has a *slot*, its place in the part. Finished parts are what a build resumes from.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from kbpir.engines.schema import CONTEXT_TERMS, Category, Record, indexed_text
from kbpir.indexing.analysis import Analysis, count_cases, text_groups
from kbpir.indexing.categories import categorise
from kbpir.indexing.repository import Name, entry_names, page_names
from kbpir.indexing.table_writer import BlockPacker
from kbpir.ragged import Array, offsets_of
from kbpir.sources.records import Entry, Page, Skipped, WikiLink
from kbpir.text.folding import form_code, tidy
from kbpir.text.names import unqualified
from kbpir.text.tokens import name_keys

Item = Page | Entry | Skipped

MAX_NAME_LENGTH = 500
MAX_NAMED_FAULTS = 100

_BLOCK_CHARACTERS = 192_000
_PAGE_COLUMNS = {
    "title": pa.string(), "redirect": pa.string(), "is_disambiguation": pa.bool_(), "id": pa.int64(),

}  # fmt: skip
_ENTRY_COLUMNS = {
    "id": pa.string(), "name": pa.string(), "type": pa.string(), "wikipedia": pa.string(),
    "popularity": pa.float32(), "place": pa.string(),
}  # fmt: skip


class Part(msgspec.Struct, frozen=True):
    """Written last, so its presence says that the part's other files are whole."""

    name: str
    slot_count: int
    block_slots: list[int]
    block_sizes: list[int]
    linking_slots: list[int]
    """The pages that have links."""
    fact_names: list[str]
    skipped: dict[str, int]
    faults: list[str]


def part_file(folder: Path, name: str, kind: str) -> Path:
    return folder / f"{name}.{kind}"


def finished_part(folder: Path, name: str) -> Part | None:
    try:
        return msgspec.json.decode(part_file(folder, name, "json").read_bytes(), type=Part)
    except (FileNotFoundError, msgspec.DecodeError):
        return None


def name_columns(names: Sequence[str], prefix: str = "") -> dict[str, Any]:
    """The spelling, key and form of each name, working out each distinct one once."""
    encoded = pa.array(names, pa.string()).dictionary_encode()
    distinct, places = [tidy(name) for name in encoded.dictionary.to_pylist()], encoded.indices.to_numpy()
    keys = [name_keys(distinct[group]) for group in text_groups(distinct)]
    return {
        f"{prefix}spelling": pa.array(distinct, pa.string()).take(places),
        f"{prefix}key": np.concatenate([np.zeros(0, np.uint64), *keys])[places],
        f"{prefix}form": np.fromiter(map(form_code, distinct), np.uint32, len(distinct))[places],
    }


def write_parquet(path: Path, columns: dict[str, Any]) -> None:
    pq.write_table(pa.table(columns), path, compression="lz4", use_dictionary=False, write_statistics=False)


class PartWriter:
    def __init__(self, folder: Path, name: str, language: str, free_text: bool) -> None:
        self._folder, self._name, self._language, self._free_text = folder, name, language, free_text
        self._pages: list[tuple[Any, ...]] = []
        self._entries: list[tuple[Any, ...]] = []
        self._titles: list[str] = []
        self._records: list[Record] = []
        self._categories: list[int] = []
        self._names: list[tuple[int, str, int]] = []
        self._links: list[Sequence[WikiLink]] = []
        self._skipped: list[Skipped] = []

    def write(self, items: Iterable[Item]) -> Part:
        for item in items:
            if isinstance(item, Page):
                self._add_page(item)
            elif isinstance(item, Entry):
                self._add_entry(item)
            else:
                self._skipped.append(item)
        texts = list(map(indexed_text, self._titles, self._records))
        self._write_rows("pages", self._pages, _PAGE_COLUMNS)
        self._write_rows("entries", self._entries, _ENTRY_COLUMNS)
        self._write_names()
        self._write_analysis(texts)
        block_slots, block_sizes = self._write_records(texts)
        part = Part(
            self._name,
            len(texts),
            block_slots,
            block_sizes,
            linking_slots=[slot for slot, links in enumerate(self._links) if links],
            fact_names=list(dict.fromkeys(fact for record in self._records for fact in record.facts)),
            skipped=Counter(skipped.reason for skipped in self._skipped),
            faults=[f"{s.name}: {s.reason}" for s in self._skipped if s.is_fault][:MAX_NAMED_FAULTS],
        )
        self._file("json").write_bytes(msgspec.json.encode(part))
        return part

    def _add_page(self, page: Page) -> None:
        slot, is_article = len(self._titles), not (page.redirect or page.is_disambiguation)
        text = page.text if self._free_text else ""
        category = categorise(page.title, page.infobox, text) if is_article else Category.UNKNOWN
        links = [link for link in page.links if len(link.anchor) <= MAX_NAME_LENGTH]
        if not (text and is_article):
            links = [link._replace(start=-1, end=-1) for link in links]
        self._pages.append((slot, page.title, page.redirect, page.is_disambiguation, page.id))
        record = Record(text=text, infobox=page.facts) if is_article else Record()
        self._add(page.title, record, category, page_names(page, category), links)

    def _add_entry(self, entry: Entry) -> None:
        description = entry.description if self._free_text else ""
        category = categorise(entry.name, entry.type, description)
        self._entries.append((len(self._titles), *(getattr(entry, column) for column in _ENTRY_COLUMNS)))
        record = Record(description, entry.aliases, entry.facts)
        self._add(entry.name, record, category, entry_names(entry, category), ())

    def _add(
        self, title: str, record: Record, category: int, names: Iterable[Name], links: Sequence[WikiLink]
    ) -> None:
        slot = len(self._titles)
        self._titles.append(title)
        self._records.append(record)
        self._categories.append(category)
        self._names += [(slot, name, evidence) for name, evidence in names]
        self._links.append(links)

    def _file(self, kind: str) -> Path:
        return part_file(self._folder, self._name, kind)

    def _write_rows(self, kind: str, rows: list[tuple[Any, ...]], types: dict[str, Any]) -> None:
        types = {"slot": pa.int32(), **types}
        columns = zip(*rows, strict=True) if rows else [()] * len(types)
        arrays = {name: pa.array(column, types[name]) for name, column in zip(types, columns, strict=True)}
        write_parquet(self._file(kind), arrays)

    def _write_names(self) -> None:
        slots, names, evidence = zip(*self._names, strict=True) if self._names else ((), (), ())
        numbers = {"slot": np.array(slots, np.int32), "evidence": np.array(evidence, np.uint16)}
        write_parquet(self._file("names"), numbers | name_columns(names))

    def _write_analysis(self, texts: list[str]) -> None:
        links = [link for page_links in self._links for link in page_links]
        targets, anchors, *span = zip(*links, strict=True) if links else ((), (), (), ())
        starts, ends = np.array(span, np.int32).reshape(2, -1)
        link_slots = np.repeat(np.arange(len(texts)), [len(page_links) for page_links in self._links])
        in_prose = np.flatnonzero(starts >= 0)
        prose_bounds = link_slots[in_prose].searchsorted(np.arange(len(texts) + 1))
        # In `indexed_text` the prose follows the title and an empty description.
        shifts = (np.fromiter(map(len, self._titles), np.int64, len(texts)) + 2)[link_slots]
        contexts = np.zeros((len(links), CONTEXT_TERMS), np.uint32)
        lengths, term_counts = np.zeros(len(texts), np.uint32), np.zeros(len(texts), np.uint32)
        cased_terms = [np.zeros(0, np.uint32)]
        with self._file("vectors").open("wb") as file:
            for group in text_groups(texts):
                analysis = Analysis(texts[group], self._language)
                vectors = analysis.vectors()
                file.write(vectors.values.data)
                lengths[group], term_counts[group] = analysis.lengths, vectors.lengths
                cased_terms.append(analysis.cased_terms())
                its = in_prose[prose_bounds[group.start] : prose_bounds[group.stop]]
                spans = starts[its] + shifts[its], ends[its] + shifts[its]
                contexts[its] = analysis.contexts(link_slots[its] - group.start, *spans)
        self._write_slots(lengths, term_counts)
        counts = (column.astype(np.uint32) for column in count_cases(np.concatenate(cased_terms)))
        write_parquet(
            self._file("words"), dict(zip(("term", "texts", "lower", "capitalised"), counts, strict=True))
        )
        halves = contexts.view(np.uint64)
        write_parquet(
            self._file("links"),
            {"slot": link_slots.astype(np.int32), "target": pa.array(targets, pa.string()), "start": starts}
            | {"length": (ends - starts).astype(np.uint16)}
            | {f"context{pair}": halves[:, pair].copy() for pair in range(halves.shape[1])}
            | name_columns(anchors),
        )

    def _write_slots(self, lengths: Array, term_counts: Array) -> None:
        columns = {
            "slot": np.arange(len(lengths), dtype=np.int32),
            "category": np.array(self._categories, np.uint8),
            "length": lengths,
        }
        write_parquet(self._file("slots"), columns | name_columns(list(map(unqualified, self._titles))))
        self._file("term_counts").write_bytes(term_counts.data)

    def _write_records(self, texts: list[str]) -> tuple[list[int], list[int]]:
        sizes = np.fromiter(map(len, texts), np.int64, len(texts))
        firsts = np.unique(offsets_of(sizes)[:-1] // _BLOCK_CHARACTERS, return_index=True)[1].tolist()
        packer = BlockPacker()
        blocks = [packer.pack(self._records[a:b]) for a, b in zip(firsts, [*firsts[1:], None], strict=False)]
        self._file("records").write_bytes(b"".join(blocks))
        return firsts, [len(block) for block in blocks]
