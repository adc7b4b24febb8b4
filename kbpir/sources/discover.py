"""From the paths that the user names to the files to index, and what each is."""

import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from kbpir.errors import InputError
from kbpir.files import paths as files
from kbpir.files.xml import root_tag
from kbpir.sources.records import Source, SourceKind

log = logging.getLogger("kbpir")

_EXPECTED = "a MediaWiki dump, TAC KB XML, or a CSV, TSV, XLSX or JSON Lines file"
_XML_ROOTS: dict[str, SourceKind] = {"mediawiki": "dump", "knowledge_base": "tac-kb"}
_TABLES = (*files.DELIMITED, *files.WORKBOOKS, *files.JSON_LINES)
# In a folder these are likelier to be notes or a download's status than a knowledge base.
_TABLES_IF_NAMED = (".txt", ".json")
_UNFINISHED = (".part", ".crdownload")
_COMPANIONS = re.compile(
    r"^(readme|licen[cs]e|copying|dumpstatus)(\.|$)|(md5|sha\d+)(sums?)?(\.txt)?$|-index\d*\.txt|-rss\.xml$",
    re.IGNORECASE,
)
_NAMES_LISTED = 5


def find_sources(paths: Iterable[files.PathLike]) -> list[Source]:
    """The files among and inside `paths`, sorted, each once."""
    found: dict[Path, Source] = {}
    for path in map(files.existing, paths):
        for source in _in_folder(path) if path.is_dir() else [_named(path)]:
            found.setdefault(source.path.resolve(), source)
    if not found:
        raise InputError(f"nothing to index; name {_EXPECTED}")
    return sorted(found.values(), key=lambda source: source.path)


def _named(path: Path) -> Source:
    if not path.is_file():
        raise InputError(f"{files.label(path)}: a source must be a file or a folder, not a pipe")
    kind = "table" if files.content_suffix(path) in _TABLES_IF_NAMED else _kind(path)
    if kind is None:
        raise InputError(f"{path}: not {_EXPECTED}")
    return Source(path, kind)


def _in_folder(folder: Path) -> Iterator[Source]:
    paths = {Path(entry) for entry in files.walk(folder)}
    kinds = {
        path: _kind(path)
        for path in sorted(paths)
        # A file that was unpacked beside its archive counts once.
        if not _COMPANIONS.search(path.name)
        and (files.unpacked(path) not in paths or files.unpacked(path) == path)
    }
    if not any(kinds.values()):
        raise InputError(f"{folder}: nothing to index here; expected {_EXPECTED}")
    if others := [str(path.relative_to(folder)) for path, kind in kinds.items() if kind is None]:
        more = f" and {len(others) - _NAMES_LISTED} more" if len(others) > _NAMES_LISTED else ""
        log.warning("%s: passing over %s%s", folder, ", ".join(others[:_NAMES_LISTED]), more)
    return (Source(path, kind) for path, kind in kinds.items() if kind)


def _kind(path: Path) -> SourceKind | None:
    suffix = files.content_suffix(path)
    if suffix in _UNFINISHED:
        raise InputError(f"{path}: an unfinished download; finish it or remove it")
    if files.unpacked(path).name.lower().endswith("page_props.sql"):
        return "page-props"
    if suffix in _TABLES:
        return "table"
    if suffix == ".xml" or (not suffix and path.suffix.lower() in files.COMPRESSED):
        return _XML_ROOTS.get(root_tag(path))
    return None
