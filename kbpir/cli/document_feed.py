"""The documents of a run: counted, with the unreadable ones named and passed over."""

import logging
import os
import select
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from kbpir.documents import Document
from kbpir.errors import InputError
from kbpir.files.paths import STDIN, file_names
from kbpir.formats.inputs import InputOptions, count_documents, read_inputs
from kbpir.progress import progress_bar
from kbpir.results import LinkedDocument

log = logging.getLogger("kbpir")

_PAUSE_SECONDS = 0.05


class DocumentFeed:
    def __init__(self, inputs: list[str], queries: Path | None, options: InputOptions) -> None:
        self.files = list(dict.fromkeys(file_names(inputs)))
        if not self.files:
            raise InputError(f"{', '.join(inputs)}: no files here")
        self.read = self.unreadable = 0
        self._items: Iterator[Document | InputError]
        if queries is None:
            self.total = count_documents(self.files, options)
            self._items = read_inputs(self.files, options)
        else:
            from kbpir.formats.tac_queries import parse_queries, query_documents

            parsed = parse_queries(queries)
            self.total = len(parsed)
            self._items = query_documents(parsed, self.files, options.reading)

    def documents(self) -> Iterator[Document]:
        """If none at all can be read, the last error is raised, so no output is replaced by an empty one."""
        held: InputError | None = None
        for item in self._items:
            if held:
                log.error("kbpir: %s", held)
                held = None
            if isinstance(item, Document):
                self.read += 1
                yield item
                continue
            self.unreadable += 1
            if self.read:
                log.error("kbpir: %s", item)
            else:
                held = item
        if held:
            raise held

    def bursts(self, documents: Iterator[Document]) -> Iterator[Iterator[Document]]:
        """Cut where a pipe falls silent, so that a live stream's results don't wait for a batch to fill."""
        if self.files != [str(STDIN)] or os.name != "posix":
            yield documents
            return
        patience = 0.0

        def burst(first: Document | None) -> Iterator[Document]:
            nonlocal patience
            while first is not None:
                yield first
                is_flowing = bool(select.select([sys.stdin], [], [], patience)[0])
                # Lines that are already buffered must not each wait for the same silence.
                patience = _PAUSE_SECONDS if is_flowing else 0.0
                first = next(documents, None) if is_flowing else None

        for document in documents:
            yield burst(document)

    def with_progress(self, documents: Iterable[LinkedDocument], done: int) -> Iterator[LinkedDocument]:
        with progress_bar("Linking", self.total and max(self.total - done, 0), " documents") as bar:
            for document in documents:
                yield document
                bar.update()
