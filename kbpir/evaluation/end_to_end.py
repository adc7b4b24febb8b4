"""Precision, recall and F1 of the links that a run makes. NILs are no links, on either side."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple, Self

from msgspec import Struct

from kbpir.evaluation.alignment import Alignment
from kbpir.evaluation.annotations import Annotation


class F1(Struct, frozen=True):
    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, precise: float, answers: int, recalled: float, labels: int) -> Self:
        """A share of nothing is 0."""
        precision, recall = precise / (answers or 1), recalled / (labels or 1)
        return cls(precision, recall, 2 * precision * recall / (precision + recall or 1))


class LinkCounts(NamedTuple):
    """Each by document."""

    gold: Counter[str]
    run: Counter[str]
    exact: Counter[str]
    """The same entity at the same span."""
    overlapping: Counter[str]
    """The same entity at spans that share a character. A mention is matched once at most."""

    def f1(self, matches: Counter[str]) -> F1:
        return F1.of(matches.total(), self.run.total(), matches.total(), self.gold.total())


def count_links(alignment: Alignment) -> LinkCounts:
    counts = LinkCounts(Counter(), Counter(), Counter(), Counter())
    missed, unmatched = [], [answer for answer in alignment.spurious if answer.entity is not None]
    counts.run.update(answer.document for answer in unmatched)
    for pair in alignment.pairs:
        gold, answer = pair
        if answer is not None and answer.entity is not None:
            counts.run[gold.document] += 1
            if not pair.is_right:
                unmatched.append(answer)
        if gold.entity is not None:
            counts.gold[gold.document] += 1
            if pair.is_right:
                counts.exact[gold.document] += 1
            else:
                missed.append(gold)
    counts.overlapping.update(counts.exact)
    offered = _spans(unmatched)
    for (document, entity), spans in _spans(missed).items():
        counts.overlapping[document] += _overlaps(spans, offered[document, entity])
    return counts


def detection(alignment: Alignment) -> F1:
    """Of the spans alone, NILs included."""
    found = sum(pair.answer is not None for pair in alignment.pairs)
    return F1.of(found, found + len(alignment.spurious), found, len(alignment.pairs))


def _spans(mentions: Iterable[Annotation]) -> dict[tuple[str, str | None], list[range]]:
    """By document and entity."""
    spans = defaultdict(list)
    for mention in mentions:
        if mention.start is not None and mention.end is not None:
            spans[mention.document, mention.entity].append(range(mention.start, mention.end))
    return spans


def _overlaps(wanted: list[range], offered: list[range]) -> int:
    """Giving each span, by their ends, the partner that ends first makes the most matches."""
    free = sorted(offered, key=lambda span: span.stop)
    for span in sorted(wanted, key=lambda span: span.stop):
        for place, other in enumerate(free):
            if other.start < span.stop and span.start < other.stop:
                del free[place]
                break
    return len(offered) - len(free)
