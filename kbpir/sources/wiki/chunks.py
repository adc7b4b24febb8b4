"""A dump file cut into chunks, and the XML of the pages that start in each."""

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from msgspec import Struct

from kbpir.errors import InputError
from kbpir.files.streams import open_bytes
from kbpir.sources.wiki import bzip2

MAX_PAGE_BYTES = 32 << 20
PAGE_START, PAGE_END = b"<page>", b"</page>"

_CHUNK_BYTES = 6 << 20
_BZIP2_RATIO = 4
_READ_BYTES = 1 << 20
_TAIL_BYTES = 4096
_DUMP_END = re.compile(rb"</mediawiki>\s*(?:<!--.*-->\s*)?\Z", re.DOTALL)


class Chunk(Struct, frozen=True):
    """The pages that start in `size` bytes of a file."""

    path: Path
    start: int
    size: int
    xml: tuple[bytes, ...] | None = None
    """The pages themselves, for gzip, which can't be read from the middle."""


def split_dump(path: Path) -> Iterator[Chunk]:
    size, suffix = path.stat().st_size, path.suffix.lower()
    if suffix == ".gz":
        yield from _split_gzip(path, size)
        return
    # Checked first, so that a truncated dump fails at once and not after hours.
    with _open_raw(path) as file:
        _check_end(path, _bzip2_tail(file, size) if suffix == ".bz2" else _plain_tail(file, size))
    step = _CHUNK_BYTES // _BZIP2_RATIO if suffix == ".bz2" else _CHUNK_BYTES
    for start in range(0, size, step):
        yield Chunk(path, start, min(step, size - start))


def read_xml(chunk: Chunk) -> Iterator[bytes]:
    """Runs of whole `<page>` elements. One over MAX_PAGE_BYTES comes cut short."""
    if chunk.xml is not None:
        yield from chunk.xml
        return
    read = _read_bzip2 if chunk.path.suffix.lower() == ".bz2" else _read_plain
    with _open_raw(chunk.path) as file:
        yield from _cut_at_pages(*read(file, chunk.start, chunk.start + chunk.size))


@contextmanager
def _open_raw(path: Path) -> Iterator[BinaryIO]:
    with path.open("rb") as file:
        try:
            yield file
        except bzip2.DamageError:
            raise InputError(f"{path}: the dump is truncated or corrupt; download it again") from None


def _plain_tail(file: BinaryIO, size: int) -> bytes:
    file.seek(max(size - _TAIL_BYTES, 0))
    return file.read()


def _bzip2_tail(file: BinaryIO, size: int) -> bytes:
    last = deque(bzip2.read_blocks(file, max(size - 2 * bzip2.MAX_BLOCK_BYTES, 0)), maxlen=2)
    return b"".join(block.inflate() for block in last)[-_TAIL_BYTES:]


def _check_end(path: Path, tail: bytes) -> None:
    if not _DUMP_END.search(tail):
        raise InputError(f"{path}: the dump is truncated (it doesn't end in </mediawiki>); download it again")


def _split_gzip(path: Path, size: int) -> Iterator[Chunk]:
    start = 0
    runs: list[bytes] = []
    with open_bytes(path) as file:
        for run in _cut_at_pages(_read_to_the_end(path, file), ()):
            if sum(map(len, runs)) >= _CHUNK_BYTES:
                reached = os.lseek(file.fileno(), 0, os.SEEK_CUR)
                yield Chunk(path, start, reached - start, tuple(runs))
                start, runs = reached, []
            runs.append(run)
    yield Chunk(path, start, size - start, tuple(runs))


def _read_to_the_end(path: Path, file: BinaryIO) -> Iterator[bytes]:
    tail = b""
    while piece := file.read(_READ_BYTES):
        tail = (tail + piece[-_TAIL_BYTES:])[-_TAIL_BYTES:]
        yield piece
    _check_end(path, tail)


def _read_plain(file: BinaryIO, start: int, stop: int) -> tuple[Iterable[bytes], Iterable[bytes]]:
    file.seek(start)
    own = (file.read(min(_READ_BYTES, stop - at)) for at in range(start, stop, _READ_BYTES))
    return own, iter(partial(file.read, _READ_BYTES), b"")


def _read_bzip2(file: BinaryIO, start: int, stop: int) -> tuple[Iterable[bytes], Iterable[bytes]]:
    blocks = bzip2.read_blocks(file, start)
    beyond: list[bzip2.Block] = []

    def own() -> Iterator[bytes]:
        for block in blocks:
            if block.offset >= stop:
                beyond.append(block)
                return
            yield block.inflate()

    return own(), (block.inflate() for rest in (beyond, blocks) for block in rest)


def _cut_at_pages(own: Iterable[bytes], beyond: Iterable[bytes]) -> Iterator[bytes]:
    """The pages that start in `own`. Of `beyond`, only what finishes the last of them is read."""
    overlap = len(PAGE_START) - 1
    pending = b""
    for piece in own:
        pending += piece
        start = pending.find(PAGE_START)
        if start >= 0 and (end := pending.rfind(PAGE_END, start)) >= 0:
            yield pending[start : end + len(PAGE_END)]
            pending = pending[end + len(PAGE_END) :]
        elif start < 0:
            pending = pending[-overlap:]
        elif len(pending) - start > MAX_PAGE_BYTES:
            yield pending[start:]
            pending = pending[-overlap:]
        else:
            pending = pending[start:]
    owned = len(pending)
    if PAGE_START in pending or b"<" in pending[-overlap:]:
        for piece in beyond:
            pending += piece
            if PAGE_END in pending or len(pending) > MAX_PAGE_BYTES + owned:
                break
    if (start := pending.find(PAGE_START, 0, owned + overlap)) >= 0:
        following = pending.find(PAGE_START, owned)
        yield pending[start : following if following >= 0 else None]
