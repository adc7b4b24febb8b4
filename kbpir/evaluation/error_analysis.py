"""Where a run goes wrong, judged by the candidates that it lists (IR paper, 5)."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from msgspec import Struct

from kbpir.evaluation.alignment import Pair

ERRORS = {
    "candidate": "the right entry was not among the candidates",
    "ranking": "it was, but another entry won",
    "false NIL": "it was, but the answer is NIL",
    "false link": "the gold label is NIL, but the answer is an entry",
    "unknown": "an entry was missed, and the run lists no candidates",
    "missing": "the run has no answer at this span",
}


class Candidates(Struct, frozen=True):
    """Of the gold mentions that are in the KB."""

    recall: float
    precision_at: list[float]
    """The share whose entry is among the first 1, 2, ... candidates, up to the longest list."""


def error_of(pair: Pair) -> str | None:
    """One of `ERRORS`, or None for a right answer."""
    if pair.is_right:
        return None
    if pair.answer is None:
        return "missing"
    if pair.gold.entity is None:
        return "false link"
    if pair.answer.candidates is None:
        return "unknown"
    if pair.gold.entity not in pair.answer.candidates:
        return "candidate"
    return "false NIL" if pair.answer.entity is None else "ranking"


def count_errors(pairs: Sequence[Pair]) -> dict[str, int]:
    counts = Counter(map(error_of, pairs))
    return {error: counts[error] for error in ERRORS}


def score_candidates(pairs: Sequence[Pair]) -> Candidates | None:
    """None for a run that lists none."""
    in_kb = [pair for pair in pairs if pair.gold.entity is not None]
    listed = [
        (gold.entity, answer.candidates) for gold, answer in in_kb if answer and answer.candidates is not None
    ]
    if not listed:
        return None
    ranks = Counter(found.index(entity) for entity, found in listed if entity in found)
    longest = max(1, *(len(found) for _, found in listed))
    within = [count / len(in_kb) for count in accumulate(ranks[rank] for rank in range(longest))]
    return Candidates(within[-1], within)
