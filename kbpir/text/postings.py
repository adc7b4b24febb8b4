"""Term vectors and BM25, the same for every engine.

A posting is one uint32: a term above a 4-bit code for how often it occurs. BM25 is split in two integers,
a weight on the entity's side and an IDF on the query's, so that a score is the same sum on any engine.
"""

import numpy as np

from kbpir.ragged import Array

_COUNT_BITS = 4
_COUNTS = np.array([1, 2, 3, 4, 5, 6, 7, 8, 10, 13, 18, 26, 40, 64, 110, 200])
_CODES = np.abs(np.arange(_COUNTS[-1] + 1)[:, None] - _COUNTS).argmin(axis=1).astype(np.uint32)

_K1, _B = 1.2, 0.75
_WEIGHT_STEPS, _IDF_STEPS = 100, 16
BM25_UNIT = _WEIGHT_STEPS * _IDF_STEPS
"""Dividing an engine's integer score by this gives BM25."""


def pack_postings(terms: Array, counts: Array) -> Array:
    return terms.astype(np.uint32) << np.uint32(_COUNT_BITS) | _CODES.take(counts, mode="clip")


def posting_terms(postings: Array) -> Array:
    return postings >> np.uint32(_COUNT_BITS)


def posting_counts(postings: Array) -> Array:
    """Exact up to 8, rounded above, and at most 200."""
    return _COUNTS.take(postings & np.uint32(len(_COUNTS) - 1))


def posting_weights(postings: Array, lengths: Array | int, average_length: float) -> Array:
    """BM25's saturated term frequency, from 1 to 220: a server's `rank_features` holds these exactly."""
    counts = posting_counts(postings)
    damping = _K1 * (1 - _B + _B * lengths / max(average_length, 1.0))
    return np.maximum(np.rint(_WEIGHT_STEPS * counts * (_K1 + 1) / (counts + damping)), 1).astype(np.int64)


def idf(pages_with_term: Array, pages: int) -> Array:
    return np.log1p((np.maximum(pages, pages_with_term) - pages_with_term + 0.5) / (pages_with_term + 0.5))


def query_weights(boosted_idf: Array) -> Array:
    return np.maximum(np.rint(_IDF_STEPS * boosted_idf), 1).astype(np.int64)
