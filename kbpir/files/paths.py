"""Which files a list of paths stands for, and what their names say of them."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from kbpir.errors import InputError

STDIN = Path("-")
COMPRESSED = (".gz", ".bz2")
DELIMITED = (".csv", ".tsv", ".tab")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
JSON_LINES = (".jsonl", ".ndjson")
JSON = (*JSON_LINES, ".json")

PathLike = str | os.PathLike[str]

_CLUTTER = re.compile(r"\.|~\$|(thumbs\.db|desktop\.ini|__macosx)$", re.IGNORECASE)
_PAGE_RANGE = re.compile(r"-p\d+p\d+$")


def label(path: Path) -> str:
    """How a message or a document id names a file."""
    return "stdin" if path == STDIN else os.fsencode(path).decode(errors="backslashreplace")


def unpacked(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED else path


def content_suffix(path: Path) -> str:
    """Gives .csv for kb.CSV.gz, and .xml for a dump's part such as enwiki.xml-p1p41242.bz2."""
    return _PAGE_RANGE.sub("", unpacked(path).suffix.lower())


def existing(path: PathLike) -> Path:
    found = Path(path).expanduser()
    if found != STDIN and not found.exists():
        raise InputError(f"{label(found)}: no such file or folder")
    return found


def walk(folder: PathLike, _above: tuple[str, ...] = ()) -> Iterator[os.DirEntry[str]]:
    """The files at any depth, by name, without hidden files and those that Excel and Windows leave."""
    real = os.path.realpath(folder)
    if real in _above:
        return
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    for entry in entries:
        if _CLUTTER.match(entry.name):
            continue
        if entry.is_dir():
            yield from walk(entry, (*_above, real))
        else:
            yield entry


def file_names(paths: Iterable[PathLike]) -> Iterator[str]:
    """Each path, or the files in it. Strings, since a corpus may hold millions."""
    for path in map(existing, paths):
        if path != STDIN and path.is_dir():
            yield from (entry.path for entry in walk(path))
        else:
            yield str(path)
