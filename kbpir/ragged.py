"""Rows of different lengths in one array, so that a whole batch takes a few NumPy operations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]

_CACHED_VALUES = 50_000


def offsets_of(lengths: Array) -> Array:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def ranges(starts: Array, lengths: Array) -> Array:
    """`arange(start, start + length)` for each pair, joined."""
    offsets = offsets_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


def find_sorted(ordered: Array, wanted: Array) -> tuple[Array, Array]:
    """Where each wanted value stands in `ordered`, and whether it is there at all."""
    if not len(ordered):
        return np.zeros(len(wanted), np.int64), np.zeros(len(wanted), bool)
    if len(ordered) > _CACHED_VALUES:
        # Searching in order keeps to one part of memory at a time, which repays the sort.
        order, places = wanted.argsort(), np.empty(len(wanted), np.intp)
        places[order] = ordered.searchsorted(wanted[order])
    else:
        places = ordered.searchsorted(wanted)
    np.minimum(places, len(ordered) - 1, out=places)
    return places, ordered[places] == wanted


def run_starts(ordered: Array) -> Array:
    """Where each run of equal values begins."""
    begins = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=begins[1:])
    return np.flatnonzero(begins)


@dataclass(frozen=True, slots=True)
class Ragged:
    """Row `i` is `values[offsets[i]:offsets[i + 1]]`."""

    values: Array
    offsets: Array

    @classmethod
    def of(cls, rows: Sequence[Array], dtype: DTypeLike) -> "Ragged":
        values = np.concatenate(rows, dtype=dtype) if rows else np.zeros(0, dtype)
        return cls(values, offsets_of(np.fromiter(map(len, rows), np.int64, len(rows))))

    @classmethod
    def grouped(cls, values: Array, rows: Array, count: int) -> "Ragged":
        """From values already ordered by their row number."""
        return cls(values, offsets_of(np.bincount(rows, minlength=count)))

    @classmethod
    def ranges(cls, offsets: Array, rows: Array, limit: int | Array | None = None) -> "Ragged":
        """For each of these rows, the places of its first `limit` values."""
        starts = offsets[rows].astype(np.int64)
        lengths = offsets[rows + 1].astype(np.int64) - starts
        if limit is not None:
            lengths = np.minimum(lengths, limit)
        return cls(ranges(starts, lengths), offsets_of(lengths))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> Array:
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    def __iter__(self) -> Iterator[Array]:
        return (self[row] for row in range(len(self)))

    @property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    @property
    def rows(self) -> Array:
        """The row number of each value."""
        return np.repeat(np.arange(len(self)), self.lengths)

    def take(self, rows: Array, limit: int | Array | None = None) -> "Ragged":
        """These rows, each cut to its first `limit` values."""
        places = Ragged.ranges(self.offsets, rows, limit)
        return Ragged(self.values.take(places.values, axis=0), places.offsets)

    def where(self, keep: Array) -> "Ragged":
        """The same rows, with only the values that `keep` marks."""
        return Ragged(self.values.compress(keep, axis=0), offsets_of(keep)[self.offsets])

    def joined(self, other: "Ragged") -> "Ragged":
        """Each row followed by the same row of `other`."""
        order = np.argsort(np.concatenate([self.rows, other.rows]), kind="stable")
        return Ragged(np.concatenate([self.values, other.values])[order], self.offsets + other.offsets)
