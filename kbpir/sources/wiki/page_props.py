"""The `page_props` table as Wikimedia dumps it: Wikidata ids, and which pages are disambiguation pages."""

import re
from collections.abc import Iterator
from pathlib import Path

from kbpir.errors import InputError
from kbpir.files.streams import open_bytes

# Within a value every quote has a backslash before it, so no value can pass for a row.
_ROW = re.compile(rb"\((\d+),'(?:wikibase_item','(Q\d+)'|disambiguation',)")


def read_page_props(path: Path) -> Iterator[tuple[int, str, bool]]:
    """A page's id, its Wikidata id or "", and whether it disambiguates. A page may come twice."""
    is_page_props = is_dumped = is_finished = False
    with open_bytes(path) as file:
        for line in file:
            if line.startswith(b"--"):
                is_dumped = is_dumped or b" dump " in line
                is_finished = line.startswith(b"-- Dump completed") or (is_finished and len(line) < 5)
            elif line.strip():
                is_page_props = is_page_props or b"page_props" in line
                is_finished = not is_dumped and line.rstrip().endswith(b";")
                for page_id, item in _ROW.findall(line):
                    yield int(page_id), item.decode(), not item
    if not is_page_props:
        raise InputError(f"{path}: not an SQL dump of the page_props table")
    if not is_finished:
        raise InputError(f"{path}: the page_props dump is truncated; download it again")
