"""An index as flat, memory-mapped arrays. Indexing writes them; a store serves or uploads them."""

import mmap
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from itertools import pairwise
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import zstandard

from kbpir.engines.manifest import Manifest, damaged, decode_manifest
from kbpir.engines.schema import (
    CONTEXT_TERMS,
    ENTITY,
    IN_LINK,
    MAX_CONTEXTS,
    MAX_IN_LINKS,
    MAX_SENSES,
    MAX_TERMS,
    NAME,
    SENSE,
    WORD,
    Label,
    Record,
    Variant,
)
from kbpir.ragged import Array, Ragged, find_sorted, offsets_of, ranges
from kbpir.text.postings import posting_terms

MANIFEST_FILE = "manifest.json"
SIZES_FILE = "sizes.json"
VARIANTS_FILE = "variants.parquet"
KEYS_PER_BLOCK = 32
LABEL_SEPARATOR = "\x1f"

DTYPES: dict[str, np.dtype[Any]] = {
    "keys": np.dtype("<u8"),
    "names": NAME,
    "senses": SENSE,
    "spellings": np.dtype("u1"),
    "terms": np.dtype("<u4"),
    "words": WORD,
    "entities": ENTITY,
    "labels": np.dtype("u1"),
    "id_hashes": np.dtype("<u8"),
    "id_numbers": np.dtype("<u4"),
    "vectors": np.dtype("<u4"),
    "in_links": IN_LINK,
    "contexts": np.dtype(("<u4", CONTEXT_TERMS)),
    "records": np.dtype("u1"),
    # Records are stored in the order read, in blocks. These give each block's first slot, and each
    # entity's two slots: its KB entry and its article, or -1.
    "block_slots": np.dtype("<u4"),
    "record_slots": np.dtype(("<i4", 2)),
}


def offset_dtype(value_count: int) -> str:
    return "<u4" if value_count < 1 << 32 else "<u8"


def id_hash(entity_id: str) -> int:
    return int.from_bytes(blake2b(entity_id.encode(errors="surrogatepass"), digest_size=8).digest())


def map_file(path: Path, dtype: Any) -> Array:
    with path.open("rb") as file:
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if path.stat().st_size else b""
    return np.frombuffer(content, dtype)


def map_table(folder: Path, name: str) -> Array:
    return map_file(folder / name, DTYPES[name])


def map_ragged(folder: Path, name: str) -> Ragged:
    values = map_table(folder, name)
    return Ragged(values, map_file(folder / f"{name}.offsets", offset_dtype(len(values))))


def record_sizes(folder: Path) -> None:
    """Lets opening tell a cut-off copy from a whole one."""
    files = (path for path in sorted(folder.rglob("[!.]*")) if path.is_file() and path.name != SIZES_FILE)
    sizes = {path.relative_to(folder).as_posix(): path.stat().st_size for path in files}
    (folder / SIZES_FILE).write_bytes(msgspec.json.encode(sizes))


def unpack_block(block: Array | bytes, item_type: Any) -> Any:
    return msgspec.msgpack.decode(zstandard.decompress(bytes(block)), type=list[item_type])


def unpack_label(packed: str) -> Label:
    """A page is its own id, so an absent one stores only its title, and an article that and a Wikidata id."""
    if LABEL_SEPARATOR not in packed:
        return Label(packed, packed, "", "", "")
    fields = packed.split(LABEL_SEPARATOR)
    if len(fields) == 2:
        return Label(fields[0], fields[0], "", fields[0], fields[1])
    return Label(*fields)


class RecordReader:
    def __init__(self, folder: Path) -> None:
        self._blocks = map_ragged(folder, "records")
        self._block_slots = map_table(folder, "block_slots")
        self._record_slots = map_table(folder, "record_slots")

    def read(self, numbers: Array) -> list[Record]:
        pairs = self._record_slots[numbers]
        slots = np.unique(pairs[pairs >= 0])
        blocks = self._block_slots.searchsorted(slots.astype(np.uint32), "right") - 1
        found, unpacked, unpacked_block = {-1: Record()}, [], -1
        for slot, block in zip(slots.tolist(), blocks.tolist(), strict=True):
            if block != unpacked_block:
                unpacked, unpacked_block = unpack_block(self._blocks[block], msgspec.Raw), block
            found[slot] = msgspec.msgpack.decode(unpacked[slot - int(self._block_slots[block])], type=Record)
        return [
            msgspec.structs.replace(found[entry], text=found[article].text, infobox=found[article].infobox)
            for entry, article in pairs.tolist()
        ]


