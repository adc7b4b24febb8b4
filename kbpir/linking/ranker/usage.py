"""Is a name used as things like the candidate are? "Born in" calls for a town and "signed for" for a club.

The words around a name and the words that describe an entity each add up to a vector. The product of the two
is the log of how much likelier that entity is there than elsewhere, even if they share no word.
"""

from dataclasses import dataclass

import numpy as np

from kbpir.linking.batch import Batch
from kbpir.ragged import Array, Ragged, find_sorted

STEPS = 48
"""A vector is stored times this, in bytes."""
DESCRIBING_TERMS = 16

_PLACES = (-3, -2, -1, 0, 1, 2)
_SPREAD = np.uint32(0x9E3779B1)


@dataclass(frozen=True)
class Embedding:
    signs: Array
    """Ordered."""
    vectors: Array

    def shares(self, signs: Ragged) -> tuple[Ragged, Array]:
        """For each row of signs, the places of the known ones; and what the row's sum is scaled by."""
        places, known = find_sorted(self.signs, signs.values)
        found = Ragged(places, signs.offsets).where(known)
        return found, 1 / np.sqrt(np.maximum(found.lengths, 1), dtype=np.float32)

    def of(self, signs: Ragged) -> Array:
        found, scales = self.shares(signs)
        sums, filled = np.zeros((len(signs), self.vectors.shape[1]), np.float32), found.lengths > 0
        vectors = self.vectors.take(found.values, axis=0)
        sums[filled] = np.add.reduceat(vectors, found.offsets[:-1][filled], axis=0, dtype=np.int16)
        return sums * (scales / STEPS)[:, None]


def _as_signs(columns: list[Array]) -> Ragged:
    """A row for each item; one value is another sign in each column."""
    table = np.column_stack(columns).astype(np.uint32) * _SPREAD + np.arange(len(columns), dtype=np.uint32)
    return Ragged(table.ravel(), np.arange(len(table) + 1) * len(columns))


def context_signs(batch: Batch, first: Array, stop: Array) -> Ragged:
    """For each span: three words on each side by place, the nearest in pairs, and their punctuation."""
    tokens, texts = batch.tokens, batch.token_texts[first]
    words, looks = [], []
    for step in _PLACES:
        place = first + step if step < 0 else stop + step
        inside = (place >= batch.bounds[texts]) & (place < batch.bounds[texts + 1])
        gap = tokens.gaps.take(place + (step < 0), mode="clip")
        words.append((tokens.terms.take(place, mode="clip") + gap) * inside)
        looks.append((tokens.shapes.take(place, mode="clip") * 4 + gap + 1).astype(np.uint32) * inside)
    pairs = [words[left] * _SPREAD + words[left + 1] for left in range(1, 4)]
    return _as_signs([*words, *pairs, *(looks[left] * 32 + looks[left + 1] for left in range(1, 4))])


def entity_signs(titles: Ragged, texts: Ragged, categories: Array) -> Ragged:
    """From the terms of each entity's title and text."""
    last = np.append(titles.values, np.uint32(0))[np.where(titles.lengths, titles.offsets[1:] - 1, -1)]
    everyone = np.arange(len(titles))
    lead = texts.take(everyone, titles.lengths + DESCRIBING_TERMS)
    lead = lead.where(np.arange(len(lead.values)) >= (lead.offsets[:-1] + titles.lengths)[lead.rows])
    marked = Ragged(~titles.values, titles.offsets)
    return _as_signs([last, categories, np.minimum(titles.lengths, 4)]).joined(marked).joined(lead)
