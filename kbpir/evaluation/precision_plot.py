"""Precision against the number of candidates, as SVG (IR paper, figure 7)."""

import math
from collections.abc import Mapping, Sequence
from html import escape

MAX_RANK = 20

_WIDTH, _HEIGHT = 640, 320
_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 624, 12, 272
# Okabe and Ito's colours, which stay apart for colour-blind readers; dashes tell more runs apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_DASHES = ("none", "7 4", "2 4")


def precision_plot(curves: Mapping[str, Sequence[float]]) -> str:
    """A figure with a line for each run. A line stays level past the end of the run's longest list."""
    ranks = range(1, min(MAX_RANK, max(2, *map(len, curves.values()))) + 1)
    highest = max(1, math.ceil(20 * max(curve[: ranks[-1]][-1] for curve in curves.values())))
    lowest = min(highest - 1, math.floor(20 * min(curve[0] for curve in curves.values())))

    def x(rank: int) -> str:
        return f"{_LEFT + (_RIGHT - _LEFT) * (rank - 1) / (ranks[-1] - 1):.1f}"

    def y(share: float) -> str:
        return f"{_BOTTOM - (_BOTTOM - _TOP) * (20 * share - lowest) / (highest - lowest):.1f}"

    shapes, legend = [], []
    for step in range(lowest, highest + 1, 1 if highest - lowest <= 10 else 2):
        level = y(step / 20)
        shapes.append(f'<path class="grid" d="M{_LEFT} {level}H{_RIGHT}"/>')
        shapes.append(f'<text x="{_LEFT - 8}" y="{level}" dy="4" text-anchor="end">{step / 20:.2f}</text>')
    shapes += [f'<text x="{x(rank)}" y="{_BOTTOM + 20}" text-anchor="middle">{rank}</text>' for rank in ranks]
    shapes.append(
        f'<text x="{(_LEFT + _RIGHT) / 2}" y="{_HEIGHT - 6}" text-anchor="middle">Top N candidates</text>'
    )
    for number, (name, curve) in enumerate(curves.items()):
        colour, dashes = _COLOURS[number % len(_COLOURS)], _DASHES[number // len(_COLOURS) % len(_DASHES)]
        stroke = f'stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"'
        points = [(rank, curve[:rank][-1]) for rank in ranks]
        line = " ".join(f"{x(rank)},{y(share)}" for rank, share in points)
        shapes.append(f'<polyline fill="none" {stroke} points="{line}"/>')
        shapes += [
            f'<circle cx="{x(rank)}" cy="{y(share)}" r="3" fill="{colour}">'
            f"<title>{escape(name)}: {share:.4f} at top {rank}</title></circle>"
            for rank, share in points
        ]
        legend.append(
            f'<span><svg width="24" height="10"><path d="M0 5H24" {stroke}/></svg> {escape(name)}</span>'
        )
    return (
        f'<figure><svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="Precision at top N">'
        f"{''.join(shapes)}</svg><figcaption>{' '.join(legend)}</figcaption></figure>"
    )
