"""Intervals for scores and their differences, by resampling documents: a document's mentions go together."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from kbpir.evaluation.alignment import Alignment
from kbpir.evaluation.end_to_end import count_links
from kbpir.ragged import Array

SAMPLES = 2000
MEASURES = ("accuracy", "kb_accuracy", "nil_accuracy", "exact_f1", "overlap_f1")


class Interval(Struct, frozen=True):
    """A value, and the middle 95% of its resampled values."""

    value: float
    low: float
    high: float


class Difference(Interval, frozen=True):
    p: float
    """Two-sided: twice the share of samples on the rarer side of 0."""


class Comparison(Struct, frozen=True):
    """Both are by measure, without those that the gold labels leave undefined."""

    intervals: dict[str, Interval]
    differences: dict[str, Difference]
    """This run less the first, on the same samples. The first run has none."""


def compare(alignments: Sequence[Alignment], samples: int = SAMPLES) -> list[Comparison]:
    """For runs aligned with the same gold labels. The samples are the same on every call."""
    counts = np.stack([_counts(alignment) for alignment in alignments])
    documents = counts.shape[-1]
    random = np.random.default_rng(0)
    draws = (
        np.bincount(random.integers(documents, size=documents), minlength=documents) for _ in range(samples)
    )
    flat = counts.reshape(-1, documents)
    totals = np.stack([flat.sum(axis=1), *(flat @ draw for draw in draws)], axis=-1).reshape(
        *counts.shape[:-1], -1
    )
    # By run, measure and sample, where the first sample is the data itself.
    with np.errstate(invalid="ignore"):
        values = totals[:, :, 0] / totals[:, :, 1]
    return [
        Comparison(
            {name: Interval(*_bounds(row)) for name, row in _defined(own)},
            {name: Difference(*_bounds(row), _p(row[1:])) for name, row in _defined(own - values[0]) if run},
        )
        for run, own in enumerate(values)
    ]


def _counts(alignment: Alignment) -> Array:
    """Each measure is a ratio of sums. By measure, numerator or denominator, and document."""
    links = count_links(alignment)
    mentions = Counter(pair.gold.document for pair in alignment.pairs)
    right = Counter(pair.gold.document for pair in alignment.pairs if pair.is_right)
    ratios = (
        (right, mentions),
        (links.exact, links.gold),
        (right - links.exact, mentions - links.gold),
        (links.exact + links.exact, links.gold + links.run),
        (links.overlapping + links.overlapping, links.gold + links.run),
    )
    return np.array(
        [[[part[one] for one in alignment.documents] for part in ratio] for ratio in ratios], float
    )


def _defined(rows: Array) -> list[tuple[str, Array]]:
    named = zip(MEASURES, rows, strict=True)
    return [(name, row[~np.isnan(row)]) for name, row in named if not np.isnan(row[0])]


def _bounds(row: Array) -> tuple[float, float, float]:
    low, high = np.percentile(row[1:], [2.5, 97.5]).tolist()
    return float(row[0]), low, high


def _p(differences: Array) -> float:
    rarer = min(np.count_nonzero(differences <= 0), np.count_nonzero(differences >= 0))
    return min(1.0, 2 * (int(rarer) + 1) / (len(differences) + 1))
