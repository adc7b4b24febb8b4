"""Cuts a very long document into sections, so that memory does not grow with its length."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import TypeVar

from msgspec.structs import replace

from kbpir.documents import Document, Mention
from kbpir.results import Link, LinkedDocument

SECTION_CHARACTERS = 200_000

Placed = TypeVar("Placed", Mention, Link)


def link_in_sections(
    document: Document, link: Callable[[Sequence[Document]], list[LinkedDocument]]
) -> LinkedDocument:
    """Each section is the context of its own names. A name without offsets goes with the first."""
    text, starts = document.text, _section_starts(document.text)
    given: list[list[tuple[int, Mention]]] = [[] for _ in starts]
    for number, mention in enumerate(document.mentions or ()):
        given[bisect_right(starts, mention.start or 0) - 1].append((number, mention))
    links: list[tuple[int, Link]] = []
    for start, end, own in zip(starts, [*starts[1:], len(text)], given, strict=True):
        # A given mention may reach into the next section.
        end = max([end, *(mention.end or 0 for _, mention in own)])
        mentions = None if document.mentions is None else tuple(_moved(mention, -start) for _, mention in own)
        (linked,) = link([Document(document.id, text[start:end], mentions)])
        numbers = [0] * len(linked.mentions) if mentions is None else [number for number, _ in own]
        links += zip(numbers, (_moved(one, start) for one in linked), strict=True)
    links.sort(key=lambda numbered: numbered[0])
    return LinkedDocument(document.id, text, tuple(one for _, one in links), document.extra)


def _section_starts(text: str) -> list[int]:
    """At the end of a paragraph if there is one in reach, or else of a line, a sentence or a word."""
    starts = [0]
    while (limit := starts[-1] + SECTION_CHARACTERS) < len(text):
        found = (text.rfind(gap, limit - SECTION_CHARACTERS // 2, limit) for gap in ("\n\n", "\n", ". ", " "))
        starts.append(next((place + 1 for place in found if place >= 0), limit))
    return starts


def _moved(span: Placed, shift: int) -> Placed:
    if span.start is None or span.end is None:
        return span
    return replace(span, start=span.start + shift, end=span.end + shift)
