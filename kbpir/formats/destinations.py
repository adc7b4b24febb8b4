"""Where results go."""

import io
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, Self

from kbpir.documents import Document
from kbpir.errors import InputError
from kbpir.files.paths import STDIN
from kbpir.results import LinkedDocument


class _NamedOutput(io.FileIO):
    """Its errors name it, which a full disk's or a closed pipe's otherwise don't."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            error.filename = self.name
            raise


def open_output(file: Path | int, name: str) -> BinaryIO:
    """To append to."""
    raw = _NamedOutput(file, "w" if isinstance(file, int) else "a", closefd=not isinstance(file, int))
    raw.name = name
    return io.BufferedWriter(raw)


class Destination:
    """Standard output, a pipe or a device. A `ResultFile` also keeps track of how far it has come."""

    documents_done = 0

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream

    def remaining(self, documents: Iterator[Document]) -> Iterator[Document]:
        """The documents that have no results yet."""
        return documents

    def checkpointed(self, documents: Iterable[LinkedDocument]) -> Iterable[LinkedDocument]:
        """Whoever takes these must `write` one's results before asking for the next."""
        return documents

    def mark_as_unicode(self) -> None:
        """Excel reads a CSV file as UTF-8 only if it has a byte-order mark. A pipe's reader wants none."""

    def write(self, text: str) -> None:
        self._stream.write(text.encode())

    def flush(self) -> None:
        self._stream.flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool | None:
        """A reader that has seen enough, such as `head`, is no failure."""
        with suppress(BrokenPipeError):
            self._stream.close()
        return isinstance(error, BrokenPipeError) and error.filename == self._stream.name


def is_file(output: Path | None) -> bool:
    """Whether results can be put in place by renaming."""
    if output is None or output.absolute().parent in (Path("/dev"), Path("/dev/fd")):
        return False
    return output.is_file() or not output.exists()


def open_stream(output: Path | None) -> Destination:
    if output is None:
        return Destination(open_output(sys.stdout.fileno(), "stdout"))
    return Destination(open_output(output, str(output)))


def check_output(output: Path | None, inputs: Iterable[str], index: str) -> None:
    """Refuse to write over anything that the run reads, by whatever name."""
    if output is not None and Path(index).resolve() in output.resolve().parents:
        raise InputError(f"{output}: it lies inside the index; choose another -o")
    if output is not None and not output.is_file():
        return
    written = output.stat() if output else os.fstat(sys.stdout.fileno())
    if not stat.S_ISREG(written.st_mode):
        return
    for name in inputs:
        with suppress(OSError):
            if os.path.samestat(written, os.fstat(0) if name == str(STDIN) else Path(name).stat()):
                raise InputError(f"{output or name}: it is also an input; write the results somewhere else")
