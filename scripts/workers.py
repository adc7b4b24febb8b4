"""Spreads a script's work over the cores."""

import sys
from collections.abc import Callable, Iterable

from threadpoolctl import threadpool_limits

from kbpir.parallel import Item, Result, available_cores, ordered_map


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Only forked workers can be given a local function."""
    with threadpool_limits(1):
        return list(ordered_map(work, items, available_cores() if sys.platform == "linux" else 1))
