"""Requests to a dump server: retried, and resumed where they broke off."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TypeVar

import httpx

from kbpir.errors import ServerError
from kbpir.files.remote import PassingError, check_status, retried, user_agent, web_address, without_secrets

Result = TypeVar("Result")

RETRY_SECONDS = (1, 2, 4, 8, 16)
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


@contextmanager
def open_mirror(url: str) -> Iterator["Mirror"]:
    parsed = web_address(url, "--mirror")
    headers = {"User-Agent": user_agent("fetches dumps to index"), "Accept-Encoding": "identity"}
    with httpx.Client(
        base_url=parsed, headers=headers, timeout=_TIMEOUT_SECONDS, follow_redirects=True
    ) as client:
        yield Mirror(client, without_secrets(parsed).rstrip("/"))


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
                    raise PassingError(f"it ends after {out.tell():,} of {file.size:,} bytes")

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
        place = f"{self.url}/{path}"

        def attempt() -> Result:
            headers = {"Range": f"bytes={wanted}"} if (wanted := byte_range()) else {}
            with self._client.stream("GET", path, headers=headers) as response:
                if not (may_be_absent and response.status_code == 404):
                    check_status(response, place)
                return read(response)

        return retried(attempt, RETRY_SECONDS, place, "run the command again to resume", progress)
