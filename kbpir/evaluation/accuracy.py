"""Accuracy on the gold mentions, as TAC-KBP reports it."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from statistics import fmean

from msgspec import Struct

from kbpir.evaluation.alignment import Pair


class Accuracy(Struct, frozen=True):
    """Micro is right answers / mentions. Macro is the mean of each gold entity's micro accuracy, where a NIL
    cluster is an entity. Both are None where there are no mentions."""

    mentions: int
    entities: int
    micro: float | None
    macro: float | None


class Accuracies(Struct, frozen=True):
    """Split by the gold label."""

    all: Accuracy
    kb: Accuracy
    nil: Accuracy


def accuracies(pairs: Sequence[Pair]) -> Accuracies:
    return Accuracies(
        _accuracy(pairs),
        _accuracy([pair for pair in pairs if pair.gold.entity is not None]),
        _accuracy([pair for pair in pairs if pair.gold.entity is None]),
    )


def accuracies_by_type(pairs: Sequence[Pair]) -> dict[str, Accuracies]:
    typed = defaultdict(list)
    for pair in pairs:
        if pair.gold.type:
            typed[pair.gold.type].append(pair)
    return {name: accuracies(typed[name]) for name in sorted(typed)}


def _accuracy(pairs: Sequence[Pair]) -> Accuracy:
    if not pairs:
        return Accuracy(0, 0, None, None)
    by_entity: dict[Hashable, list[bool]] = defaultdict(list)
    for pair in pairs:
        by_entity[pair.gold.group].append(pair.is_right)
    micro = fmean(pair.is_right for pair in pairs)
    return Accuracy(len(pairs), len(by_entity), micro, fmean(map(fmean, by_entity.values())))
