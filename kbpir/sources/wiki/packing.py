"""Files that may be compressed."""

import bz2
import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
from typing import Literal

from kbpir.errors import InputError

Packing = Literal["plain", "bzip2", "gzip"]


def packing_of(path: Path) -> Packing:
    """By content, since browsers unpack downloads without renaming them."""
    with path.open("rb") as file:
        magic = file.read(3)
    return "bzip2" if magic == b"BZh" else "gzip" if magic.startswith(b"\x1f\x8b") else "plain"


@contextmanager
def open_unpacked(path: Path) -> Iterator[BufferedIOBase]:
    packing = packing_of(path)
    with reporting_damage(path), path.open("rb") as file:
        if packing == "plain":
            yield file
        else:
            yield bz2.BZ2File(file) if packing == "bzip2" else gzip.GzipFile(fileobj=file)


@contextmanager
def reporting_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error) as error:
        # With an error number, it is the system that failed and not the decompressor.
        if getattr(error, "errno", None):
            raise
        raise InputError(f"{path}: the file is truncated or corrupt ({error}); download it again") from None
