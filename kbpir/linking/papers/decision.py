"""From scored candidates to an answer: the best one wins, and is NIL if it is not in the KB."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import numpy as np
from msgspec.structs import replace

from kbpir.engines.protocol import Engine
from kbpir.engines.schema import Kind, Label
from kbpir.linking.batch import NIL, Answer, Scored
from kbpir.options import LinkOptions
from kbpir.ragged import Array

Value = TypeVar("Value")

_HAS_TEXT = (Kind.TARGET, Kind.OUTSIDE)


def fetch(call: Callable[[Array], Iterable[Value]], entities: Iterable[int]) -> dict[int, Value]:
    """One engine call for the distinct entities, by entity."""
    numbers = sorted(set(entities) - {NIL})
    return dict(zip(numbers, call(np.array(numbers, np.int64)), strict=True)) if numbers else {}


def kinds_of(engine: Engine, entities: Iterable[int]) -> dict[int, int]:
    return fetch(lambda numbers: engine.entities(numbers)["kind"].tolist(), entities)


def articles_among(engine: Engine, entities: Iterable[int]) -> set[int]:
    """Those that are articles or KB entries, and not disambiguation pages or absent."""
    return {entity for entity, kind in kinds_of(engine, entities).items() if kind in _HAS_TEXT}


def tie_breaker(label: Label) -> str:
    """The dictionary paper orders equals by URL, where "Williams,_Jr." comes before "Williams_III"."""
    return (label.article or label.title).replace(" ", "_")


def decide(engine: Engine, options: LinkOptions, candidates: Sequence[Sequence[Scored]]) -> list[Answer]:
    """Scores, which are not negative, become shares of their sum. NIL has the shares outside the KB."""
    listed = options.explain or options.top > 0
    contenders = candidates if listed else [_leaders(scored) for scored in candidates]
    labels = fetch(engine.labels, (one.entity for scored in contenders if len(scored) > 1 for one in scored))
    titles = {entity: tie_breaker(label) for entity, label in labels.items()}
    kinds = kinds_of(engine, (one.entity for scored in candidates for one in scored))
    answers = []
    for scored, contending in zip(candidates, contenders, strict=True):
        if not scored:
            answers.append(Answer(NIL, 1.0))
            continue
        ranked = sorted(contending, key=lambda one: (-one.score, titles.get(one.entity, ""), one.entity))
        # Where nothing scores, as in a KB without links, the shares are equal.
        floor = 0 if ranked[0].score else 1
        total = sum(one.score + floor for one in scored)
        agreeing = ranked[:1]
        if kinds.get(ranked[0].entity) != Kind.TARGET:
            agreeing = [one for one in scored if kinds.get(one.entity) != Kind.TARGET]
        shares = [replace(one, score=(one.score + floor) / total) for one in ranked] if listed else []
        answers.append(Answer(ranked[0].entity, sum(one.score + floor for one in agreeing) / total, shares))
    return answers


def softmax(scores: Array) -> Array:
    """Along the last axis."""
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def _leaders(scored: Sequence[Scored]) -> list[Scored]:
    best = max((one.score for one in scored), default=0.0)
    return [one for one in scored if one.score == best]
