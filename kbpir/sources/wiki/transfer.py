"""Requests to a dump server: retried, and resumed where they broke off."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple, TypeVar

import httpx

from kbpir.errors import InputError, ServerError

Result = TypeVar("Result")

log = logging.getLogger("kbpir")

RETRY_SECONDS = (1, 2, 4, 8, 16)
_LONGEST_WAIT_SECONDS = 120
_TIMEOUT_SECONDS = 60


class RemoteFile(NamedTuple):
    path: str
    """Below the server's root."""
    size: int
    algorithm: str
    checksum: str

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


class _PassingError(Exception):
    """Worth another try, after at least `wait` seconds."""

    def __init__(self, cause: str, wait: int = 0) -> None:
        super().__init__(cause)
        self.wait = wait


@contextmanager
def open_mirror(url: str) -> Iterator["Mirror"]:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host:
        raise InputError("--mirror must be an address that starts with https:// or http://")
    # Wikimedia refuses clients that don't say what they are.
    agent = f"kbpir/{version('kbpir')} (entity linker; fetches dumps to index) httpx/{httpx.__version__}"
    headers = {"User-Agent": agent, "Accept-Encoding": "identity"}
    with httpx.Client(
        base_url=parsed, headers=headers, timeout=_TIMEOUT_SECONDS, follow_redirects=True
    ) as client:
        yield Mirror(client, str(parsed.copy_with(userinfo=b"")).rstrip("/"))


class Mirror:
    def __init__(self, client: httpx.Client, url: str) -> None:
        self._client = client
        self.url = url
        """For messages: it holds no password."""

    def read_text(self, path: str) -> str | None:
        """None if there is no such file."""

        def read(response: httpx.Response) -> str | None:
            return None if response.status_code == 404 else response.read().decode(errors="replace")

        return self._get(path, read, lambda: None, may_be_absent=True)

    def size_of(self, path: str) -> int:
        def read(response: httpx.Response) -> int:
            header = "Content-Range" if response.status_code == 206 else "Content-Length"
            size = response.headers.get(header, "").rpartition("/")[2]
            if not size.isdecimal():
                raise ServerError(f"{self.url}/{path}: the server doesn't tell the file's size")
            return int(size)

        return self._get(path, read, lambda: "0-0")

    def complete(self, file: RemoteFile, part: Path, report: Callable[[int], object]) -> None:
        """Add to `part` what it lacks. `report` is told how many bytes it holds."""

        def append(response: httpx.Response) -> None:
            # A server that can't resume sends the whole file.
            with part.open("ab" if response.status_code == 206 else "wb") as out:
                for piece in response.iter_raw():
                    out.write(piece)
                    report(out.tell())
                    if out.tell() > file.size:
                        return
                if out.tell() < file.size:
                    raise _PassingError(f"it ends after {out.tell():,} of {file.size:,} bytes")

        def lacking() -> str | None:
            return f"{held}-" if (held := part.stat().st_size) else None

        if part.stat().st_size < file.size:
            self._get(file.path, append, lacking, progress=lambda: part.stat().st_size)

    def _get(
        self,
        path: str,
        read: Callable[[httpx.Response], Result],
        byte_range: Callable[[], str | None],
        *,
        may_be_absent: bool = False,
        progress: Callable[[], int] = lambda: 0,
    ) -> Result:
        failures, furthest = 0, progress()
        while True:
            headers = {"Range": f"bytes={wanted}"} if (wanted := byte_range()) else {}
            try:
                with self._client.stream("GET", path, headers=headers) as response:
                    self._check(path, response, may_be_absent)
                    return read(response)
            except (httpx.RequestError, _PassingError) as error:
                cause = f"{self.url}/{path}: {str(error) or type(error).__name__}"
                # Only tries that got no further count, so a long download outlasts many breaks.
                if progress() > furthest:
                    failures, furthest = 0, progress()
                if failures == len(RETRY_SECONDS):
                    raise ServerError(f"{cause}; run the command again to resume") from None
                wait = min(max(RETRY_SECONDS[failures], getattr(error, "wait", 0)), _LONGEST_WAIT_SECONDS)
                log.info("%s; trying again in %d s", cause, wait)
                time.sleep(wait)
                failures += 1

    def _check(self, path: str, response: httpx.Response, may_be_absent: bool) -> None:
        status = f"HTTP {response.status_code} {response.reason_phrase}"
        if response.status_code in (408, 429, 500, 502, 503, 504):
            wait = response.headers.get("Retry-After", "")
            raise _PassingError(status, int(wait) if wait.isdecimal() else 0)
        if not response.is_success and not (may_be_absent and response.status_code == 404):
            raise ServerError(f"{self.url}/{path}: {status}")
