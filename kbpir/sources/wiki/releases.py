"""Which files make up a wiki's latest complete dump, on Wikimedia's server or a mirror of it.

There are two layouts. Content exports stand in other/mediawiki_content_current/WIKI/YYYY-MM-DD/xml/bzip2/,
and are complete once SHA256SUMS is there. The older dumps stand in WIKI/YYYYMMDD/, where dumpstatus.json
tells which jobs are done; page_props is published only there.
"""

import re
from collections.abc import Callable, Iterable
from datetime import date
from typing import NamedTuple

import msgspec

from kbpir.errors import InputError, ServerError
from kbpir.sources.wiki.transfer import Mirror, RemoteFile

_EXPORTS = "other/mediawiki_content_current"
_FOLDER = re.compile(r"""href=["']?(?:[^"'\s>]*/)?(20\d\d-?[01]\d-?[0-3]\d)/?["'>]""")
# A name from the server becomes a name on disk, so it may hold no slash.
_FILE_NAME = re.compile(r"\w[\w.-]*\.(?:xml(?:-p\d+p\d+)?\.bz2|sql\.gz)", re.ASCII)
_CHECKSUM_LINE = re.compile(r"([0-9a-fA-F]{64})\s+\*?(?:\./)?(\S+)")
_DATES_TRIED = 4


class Release(NamedTuple):
    day: date
    files: list[RemoteFile]


class _File(msgspec.Struct):
    size: int = 0
    sha1: str = ""


class _Job(msgspec.Struct):
    status: str = ""
    files: dict[str, _File] = {}


class _Status(msgspec.Struct):
    jobs: dict[str, _Job]


def find_articles(mirror: Mirror, wiki: str, day: date | None) -> Release:
    """The newest, or that of `day`. Of two of one day, the older kind, which lacks talk and user pages."""
    dumps, exports = ([day], [day]) if day else (_days(mirror, wiki), _days(mirror, f"{_EXPORTS}/{wiki}"))
    found = [
        _first(dumps, lambda day: _dump_files(mirror, wiki, day, "articlesmultistreamdump", "articlesdump")),
        _first(exports, lambda day: _export_files(mirror, wiki, day)),
    ]
    if not any(found):
        when = f" dated {day}" if day else "; names look like enwiki, dewiki or simplewiki"
        raise InputError(f"{mirror.url} has no complete dump of {wiki}{when}")
    return max(filter(None, found), key=lambda release: release.day)


def find_page_props(mirror: Mirror, wiki: str, day: date) -> list[RemoteFile]:
    """Those nearest to `day`: a page keeps its id, so another month's still fit."""
    days = sorted({day, *_days(mirror, wiki)}, key=lambda other: (abs(other - day), other))
    release = _first(days, lambda day: _dump_files(mirror, wiki, day, "pagepropstable"))
    return release.files if release else []


def _first(days: Iterable[date], files_of: Callable[[date], list[RemoteFile]]) -> Release | None:
    return next((Release(day, files) for day in list(days)[:_DATES_TRIED] if (files := files_of(day))), None)


def _days(mirror: Mirror, folder: str) -> list[date]:
    names = _FOLDER.findall(mirror.read_text(f"{folder}/") or "")
    try:
        return sorted(set(map(date.fromisoformat, names)), reverse=True)
    except ValueError as error:
        raise ServerError(f"{mirror.url}/{folder}/: a folder's name is no date ({error})") from None


def _export_files(mirror: Mirror, wiki: str, day: date) -> list[RemoteFile]:
    folder = f"{_EXPORTS}/{wiki}/{day}/xml/bzip2"
    files = []
    for line in filter(None, map(str.strip, (mirror.read_text(f"{folder}/SHA256SUMS") or "").splitlines())):
        listed = _CHECKSUM_LINE.fullmatch(line)
        if listed is None:
            raise ServerError(f"{mirror.url}/{folder}/SHA256SUMS: {line[:60]!r} is not a checksum and a name")
        if listed[2].endswith(".bz2"):
            path = _path_of(mirror, folder, listed[2])
            files.append(RemoteFile(path, mirror.size_of(path), "sha256", listed[1].lower()))
    return files


def _dump_files(mirror: Mirror, wiki: str, day: date, *job_names: str) -> list[RemoteFile]:
    """The files of the first of these jobs that is done."""
    folder = f"{wiki}/{day:%Y%m%d}"
    status = mirror.read_text(f"{folder}/dumpstatus.json")
    try:
        jobs = msgspec.json.decode(status, type=_Status).jobs if status else {}
    except msgspec.DecodeError as error:
        raise ServerError(f"{mirror.url}/{folder}/dumpstatus.json: {error}") from None
    for job in (jobs.get(name, _Job()) for name in job_names):
        files = {name: file for name, file in sorted(job.files.items()) if "-index" not in name}
        if job.status == "done" and files and all(file.sha1 for file in files.values()):
            return [
                RemoteFile(_path_of(mirror, folder, name), file.size, "sha1", file.sha1)
                for name, file in files.items()
            ]
    return []


def _path_of(mirror: Mirror, folder: str, name: str) -> str:
    if not _FILE_NAME.fullmatch(name):
        raise ServerError(f"{mirror.url}/{folder}: {name[:60]!r} is not the name of a dump file")
    return f"{folder}/{name}"
