"""One run of `kbpir enrich`. Results are stamped, so a rerun does only what is missing or out of date."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from kbpir.documents import Document
from kbpir.engines.elastic.batches import Fetched, write_many
from kbpir.enrich.source import Source
from kbpir.enrich.targets import STAMP, Target
from kbpir.errors import InputError
from kbpir.formats.jsonl import document_object
from kbpir.linking.linker import Linker
from kbpir.progress import progress_bar
from kbpir.results import LinkedDocument

WRITTEN, UP_TO_DATE, NO_TEXT = "enriched", "up to date", "without text"

_DOCUMENTS_PER_WRITE = 250
_ROUNDS = 8
"""Of reading again a document that was edited between reading and writing."""
_SCANS = 3
_CONFLICT, _DELETED = 409, 404


class Enrichment:
    def __init__(self, linker: Linker, source: Source, target: Target, jobs: int) -> None:
        self._linker, self._source, self._target, self._jobs = linker, source, target, jobs
        self._fields = [source.text_field, *target.fields]
        model = Path(linker.options.model).read_bytes() if linker.options.model else b""
        self._settings = blake2b(
            msgspec.json.encode([linker.engine.manifest.generation, linker.options, model]), digest_size=12
        )
        self._counts: Counter[str] = Counter()
        self._unread = 0
        """How many documents the last scan missed or put off."""
        self._has_text = False

    def run(self) -> dict[str, int]:
        """Returns how many documents were WRITTEN, UP_TO_DATE and had NO_TEXT."""
        self._target.prepare()
        for _ in range(_SCANS):
            # A repeated scan finds up to date what the last one wrote.
            self._counts = Counter({WRITTEN: self._counts[WRITTEN], UP_TO_DATE: -self._counts[WRITTEN]})
            edited = self._enrich(self._scan())
            for _ in range(_ROUNDS):
                edited = self._enrich([self._source.reread(edited, self._fields)]) if edited else []
            if edited:
                raise self._source.server.error(
                    f"{len(edited):,} documents, such as {edited[0].id}, keep changing; the rest are enriched"
                )
            if self._counts[NO_TEXT] and not self._has_text:
                raise InputError(
                    f"{self._source.index}: no document has text in {self._source.text_field!r}; "
                    "name the field with --text-field"
                )
            if not self._unread:
                return {name: max(self._counts[name], 0) for name in (WRITTEN, UP_TO_DATE, NO_TEXT)}
        raise self._source.server.error(f"{self._unread:,} documents could not be read; run again to go on")

    def _scan(self) -> Iterator[list[Fetched]]:
        read = total = self._unread = 0
        with progress_bar("Enriching", None, " documents") as bar:
            for documents, total in self._source.pages(self._fields):
                read += len(documents)
                bar.total = total
                yield documents
                bar.update(len(documents))
        self._unread += total - read

    def _enrich(self, pages: Iterable[list[Fetched]]) -> list[Fetched]:
        """Returns the documents that changed before their result was written."""
        waiting: deque[tuple[Fetched, str]] = deque()
        linked = self._linker.link_many(self._outdated(pages, waiting), jobs=self._jobs)
        edited = []
        while results := list(islice(linked, _DOCUMENTS_PER_WRITE)):
            documents = [waiting.popleft() for _ in results]
            actions = (
                self._target.action(document, _summary(result, stamp))
                for (document, stamp), result in zip(documents, results, strict=True)
            )
            statuses = write_many(self._source.server, actions, accept=(_CONFLICT, _DELETED))
            edited += [
                one for (one, _), status in zip(documents, statuses, strict=True) if status == _CONFLICT
            ]
            self._counts[WRITTEN] += sum(status < 300 for status in statuses)
        return edited

    def _outdated(
        self, pages: Iterable[list[Fetched]], waiting: deque[tuple[Fetched, str]]
    ) -> Iterator[Document]:
        for documents in pages:
            for document, found in zip(documents, self._target.stamps(documents), strict=True):
                text = self._source.text(document)
                stamp = self._settings.copy()
                stamp.update((text or "").encode())
                self._has_text |= text is not None
                if text is None and found in (None, stamp.hexdigest()):
                    self._counts[NO_TEXT] += 1
                elif not self._has_text:
                    # It has lost its text and must lose its entities, unless --text-field is mistyped.
                    self._counts[NO_TEXT] += 1
                    self._unread += 1
                elif found == stamp.hexdigest():
                    self._counts[UP_TO_DATE] += 1
                else:
                    waiting.append((document, stamp.hexdigest()))
                    yield Document(document.id, text or "")


def _summary(linked: LinkedDocument, stamp: str) -> dict[str, Any]:
    """Every key is always there, since an update keeps the old value of one that is not."""
    return {
        "ids": list(dict.fromkeys(link.entity for link in linked if link.entity is not None)),
        "titles": list(dict.fromkeys(link.title for link in linked if link.entity is not None)),
        "nil_names": list(dict.fromkeys(link.name for link in linked if link.entity is None)),
        "mentions": document_object(linked)["mentions"],
        STAMP: stamp,
    }
