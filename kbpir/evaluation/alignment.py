"""Which of a run's mentions answers which gold mention."""

from collections import defaultdict, deque
from collections.abc import Hashable
from itertools import islice
from typing import NamedTuple

from kbpir.evaluation.annotations import Annotation, Annotations


class Pair(NamedTuple):
    gold: Annotation
    answer: Annotation | None

    @property
    def is_right(self) -> bool:
        """A missing answer is wrong, even for a NIL."""
        return self.answer is not None and self.answer.entity == self.gold.entity


class Alignment(NamedTuple):
    pairs: list[Pair]
    """One for each gold mention."""
    spurious: list[Annotation]
    """The run's other mentions in the gold documents."""
    documents: list[str]
    ignored: list[Annotation]
    """The run's mentions in documents, or for queries, that the gold labels don't cover."""


def align(gold: Annotations, run: Annotations) -> Alignment:
    """One to one: by query id, or else by document and span or, for a gold mention without one, by name."""
    waiting: dict[Hashable, deque[int]] = defaultdict(deque)
    for position, answer in enumerate(run.mentions):
        for key in _keys(answer):
            waiting[key].append(position)
    has_queries = any(answer.query for answer in run.mentions)
    taken: set[int] = set()
    pairs = []
    for label in gold.mentions:
        # A run that names no queries can still be scored by its spans.
        queue = waiting.get(_keys(label)[0 if has_queries or not label.query else 1], deque())
        while queue and queue[0] in taken:
            queue.popleft()
        pairs.append(Pair(label, run.mentions[queue[0]] if queue else None))
        taken.update(islice(queue, 1))
    spurious: list[Annotation] = []
    ignored: list[Annotation] = []
    for position, answer in enumerate(run.mentions):
        if position not in taken:
            (spurious if answer.document in gold.texts and not answer.query else ignored).append(answer)
    return Alignment(pairs, spurious, list(gold.texts), ignored)


def _keys(mention: Annotation) -> list[Hashable]:
    """The surest first."""
    keys: list[Hashable] = [mention.query] if mention.query else []
    if mention.start is not None:
        keys.append((mention.document, mention.start, mention.end))
    return [*keys, (mention.document, " ".join(mention.name.split()))]
