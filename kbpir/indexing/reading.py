"""Cuts the sources into pieces and has the workers turn each into a part, unless it already is one."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from kbpir.engines.manifest import FORMAT_VERSION
from kbpir.indexing.parts import Item, Part, PartWriter, finished_part
from kbpir.parallel import ordered_map
from kbpir.progress import progress_bar
from kbpir.sources.records import Entry, Site, Source
from kbpir.sources.wiki.dump import Chunk, read_pages, split_dump
from kbpir.sources.wiki.titles import canonical_title

_ENTRY_CHARACTERS_PER_PIECE = 2_000_000
_ENTRY_OVERHEAD = 150


class Reading(NamedTuple):
    """How sources are read into the parts in `folder`."""

    folder: Path
    site: Site
    free_text: bool
    jobs: int

    def dumps(self, dumps: Sequence[Source]) -> list[Part]:
        sizes: list[int] = []

        def pieces() -> Iterator[tuple[str, Chunk | None]]:
            for dump in dumps:
                status = dump.path.stat()
                facts = (dump.path.resolve(), status.st_size, status.st_mtime_ns, self.site, self.free_text)
                stem = sha256(repr((FORMAT_VERSION, facts)).encode()).hexdigest()[:16]
                for number, chunk in enumerate(split_dump(dump.path)):
                    sizes.append(chunk.size)
                    name = f"{stem}-{number}"
                    yield name, None if finished_part(self.folder, name) else chunk

        parts: list[Part] = []
        with progress_bar("Reading dumps", sum(dump.path.stat().st_size for dump in dumps)) as progress:
            for part in ordered_map(partial(_dump_part, self), pieces(), self.jobs):
                progress.update(sizes[len(parts)])
                parts.append(part)
        return parts

    def entries(self, entries: Iterable[Item]) -> list[Part]:
        """Always read afresh: that is quick, and only then are their columns and ids checked."""
        parts = []
        with progress_bar("Reading the KB", None, " entries") as progress:
            for part in ordered_map(partial(_entry_part, self), enumerate(_pieces(entries)), self.jobs):
                progress.update(part.slot_count)
                parts.append(part)
        return parts

    def writer(self, name: str) -> PartWriter:
        return PartWriter(self.folder, name, self.site.language, self.free_text)


def _pieces(entries: Iterable[Item]) -> Iterator[list[Item]]:
    """At least one, so that every table of a part has a file."""
    piece: list[Item] = []
    size = 0
    for entry in entries:
        if size >= _ENTRY_CHARACTERS_PER_PIECE:
            yield piece
            piece, size = [], 0
        piece.append(entry)
        size += _ENTRY_OVERHEAD + (len(entry.description) if isinstance(entry, Entry) else 0)
    yield piece


def _dump_part(reading: Reading, piece: tuple[str, Chunk | None]) -> Part:
    name, chunk = piece
    if chunk is not None:
        return reading.writer(name).write(read_pages(chunk, reading.site))
    part = finished_part(reading.folder, name)
    assert part is not None
    return part


def _entry_part(reading: Reading, piece: tuple[int, list[Item]]) -> Part:
    number, entries = piece
    return reading.writer(f"kb-{number}").write(
        replace(entry, wikipedia=canonical_title(entry.wikipedia, reading.site.capital_titles))
        if isinstance(entry, Entry) and entry.wikipedia
        else entry
        for entry in entries
    )
