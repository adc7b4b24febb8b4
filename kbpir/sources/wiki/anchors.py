"""Counts of links from the web into Wikipedia, the dictionary paper's W: anchor, article and count."""

import io
from collections.abc import Iterator
from pathlib import Path

from kbpir.errors import InputError
from kbpir.sources.wiki.packing import open_unpacked

_MAX_COUNT_DIGITS = 15


def read_anchor_counts(path: Path) -> Iterator[tuple[str, str, int]]:
    """Each row's anchor text, title or URL as written, and count. The first row may be a header."""
    may_be_header = True
    with open_unpacked(path) as file:
        try:
            for number, line in enumerate(io.TextIOWrapper(file, "utf-8-sig"), 1):  # type: ignore[type-var]
                if not line.strip():
                    continue
                cells = [cell.strip() for cell in line.split("\t")]
                if len(cells) < 3 or any(cells[3:]) or not cells[1]:
                    raise InputError(
                        f"{path}, line {number}: expected anchor, article and count, between tabs"
                    )
                anchor, article, count = cells[:3]
                if count.isdecimal() and len(count) <= _MAX_COUNT_DIGITS:
                    if anchor and int(count):
                        yield anchor, article, int(count)
                elif not (may_be_header and count[:1].isalpha()):
                    raise InputError(f"{path}, line {number}: {count[:40]!r} is not a count of links")
                may_be_header = False
        except UnicodeDecodeError:
            raise InputError(f"{path}: the file is not UTF-8; save it as UTF-8") from None
