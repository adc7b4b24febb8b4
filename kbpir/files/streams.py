"""Opening a file, compressed or not, as bytes or as text."""

import bz2
import codecs
import gzip
import io
import json
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from msgspec import Struct

from kbpir.errors import InputError
from kbpir.files.paths import STDIN, label

MAX_CHARACTERS = 100_000_000
"""Of one document, line or cell."""

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open}
_UNDECODED = re.compile("[\0\udc80-\udcff]")


class Reading(Struct, frozen=True):
    """What the user has said about a file."""

    encoding: str | None = None
    sheet: str | None = None
    option_prefix: str = "--"
    """What the names of the options for those two start with, for messages."""

    def __post_init__(self) -> None:
        try:
            "".encode(codecs.lookup(self.encoding or "utf-8").name)
        except LookupError:
            raise InputError(f"unknown encoding {self.encoding!r}; try cp1252, cp1251 or shift_jis") from None


UNICODE = Reading()


@contextmanager
def open_bytes(path: Path) -> Iterator[io.BufferedReader]:
    """Whatever goes wrong while the file is read becomes an error that names it."""
    try:
        if path == STDIN:
            file = open(sys.stdin.fileno(), "rb", closefd=False)  # noqa: SIM115
        else:
            file = _OPENERS.get(path.suffix.lower(), open)(path, "rb")
        with file:
            yield file
    except (EOFError, zlib.error):
        raise InputError(f"{label(path)}: the compressed data is cut short or damaged") from None
    except OSError as error:
        raise InputError(f"{label(path)}: {error.strerror or error}") from None


class TextFile:
    """Text with its line ends as they are. Bytes that don't decode are kept for `check` to place."""

    def __init__(self, path: Path, file: io.BufferedReader, reading: Reading) -> None:
        self.name = label(path)
        self.reading = reading
        marked = json.detect_encoding(file.peek(4)[:4])
        self._encoding = marked if marked != "utf-8" else reading.encoding or "UTF-8"
        self._text = io.TextIOWrapper(file, self._encoding, "surrogateescape", newline="")

    def lines(self) -> Iterator[str]:
        while line := self._take(self._text.readline):
            yield line

    def read(self, start: str = "") -> str:
        """The whole text, checked. `start` is what has been taken from `lines`."""
        text = start + self._take(self._text.read)
        self.check(text, 1)
        return text

    def check(self, text: str, first_line: int) -> None:
        found = "\0" in text if text.isascii() else True
        if found and (undecoded := _UNDECODED.search(text)):
            line = first_line + text.count("\n", 0, undecoded.start())
            if undecoded[0] == "\0":
                raise InputError(
                    f"{self.name}, line {line}: a NUL character; the file is damaged or not text"
                )
            raise self._not_text(f"{self.name}, line {line}")

    def _take(self, read: Callable[[int], str]) -> str:
        try:
            text = read(MAX_CHARACTERS + 1)
        except UnicodeError:
            raise self._not_text(self.name) from None
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"{self.name}: a document or line of over {MAX_CHARACTERS:,} characters")
        return text

    def _not_text(self, place: str) -> InputError:
        return InputError(
            f"{place}: not {self._encoding} text; save it as UTF-8, or name its encoding, "
            f"such as {self.reading.option_prefix}encoding cp1252"
        )


@contextmanager
def open_text(path: Path, reading: Reading = UNICODE) -> Iterator[TextFile]:
    with open_bytes(path) as file:
        yield TextFile(path, file, reading)
