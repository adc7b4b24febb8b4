"""Similarity of subject, for texts that share no word: "innings" near a name favours a cricketer."""

import numpy as np

from kbpir.linking.ranker.lexicon import Lexicon
from kbpir.ragged import Array, Ragged


def topic_vectors(lexicon: Lexicon, terms: Ragged, weights: Array | None = None) -> Array:
    """For each row of terms, the direction of the sum of their topics; zeros where none is known."""
    rows = lexicon.topic_rows(terms.values)
    known = rows >= 0
    found = Ragged(rows, terms.offsets).where(known)
    topics = lexicon.topics.take(found.values, axis=0).astype(np.float32)
    if weights is not None:
        topics *= weights[known, None].astype(np.float32)
    sums, filled = np.zeros((len(terms), topics.shape[1]), np.float32), found.lengths > 0
    sums[filled] = np.add.reduceat(topics, found.offsets[:-1][filled], axis=0)
    return unit(sums)


def unit(vectors: Array) -> Array:
    return vectors / (np.sqrt(cosines(vectors, vectors))[:, None] + np.float32(1e-6))


def cosines(first: Array, second: Array) -> Array:
    """Of unit vectors, row by row."""
    return np.einsum("ij,ij->i", first, second)
