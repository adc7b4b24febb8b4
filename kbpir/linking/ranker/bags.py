"""Many small sparse vectors in one sorted array, for dot products over a whole batch."""

import numpy as np

from kbpir.ragged import Array

_SPREAD = np.uint32(0x9E3779B1)
_CROWDED = -1


def pair(groups: Array, items: Array) -> Array:
    """One integer for a 32-bit item within a group, such as a term within a passage."""
    return groups.astype(np.int64, copy=False) << 32 | items


class Bags:
    """The distinct (group, item) pairs among those given. `slots` says which each given one is."""

    def __init__(self, groups: Array, items: Array) -> None:
        self.pairs, self.slots = np.unique(pair(groups, items), return_inverse=True)
        # A hash table of slots plus one, with _CROWDED where pairs collide. A search would be much slower.
        self._shift = np.uint32(32 - min(max(len(self.pairs), 8).bit_length() + 3, 26))
        self._table = np.zeros(1 << 32 - int(self._shift), np.int32)
        cells, entries = self._cells(self.pairs >> 32, self.pairs), np.arange(1, len(self.pairs) + 1)
        self._table[cells] = entries
        self._table[cells[self._table.take(cells) != entries]] = _CROWDED

    def _cells(self, groups: Array, items: Array) -> Array:
        mixed = groups.astype(np.uint32) * _SPREAD + items.astype(np.uint32, copy=False)
        return (mixed * _SPREAD >> self._shift).astype(np.intp)

    def total(self, weights: Array | None = None) -> Array:
        """For each distinct pair, the sum of the weights of those given."""
        return np.bincount(self.slots, weights, len(self.pairs))

    def highest(self, weights: Array) -> Array:
        highest = np.zeros(len(self.pairs), weights.dtype)
        np.maximum.at(highest, self.slots, weights)
        return highest

    def matches(self, groups: Array, items: Array) -> tuple[Array, Array]:
        """Which of these pairs are in the bags, and their slots."""
        entries = self._table.take(self._cells(groups, items))
        likely = np.flatnonzero(entries != 0)
        wanted, slots = pair(groups[likely], items[likely]), entries[likely].astype(np.intp) - 1
        crowded = np.flatnonzero(slots < 0)
        slots[crowded] = self.pairs.searchsorted(wanted[crowded])
        known = self.pairs.take(slots, mode="clip") == wanted
        return likely[known], slots[known]

    def get(self, values: Array, groups: Array, items: Array) -> Array:
        """The value, out of one per slot, of each of these pairs; 0 for the others."""
        found, slots = self.matches(groups, items)
        result = np.zeros(len(items), values.dtype)
        result[found] = values[slots]
        return result
