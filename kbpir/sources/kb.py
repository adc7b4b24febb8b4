"""The entries of a knowledge base, whichever way it is saved."""

from collections.abc import Iterator

from kbpir.sources.own_kb import read_own_kb
from kbpir.sources.records import Columns, Entry, Skipped, Source
from kbpir.sources.tac_kb import read_tac_kb


def read_entries(source: Source, columns: Columns) -> Iterator[Entry | Skipped]:
    return read_tac_kb(source.path) if source.kind == "tac-kb" else read_own_kb(source.path, columns)
