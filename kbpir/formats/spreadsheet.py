"""Results as CSV: a row per mention."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from kbpir.formats.outputs import Layout
from kbpir.results import Link, LinkedDocument

COLUMNS = (
    "document",
    "start",
    "end",
    "name",
    "entity",
    "title",
    "score",
    "cluster",
    "context",
    "url",
    "wikidata",
    "query",
)

_CONTEXT_CHARACTERS = 60
# Where lists are separated by semicolons, Excel starts a cell after each one, quotes or no quotes.
_FORMULA_START = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=[ "]*[=+\-@＝＋－＠])|^(?=[\t\r\n])')
_MAY_START_FORMULA = re.compile(r"[=+\-@＝＋－＠\t\r\n]")


def render(documents: Iterable[LinkedDocument], layout: Layout) -> Iterator[str]:
    if not layout.is_continued:
        fields = [f"kb_{field}" if field in COLUMNS else field for field in layout.fields]
        yield _lines([[*COLUMNS, *map(_inert, fields), *["candidates"] * layout.has_candidates]])
    for document in documents:
        yield _lines(_row(document, link, layout) for link in document.mentions)


def _lines(rows: Iterable[Sequence[object]]) -> str:
    lines = io.StringIO()
    csv.writer(lines).writerows(rows)
    return lines.getvalue()


def _row(document: LinkedDocument, link: Link, layout: Layout) -> list[object]:
    texts = [link.cluster, _context(document.text, link), link.url, link.wikidata, link.query]
    texts += [(link.fields or {}).get(field) for field in layout.fields]
    if layout.has_candidates:
        texts.append(" | ".join(f"{each.entity or 'NIL'} {each.score:.2f}" for each in link.candidates or ()))
    return [
        _inert(str(document.id)),
        link.start,
        link.end,
        *map(_inert, (link.name, link.entity, link.title)),
        f"{link.score:.4f}",
        *map(_inert, texts),
    ]


def _context(text: str, link: Link) -> str:
    """Whole words around the name, on one line."""
    if link.start is None or link.end is None:
        return ""
    start, end = max(link.start - _CONTEXT_CHARACTERS, 0), link.end + _CONTEXT_CHARACTERS
    if start and (space := text.find(" ", start, link.start)) >= 0:
        start = space
    if end < len(text) and (space := text.rfind(" ", link.end, end)) >= 0:
        end = space
    return " ".join(text[start:end].split())


def _inert(cell: str | None) -> str | None:
    """An apostrophe keeps a spreadsheet from running the cell as a formula."""
    return _FORMULA_START.sub("'", cell) if cell and _MAY_START_FORMULA.search(cell) else cell
