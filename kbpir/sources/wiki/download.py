"""A wiki's dump downloaded into a folder that can be indexed as it is."""

import hashlib
import logging
import re
import shutil
from datetime import date
from pathlib import Path

from filelock import FileLock, Timeout

from kbpir.errors import InputError, ServerError
from kbpir.progress import progress_bar
from kbpir.sources.wiki.releases import find_articles, find_page_props
from kbpir.sources.wiki.transfer import Mirror, RemoteFile, open_mirror

log = logging.getLogger("kbpir")

_PART = ".part"
_WIKI_NAME = re.compile(r"[a-z][a-z0-9_]*")
_DUMP_NAME = re.compile(r"\w+-20\d\d-?\d\d-?\d\d-.*\.(?:bz2|gz)(?:\.part)?")


def download_wiki(wiki: str, mirror_url: str, folder: Path | None = None, day: date | None = None) -> Path:
    """Fetch the articles and page_props, or what is lacking of them. Returns the folder."""
    wiki = _database_name(wiki)
    with open_mirror(mirror_url) as mirror:
        release = find_articles(mirror, wiki, day)
        page_props = find_page_props(mirror, wiki, release.day)
        if not page_props:
            log.warning("%s has no page_props of %s: results will lack Wikidata ids", mirror.url, wiki)
        folder = folder or Path(f"{wiki}-{release.day}")
        folder.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(folder / ".download.lock", timeout=0):
                _fill(folder, release.files + page_props, mirror)
        except Timeout:
            raise InputError(f"{folder}: another download is writing to this folder") from None
    return folder


def _database_name(wiki: str) -> str:
    """A language code stands for its Wikipedia: "zh-yue" for "zh_yuewiki"."""
    name = wiki.lower().removesuffix(".wikipedia.org").replace("-", "_")
    if not _WIKI_NAME.fullmatch(name):
        raise InputError(f"{wiki!r} is not the name of a wiki; names look like enwiki, dewiki or simplewiki")
    return name if "wik" in name else f"{name}wiki"


def _fill(folder: Path, files: list[RemoteFile], mirror: Mirror) -> None:
    _refuse_other_dumps(folder, files)
    lacking = {
        file: folder / (file.name + _PART) for file in files if not _is_intact(folder / file.name, file)
    }
    held = {file: part.stat().st_size if part.exists() else 0 for file, part in lacking.items()}
    needed = sum(max(file.size - size, 0) for file, size in held.items())
    if needed > (free := shutil.disk_usage(folder).free):
        raise InputError(
            f"{folder}: the download needs {needed / 1e6:,.0f} MB; {free / 1e6:,.0f} MB are free"
        )
    # Each file has its partial file from the start, so that no unfinished set looks complete.
    for part in lacking.values():
        part.touch()
    for file, part in lacking.items():
        _fetch(mirror, file, part)
        part.replace(folder / file.name)
    for file in files:
        (folder / (file.name + _PART)).unlink(missing_ok=True)


def _refuse_other_dumps(folder: Path, files: list[RemoteFile]) -> None:
    """Indexing the folder would mix them."""
    names = {file.name for file in files}
    for path in sorted(folder.iterdir()):
        if _DUMP_NAME.fullmatch(path.name) and path.name.removesuffix(_PART) not in names:
            raise InputError(
                f"{path} belongs to another dump; use another folder, or --date to go on with that dump"
            )


def _fetch(mirror: Mirror, file: RemoteFile, part: Path) -> None:
    log.info("Fetching %s (%s MB)", file.name, f"{file.size / 1e6:,.1f}")
    resumed_at = part.stat().st_size
    with progress_bar("Downloading", file.size - resumed_at) as bar:
        mirror.complete(file, part, lambda held: bar.update(held - resumed_at - bar.n))
    if not _is_intact(part, file):
        part.write_bytes(b"")
        raise ServerError(
            f"{mirror.url}/{file.path}: the download doesn't match its checksum and was discarded; "
            "run the command again, or try another --mirror"
        )


def _is_intact(path: Path, file: RemoteFile) -> bool:
    if not path.exists() or path.stat().st_size != file.size:
        return False
    with path.open("rb") as content:
        return hashlib.file_digest(content, file.algorithm).hexdigest() == file.checksum
