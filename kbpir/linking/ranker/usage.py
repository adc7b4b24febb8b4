"""Is a name used as things like the candidate are? "Born in" calls for a town and "signed for" for a club.

The words around a name and those of its passage each add up to a vector. So do the words that describe an
entity, and those that its title adds to the name. The product of two such vectors is the log of how much
likelier that entity is there than elsewhere, even if they share no word.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kbpir.ragged import Array, Ragged, find_sorted

STEPS = 48
"""A vector is stored times this, in bytes."""

_FEW_WORDS = 6


def scales(counts: Array, is_mean: bool) -> Array:
    """What the sum of so many vectors is multiplied by. A passage's is a mean, so its length is no matter."""
    return (_FEW_WORDS / (counts + _FEW_WORDS) if is_mean else np.maximum(counts, 1) ** -0.5).astype(
        np.float32
    )


@dataclass(frozen=True)
class Embedding:
    signs: Array
    """Ordered."""
    vectors: Array

    def places(self, signs: Ragged) -> Ragged:
        """For each row of signs, the places of the known ones."""
        places, known = find_sorted(self.signs, signs.values)
        return Ragged(places, signs.offsets).where(known)

    def of(self, signs: Ragged, is_mean: bool = False) -> Array:
        found = self.places(signs)
        sums, filled = np.zeros((len(signs), self.vectors.shape[1]), np.float32), found.lengths > 0
        vectors = self.vectors.take(found.values, axis=0)
        starts, wide = found.offsets[:-1][filled], vectors.astype(np.int32 if is_mean else np.int16)
        sums[filled] = np.add.reduceat(wide, starts, axis=0, dtype=wide.dtype)
        return sums * (scales(found.lengths, is_mean) / STEPS)[:, None]


class Usage(NamedTuple):
    """Each is an Embedding of one sort of `usage_signs`."""

    spans: Embedding
    passages: Embedding
    kinds: Embedding
    patterns: Embedding

    @classmethod
    def empty(cls) -> "Usage":
        return cls(*[Embedding(np.zeros(0, np.uint32), np.zeros((0, 1), np.int8))] * len(cls._fields))
