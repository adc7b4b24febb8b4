"""Runs side by side: the figures that the terminal, the JSON and the report all show."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

import msgspec

from kbpir.evaluation.accuracy import Accuracies
from kbpir.evaluation.alignment import Alignment
from kbpir.evaluation.bootstrap import Comparison, Difference, Interval, compare
from kbpir.evaluation.end_to_end import F1
from kbpir.evaluation.scores import Scores, score
from kbpir.formats.terminal_table import aligned, printable

_PARTS = {"all": "all", "kb": "KB", "nil": "NIL"}
_MEASURES = {
    "accuracy": "accuracy",
    "kb_accuracy": "KB accuracy",
    "nil_accuracy": "NIL accuracy",
    "exact_f1": "exact F1",
    "overlap_f1": "overlap F1",
}
_SHOWN_RANKS = (1, 2, 3, 5, 10)


class Run(NamedTuple):
    name: str
    alignment: Alignment
    scores: Scores
    comparison: Comparison


Row = tuple[str, list[str]]
"""A label and a cell per run."""


def summarise(alignments: Mapping[str, Alignment]) -> list[Run]:
    compared = zip(alignments.items(), compare(list(alignments.values())), strict=True)
    return [Run(name, alignment, score(alignment), comparison) for (name, alignment), comparison in compared]


def as_json(runs: Sequence[Run]) -> list[dict[str, Any]]:
    return [
        {"run": run.name, **msgspec.to_builtins(run.scores), **msgspec.to_builtins(run.comparison)}
        for run in runs
    ]


def as_lines(runs: Sequence[Run]) -> Iterator[str]:
    found = sections(runs)
    body = ([label, *cells] for rows in found.values() for label, cells in rows)
    lines = (f"  {line}" for line in aligned([["", *(run.name for run in runs)], *body]))
    yield next(lines)
    for title, rows in found.items():
        yield printable(title)
        yield from islice(lines, len(rows))


def sections(runs: Sequence[Run]) -> dict[str, list[Row]]:
    """Rows under their headings, less those that no run has a figure for."""
    scores = [run.scores for run in runs]
    found = {"Accuracy": list(_accuracy_rows([one.accuracy for one in scores]))}
    for name in scores[0].by_type:
        found[f"Accuracy, type {name}"] = list(_accuracy_rows([one.by_type[name] for one in scores]))
    found["B-cubed+"] = _f1_rows("", [one.b_cubed_plus for one in scores])
    found["End to end"] = [
        *_f1_rows("exact span, ", [one.exact for one in scores]),
        *_f1_rows("overlap, ", [one.overlap for one in scores]),
        ("spans alone, F1", [figure(one.detection.f1) for one in scores]),
    ]
    found["Calibration"] = [("expected error", [figure(one.calibration_error) for one in scores])]
    curves = [one.candidates.precision_at if one.candidates else [] for one in scores]
    found["Candidates"] = [("recall", [figure(curve[-1] if curve else None) for curve in curves])] + [
        (f"precision at top {rank}", [figure(curve[:rank][-1] if curve else None) for curve in curves])
        for rank in _SHOWN_RANKS
        if rank <= max(map(len, curves))
    ]
    found["Errors"] = [
        (error, [f"{one.errors[error]:,}" for one in scores])
        for error in scores[0].errors
        if any(one.errors[error] for one in scores)
    ]
    found["95% intervals"] = [
        (label, [_interval(run.comparison.intervals.get(name)) for run in runs])
        for name, label in _MEASURES.items()
    ]
    found["Difference from the first run"] = [
        (label, [_difference(run.comparison.differences.get(name)) for run in runs])
        for name, label in _MEASURES.items()
    ]
    filled = {title: [row for row in rows if set(row[1]) != {"-"}] for title, rows in found.items()}
    return {title: rows for title, rows in filled.items() if rows}


def figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.4f}"


def _accuracy_rows(runs: Sequence[Accuracies]) -> Iterator[Row]:
    for average, unit in (("micro", "mentions"), ("macro", "entities")):
        for part, label in _PARTS.items():
            own = [getattr(run, part) for run in runs]
            yield (
                f"{average}, {label} ({unit}: {getattr(own[0], unit):,})",
                [figure(getattr(one, average)) for one in own],
            )


def _f1_rows(prefix: str, runs: Sequence[F1]) -> list[Row]:
    return [
        (prefix + label, [figure(getattr(run, label.lower())) for run in runs])
        for label in ("precision", "recall", "F1")
    ]


def _interval(found: Interval | None) -> str:
    return "-" if found is None else f"{found.low:.3f} to {found.high:.3f}"


def _difference(found: Difference | None) -> str:
    return (
        "-"
        if found is None
        else f"{found.value:+.3f} ({found.low:+.3f} to {found.high:+.3f}), p={found.p:.3f}"
    )
