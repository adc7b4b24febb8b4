"""Results as aligned text, for a person at a terminal."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from kbpir.formats.outputs import Layout
from kbpir.results import Link, LinkedDocument

# Control characters steer a terminal, and direction marks reorder the rest of a line.
_STEERING = re.compile("[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_WIDEST_ALIGNED = 40


def render(documents: Iterable[LinkedDocument], layout: Layout) -> Iterator[str]:
    gap = "\n" if layout.is_continued else ""
    for document in documents:
        rows = [row for link in document.mentions for row in _rows(link, layout)]
        body = (
            aligned([("span", "name", "entity", "title", "score", *layout.fields), *rows])
            if rows
            else ["no names"]
        )
        yield f"{gap}{printable(str(document.id))}\n" + "".join(f"  {line}\n" for line in body)
        gap = "\n"


def printable(text: str) -> str:
    """On one line, and unable to steer a terminal."""
    return _STEERING.sub("\ufffd", " ".join(text.split()))


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Rows of equal length as lines. A column that is empty below its heading is left out."""
    columns = [list(map(printable, column)) for column in zip(*rows, strict=True) if any(column[1:])]
    return ["  ".join(cells).rstrip() for cells in zip(*map(_padded, columns), strict=True)]


def _rows(link: Link, layout: Layout) -> Iterator[tuple[str, ...]]:
    span = "-" if link.start is None else f"{link.start}-{link.end}"
    fields = [(link.fields or {}).get(field, "") for field in layout.fields]
    place = f"{link.query} {span}" if link.query else span
    yield place, link.name, *_answer(link.entity, link.title, link.score), *fields
    for rank, candidate in enumerate(link.candidates or (), 1):
        yield (
            "",
            f"candidate {rank}",
            *_answer(candidate.entity, candidate.title, candidate.score),
            *[""] * len(fields),
        )


def _answer(entity: str | None, title: str | None, score: float) -> tuple[str, str, str]:
    return "NIL" if entity is None else entity, "" if title in (None, entity) else str(title), f"{score:.2f}"


def _padded(column: list[str]) -> list[str]:
    widths = list(map(_width, column))
    widest = min(max(widths), _WIDEST_ALIGNED)
    return [cell + " " * (widest - width) for cell, width in zip(column, widths, strict=True)]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    shown = (character for character in text if unicodedata.category(character) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in shown)
