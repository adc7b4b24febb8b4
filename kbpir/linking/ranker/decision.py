"""From probabilities to answers. NIL is as likely as its own row and all the outside pages together."""

from typing import NamedTuple

import numpy as np

from kbpir.ragged import Array


class Decisions(NamedTuple):
    rows: Array
    """For each group, its best target's row or, if NIL is likelier, the best of the others."""
    scores: Array


def decide(chances: Array, is_target: Array, offsets: Array) -> Decisions:
    starts, sizes = offsets[:-1], np.diff(offsets)
    nil = np.add.reduceat(chances * ~is_target, starts)
    best = np.maximum.reduceat(chances * is_target, starts)
    eligible = np.where(is_target == np.repeat(best > nil, sizes), chances, -1)
    order = np.lexsort((-eligible, np.repeat(np.arange(len(starts)), sizes)))
    return Decisions(order[starts], np.minimum(np.maximum(best, nil), 1))
