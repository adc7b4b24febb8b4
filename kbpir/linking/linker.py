"""The public way to link."""

import gc
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

import msgspec
import numpy as np

from kbpir.documents import Document, Mention
from kbpir.engines.locations import Location, open_engine, store_at
from kbpir.engines.protocol import Store
from kbpir.errors import InputError
from kbpir.formats.document_fields import as_document
from kbpir.linking.entries import describe_entries, search_entries
from kbpir.linking.pipeline import Pipeline
from kbpir.options import LinkOptions
from kbpir.parallel import ordered_map
from kbpir.results import KbEntry, LinkedDocument

DocumentLike = str | Mapping[str, Any] | Document

_LEAST_BATCH_CHARACTERS, _MOST_BATCH_CHARACTERS = 30_000, 120_000
_BATCH_SHARE_OF_RUN = 1 / 20
_BATCH_DOCUMENTS = 1000


class Linker:
    """An open index. Keyword options, here and in each call, are the fields of `LinkOptions`."""

    def __init__(self, store: Store, options: LinkOptions) -> None:
        self.store = store
        self.options = options
        self._version = store.version()
        self.engine = open_engine(store)
        self._pipelines: dict[LinkOptions, Pipeline] = {}

    @classmethod
    def open(cls, index: Location = None, **options: Any) -> Self:
        """`index` is a folder or a server's URL; by default `KBPIR_INDEX`, or else ./kbpir-index."""
        return cls(store_at(index), _with_changes(LinkOptions(), options))

    def link(
        self,
        text: str,
        mentions: Sequence[str | tuple[int, int] | Mapping[str, Any] | Mention] | None = None,
        **options: Any,
    ) -> LinkedDocument:
        """Link the given mentions (names or spans) of one text or, without any, those that kbpir finds."""
        (linked,) = self.link_many([{"text": text, "mentions": mentions}], **options)
        return linked

    def link_many(
        self, documents: Iterable[DocumentLike], *, jobs: int = 1, **options: Any
    ) -> Iterator[LinkedDocument]:
        """Link a stream of texts, JSON Lines objects or `Document`s, lazily and in order."""
        if isinstance(documents, str | Mapping):
            raise InputError("link_many takes many documents; use link for one text")
        pipeline = self._pipeline(_with_changes(self.options, options))
        checked = (as_document(document, number) for number, document in enumerate(documents, 1))
        return _link_batches(pipeline, _batches(checked), jobs)

    def entries(self, ids: Sequence[str]) -> list[KbEntry | None]:
        """The entry that has each id."""
        numbers = self.engine.numbers([ids] if isinstance(ids, str) else [str(one) for one in ids])
        known = np.array([number for number in numbers if number is not None], np.int64)
        found = iter(describe_entries(self.engine, known))
        return [None if number is None else next(found) for number in numbers]

    def search(self, name: str, limit: int = 10) -> list[KbEntry]:
        """Entries that go by this name or have its words in a title, likeliest first."""
        return describe_entries(self.engine, search_entries(self.engine, name, limit))

    def refreshed(self) -> "Linker":
        """This linker or, if the index has been rebuilt or updated since it was opened, a new one."""
        return self if self.store.version() == self._version else Linker(self.store, self.options)

    def close(self) -> None:
        self.engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _pipeline(self, options: LinkOptions) -> Pipeline:
        pipeline = self._pipelines.get(options)
        if pipeline is None:
            pipeline = Pipeline(self.store, self._version, self.engine, options)
            # A server's clients can ask for any number of different options.
            recent = list(self._pipelines.items())[-15:]
            self._pipelines = dict([*recent, (options, pipeline)])
        return pipeline


def _with_changes(options: LinkOptions, changes: Mapping[str, Any]) -> LinkOptions:
    if not changes:
        return options
    fields = msgspec.structs.asdict(options) | dict(changes)
    if isinstance(fields["fields"], str):
        fields["fields"] = (fields["fields"],)
    if isinstance(fields["min_score"], np.floating):
        fields["min_score"] = float(fields["min_score"])
    if fields["model"] is not None:
        fields["model"] = str(fields["model"])
    try:
        return msgspec.convert(fields, LinkOptions)
    except msgspec.ValidationError as error:
        raise InputError(f"link options: {error}") from None


def _batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """They grow with the run: large ones are quicker, but the last one keeps all other workers waiting."""
    batch: list[Document] = []
    size = done = 0
    for document in documents:
        batch.append(document)
        size += len(document.text)
        wanted = min(max(done * _BATCH_SHARE_OF_RUN, _LEAST_BATCH_CHARACTERS), _MOST_BATCH_CHARACTERS)
        if size >= wanted or len(batch) >= _BATCH_DOCUMENTS:
            yield batch
            batch, size, done = [], 0, done + size
    if batch:
        yield batch


def _link_batches(
    pipeline: Pipeline, batches: Iterable[list[Document]], jobs: int
) -> Iterator[LinkedDocument]:
    for linked in ordered_map(pipeline, batches, jobs, _avoid_page_faults):
        yield from linked


def _avoid_page_faults() -> None:
    """They are the largest cost of a worker in a short run."""
    # A collection would write to, and so copy, every object that a fork shares.
    gc.freeze()
    # Once glibc has freed a block this large, it keeps smaller ones for reuse instead of unmapping them.
    bytes(30_000_000)
