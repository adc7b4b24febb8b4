"""Look-ups by key. The arrays that linking needs lie beside the readable fields, as binary doc values.

Reading those takes a server a fraction of the time that `_source` does, and the client no parsing.
"""

from binascii import a2b_base64
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from kbpir.engines.elastic import queries
from kbpir.engines.elastic.batches import Hit, search_many
from kbpir.engines.elastic.cache import Cache
from kbpir.engines.elastic.layout import Layout
from kbpir.engines.schema import CONTEXT_TERMS, ENTITY, IN_LINK, MAX_CONTEXTS, NAME, SENSE, WORD
from kbpir.errors import UnusableIndexError
from kbpir.ragged import Array, Ragged, offsets_of

TITLE_HIT = np.dtype([("entity", "<u4"), ("word_count", "<u4"), ("from_kb", "?")])

_KEYS_PER_SEARCH = 8000


class Column(NamedTuple):
    """The field `packed.<name>` of a table."""

    table: str
    name: str
    dtype: np.dtype[Any]
    head: int = 1
    """How many items the field holds. The rest, which few callers want, are in `packed.<name>_rest`."""

    def split(self, rows: Ragged) -> Iterator[dict[str, bytes]]:
        content, cut = rows.values.tobytes(), self.head * self.dtype.itemsize
        bounds = (rows.offsets * self.dtype.itemsize).tolist()
        for start, end in pairwise(bounds):
            if end - start > cut:
                yield {
                    self.name: content[start : start + cut],
                    f"{self.name}_rest": content[start + cut : end],
                }
            else:
                yield {self.name: content[start:end]} if end > start else {}


NAMES = Column("names", "name", NAME)
SENSES = Column("names", "senses", SENSE, 64)
WORDS = Column("words", "counts", WORD)
ENTITIES = Column("entities", "entity", ENTITY)
VECTORS = Column("entities", "vector", np.dtype("<u4"), 256)
IN_LINKS = Column("entities", "in_links", IN_LINK, 128)
CONTEXTS = Column("entities", "contexts", np.dtype(("<u4", CONTEXT_TERMS)), MAX_CONTEXTS)


def signed(keys: Array) -> list[int]:
    """A server's integers have a sign."""
    return keys.astype(np.int64).tolist()


def packed_value(hit: Hit, name: str) -> bytes:
    values = hit.fields.get(f"packed.{name}")
    # Some versions leave out the padding.
    return a2b_base64(values[0] + "==") if values else b""


class Rows:
    """The tables of one generation."""

    def __init__(self, layout: Layout, generation: str) -> None:
        self._layout, self._generation = layout, generation
        self.cache = Cache()

    def search(self, table: str, bodies: Iterable[dict[str, Any]]) -> list[list[Hit]]:
        index = self._layout.index(table, self._generation)
        try:
            found = search_many(self._layout.server, ((index, body) for body in bodies))
        except UnusableIndexError:
            raise UnusableIndexError(
                f"{self._layout.location}: {index} was deleted while in use, as by later builds; run again"
            ) from None
        return [one.hits.hits for one in found]

    def hits(self, table: str, field: str, values: Sequence[int], **returned: Any) -> list[Hit]:
        """The documents whose `field` has one of these values, in any order."""
        ordered = sorted(values)
        groups = (
            ordered[first : first + _KEYS_PER_SEARCH] for first in range(0, len(ordered), _KEYS_PER_SEARCH)
        )
        found = self.search(table, (queries.by_values(field, group) | returned for group in groups))
        return [hit for hits in found for hit in hits]

    def packed(self, table: str, name: str, keys: Sequence[int]) -> list[bytes]:
        """Empty for an unknown key."""

        def fetch(missing: list[int]) -> dict[int, bytes]:
            hits = self.hits(table, "key", missing, docvalue_fields=["key", f"packed.{name}"])
            if table == "entities":
                self.check_found(hits, missing)
            return {hit.fields["key"][0]: packed_value(hit, name) for hit in hits}

        return self.cache.get(f"{table}.{name}", keys, fetch)

    def check_found(self, hits: Sequence[Hit], numbers: Sequence[int]) -> None:
        if len(hits) != len(numbers):
            raise self._layout.server.error(
                f"returned {len(hits)} of {len(numbers)} entities that it should hold"
            )

    def fixed(self, column: Column, keys: Array) -> Array:
        """One item per key; zeros for an unknown one."""
        zeros = bytes(column.dtype.itemsize)
        values = [value or zeros for value in self.packed(column.table, column.name, signed(keys))]
        return np.frombuffer(bytearray().join(values), column.dtype)

    def ragged(self, column: Column, keys: Array, limit: int) -> Ragged:
        wanted, size = signed(keys), column.dtype.itemsize
        values = self.packed(column.table, column.name, wanted)
        if limit > column.head:
            full = [row for row, value in enumerate(values) if len(value) == column.head * size]
            rests = self.packed(column.table, f"{column.name}_rest", [wanted[row] for row in full])
            for row, rest in zip(full, rests, strict=True):
                values[row] += rest
        values = [value[: limit * size] for value in values]
        lengths = np.fromiter(map(len, values), np.int64, len(values)) // size
        return Ragged(np.frombuffer(bytearray().join(values), column.dtype), offsets_of(lengths))


def count_fault(layout: Layout, generation: str, expected: Mapping[str, int]) -> str | None:
    """What is wrong, if a table does not have its number of documents."""
    indexes = [layout.index(table, generation) for table in expected]
    try:
        found = search_many(
            layout.server, ((index, {"size": 0, "track_total_hits": True}) for index in indexes)
        )
    except UnusableIndexError:
        return f"one of {', '.join(indexes)} is missing"
    for index, count, one in zip(indexes, expected.values(), found, strict=True):
        if one.hits.total.value != count:
            return f"{index} has {one.hits.total.value:,} documents instead of {count:,}"
    return None
