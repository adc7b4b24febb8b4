"""Every measure of one run."""

from msgspec import Struct

from kbpir.evaluation.accuracy import Accuracies, accuracies, accuracies_by_type
from kbpir.evaluation.alignment import Alignment
from kbpir.evaluation.b_cubed import b_cubed_plus
from kbpir.evaluation.calibration import calibration_error
from kbpir.evaluation.end_to_end import F1, count_links, detection
from kbpir.evaluation.error_analysis import Candidates, count_errors, score_candidates


class Scores(Struct, frozen=True):
    accuracy: Accuracies
    by_type: dict[str, Accuracies]
    b_cubed_plus: F1
    exact: F1
    """End to end, by exact span."""
    overlap: F1
    """End to end, by overlapping span."""
    detection: F1
    calibration_error: float | None
    candidates: Candidates | None
    errors: dict[str, int]


def score(alignment: Alignment) -> Scores:
    pairs, links = alignment.pairs, count_links(alignment)
    return Scores(
        accuracies(pairs),
        accuracies_by_type(pairs),
        b_cubed_plus(alignment),
        links.f1(links.exact),
        links.f1(links.overlapping),
        detection(alignment),
        calibration_error(pairs),
        score_candidates(pairs),
        count_errors(pairs),
    )
