"""Results as CSV: a row per mention."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from kbpir.files.rows import as_text, column_key
from kbpir.formats.outputs import Layout
from kbpir.results import Link, LinkedDocument

_COLUMNS = (
    "document", "start", "end", "name", "entity", "title", "score", "cluster", "context", "url", "wikidata",
    "query",
)  # fmt: skip

_CONTEXT_CHARACTERS = 60
# Where lists are separated by semicolons, Excel starts a cell after each one, quotes or no quotes.
_FORMULA_START = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=[ "]*[=+\-@＝＋－＠])|^(?=[\t\r\n])')
_MAY_START_FORMULA = re.compile(r"[=+\-@＝＋－＠\t\r\n]")


def render(documents: Iterable[LinkedDocument], layout: Layout) -> Iterator[str]:
    if not layout.is_continued:
        yield _lines([list(map(_inert, _header(layout)))])
    for document in documents:
        kept = _kept_cells(document, layout.kept)
        yield _lines(_row(document, link, layout) + kept for link in document.mentions)


def _header(layout: Layout) -> list[str]:
    header = [*_COLUMNS, *(f"kb_{field}" if field in _COLUMNS else field for field in layout.fields)]
    header += ["candidates"] * layout.has_candidates
    return header + [f"input_{field}" if field in header else field for field in layout.kept]


def _kept_cells(document: LinkedDocument, fields: Sequence[str]) -> list[object]:
    values = {column_key(name): value for name, value in (document.extra or {}).items()} if fields else {}
    return [_inert(as_text(values.get(column_key(field)))) for field in fields]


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