class Tables:
    """The look-ups of `Engine` that need no search. Opening maps the files and reads none."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._manifest = decode_manifest((folder / MANIFEST_FILE).read_bytes(), str(folder.parent))
        self._check_sizes()
        self.keys = map_table(folder, "keys")
        self.terms = map_table(folder, "terms")
        self._names = map_table(folder, "names")
        self._senses = map_ragged(folder, "senses")
        self._spellings = map_ragged(folder, "spellings")
        self._words = map_table(folder, "words")
        self._entities = map_table(folder, "entities")
        self._labels = map_ragged(folder, "labels")
        self._id_hashes = map_table(folder, "id_hashes")
        self._id_numbers = map_table(folder, "id_numbers")
        self._vectors = map_ragged(folder, "vectors")
        self._in_links = map_ragged(folder, "in_links")
        self._contexts = map_ragged(folder, "contexts")
        self._records = RecordReader(folder)

    def _check_sizes(self) -> None:
        try:
            sizes = msgspec.json.decode((self.folder / SIZES_FILE).read_bytes(), type=dict[str, int])
        except msgspec.DecodeError as error:
            raise damaged(str(self.folder.parent), f"{SIZES_FILE}: {error}") from None
        for name, size in sizes.items():
            if (found := (self.folder / name).stat().st_size) != size:
                raise damaged(str(self.folder.parent), f"{name} has {found} bytes instead of {size}")

    @property
    def manifest(self) -> Manifest:
        return self._manifest

    def names(self, keys: Array) -> Array:
        return _look_up(self.keys, self._names, keys)

    def senses(self, keys: Array, limit: int = MAX_SENSES) -> Ragged:
        if not len(self.keys):
            return Ragged.of([np.zeros(0, SENSE)] * len(keys), SENSE)
        rows, known = find_sorted(self.keys, keys)
        return self._senses.take(rows, known * limit)

    def spellings(self, keys: Array) -> list[list[str]]:
        rows, known = find_sorted(self.keys, keys)
        blocks = {
            block: self.spelling_block(block) for block in set((rows[known] // KEYS_PER_BLOCK).tolist())
        }
        return [
            blocks[row // KEYS_PER_BLOCK][row % KEYS_PER_BLOCK] if is_known else []
            for row, is_known in zip(rows.tolist(), known.tolist(), strict=True)
        ]

    def spelling_block(self, block: int) -> list[list[str]]:
        """The spellings of KEYS_PER_BLOCK consecutive `keys`."""
        try:
            return unpack_block(self._spellings[block], list[str])
        except zstandard.ZstdError as error:
            raise damaged(str(self.folder.parent), f"spellings: {error}") from None

    @property
    def spelling_block_count(self) -> int:
        return len(self._spellings)

    def words(self, terms: Array) -> Array:
        return _look_up(self.terms, self._words, terms)

    def entities(self, numbers: Array) -> Array:
        return self._entities.take(numbers)

    def labels(self, numbers: Array) -> list[Label]:
        packed = self._labels.take(numbers)
        content, bounds = packed.values.tobytes(), packed.offsets.tolist()
        return [unpack_label(content[start:end].decode()) for start, end in pairwise(bounds)]

    def records(self, numbers: Array) -> list[Record]:
        try:
            return self._records.read(numbers)
        except zstandard.ZstdError as error:
            raise damaged(str(self.folder.parent), f"records: {error}") from None

    def numbers(self, ids: Sequence[str]) -> list[int | None]:
        rows, known = find_sorted(self._id_hashes, np.fromiter(map(id_hash, ids), np.uint64, len(ids)))
        return [int(self._id_numbers[row]) if found else None for row, found in zip(rows, known, strict=True)]

    def vectors(self, numbers: Array, limit: int = MAX_TERMS) -> Ragged:
        return self._vectors.take(numbers, limit)

    def in_links(self, numbers: Array, limit: int = MAX_IN_LINKS) -> Ragged:
        return self._in_links.take(numbers, limit)

    def link_contexts(self, numbers: Array, limit: int = MAX_CONTEXTS) -> Ragged:
        """Only those in prose are stored. A link in a list or infobox has its page's first words instead."""
        links = self._in_links.take(numbers, min(limit, MAX_CONTEXTS))
        in_prose, half = links.values["start"] >= 0, CONTEXT_TERMS // 2
        contexts = np.zeros((len(in_prose), CONTEXT_TERMS), np.uint32)
        contexts[in_prose] = self._contexts.take(numbers, np.diff(offsets_of(in_prose)[links.offsets])).values
        openings = self._vectors.take(links.values["source"][~in_prose], half)
        places = ranges(np.flatnonzero(~in_prose) * CONTEXT_TERMS + half, openings.lengths)
        contexts.ravel()[places] = posting_terms(openings.values)
        return Ragged(contexts, links.offsets)

    def variants(self) -> Iterator[Variant]:
        """By entity, then spelling. Only a freshly built folder has them."""
        import pyarrow.parquet

        for batch in pyarrow.parquet.ParquetFile(self.folder / VARIANTS_FILE).iter_batches(use_threads=False):
            yield from map(Variant._make, zip(*(column.to_pylist() for column in batch.columns), strict=True))


def _look_up(ordered: Array, values: Array, wanted: Array) -> Array:
    rows, known = find_sorted(ordered, wanted)
    found = np.zeros(len(wanted), values.dtype)
    found[known] = values.take(rows[known])
    return found
