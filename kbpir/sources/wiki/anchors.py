"""Counts of links from the web into Wikipedia, the dictionary paper's W: anchor, article and count."""

from collections.abc import Iterator
from pathlib import Path

from kbpir.errors import InputError
from kbpir.files.streams import open_text

_MAX_COUNT_DIGITS = 15


def read_anchor_counts(path: Path) -> Iterator[tuple[str, str, int]]:
    """Each row's anchor text, title or URL as written, and count. The first row may be a header."""
    may_be_header = True
    with open_text(path) as file:
        for number, line in enumerate(file.lines(), 1):
            file.check(line, number)
            if not line.strip():
                continue
            cells = [cell.strip() for cell in line.split("\t")]
            if len(cells) < 3 or any(cells[3:]) or not cells[1]:
                raise InputError(f"{path}, line {number}: expected anchor, article and count, between tabs")
            anchor, article, count = cells[:3]
            if count.isdecimal() and len(count) <= _MAX_COUNT_DIGITS:
                if anchor and int(count):
                    yield anchor, article, int(count)
            elif not (may_be_header and count[:1].isalpha()):
                raise InputError(f"{path}, line {number}: {count[:40]!r} is not a count of links")
            may_be_header = False
