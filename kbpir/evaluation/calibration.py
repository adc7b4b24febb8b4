"""How far a run's scores are from being probabilities."""

from collections import defaultdict
from collections.abc import Sequence

from kbpir.evaluation.alignment import Pair

BINS = 10


def calibration_error(pairs: Sequence[Pair]) -> float | None:
    """Expected calibration error: |mean score − accuracy| in bins of equal width, weighted by their sizes.

    It is taken over the answered gold mentions, and is None unless all of them have a score from 0 to 1.
    """
    gaps: dict[int, float] = defaultdict(float)
    answered = [(pair.answer.score, pair.is_right) for pair in pairs if pair.answer is not None]
    for score, is_right in answered:
        if score is None or not 0 <= score <= 1:
            return None
        gaps[min(int(score * BINS), BINS - 1)] += score - is_right
    return sum(map(abs, gaps.values())) / len(answered) if answered else None
