"""Requests that wait at the same time are linked as one batch, which is far cheaper per document.

Nothing waits for company: a batch is whatever arrived while the previous one was being linked.
"""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice

from msgspec.structs import asdict

from kbpir.documents import Document
from kbpir.errors import ServerError
from kbpir.options import LinkOptions
from kbpir.results import LinkedDocument
from kbpir.web.live_index import LiveIndex

_BATCH_COST = 60_000
_DOCUMENT_COST = 100
"""Costs are in characters."""


@dataclass(frozen=True)
class _Job:
    documents: list[Document]
    cost: int
    options: LinkOptions
    answer: asyncio.Future[list[LinkedDocument]]


class Batcher:
    def __init__(self, index: LiveIndex) -> None:
        # A slow method, such as svm while it trains, holds up only its own requests.
        self._lanes: dict[str, _Lane] = defaultdict(lambda: _Lane(index))

    async def link(self, documents: Sequence[Document], options: LinkOptions) -> list[LinkedDocument]:
        """A large request queues again for each slice, so that small ones get their turn."""
        linked = []
        for part, cost in _slices(documents):
            job = _Job(part, cost, options, asyncio.get_running_loop().create_future())
            self._lanes[options.method].add(job)
            linked += await job.answer
        return linked


class _Lane:
    """Has one thread: more would only contend for the interpreter."""

    def __init__(self, index: LiveIndex) -> None:
        self._index = index
        self._thread = ThreadPoolExecutor(1)
        self._waiting: list[_Job] = []
        self._worker: asyncio.Task[None] | None = None

    def add(self, job: _Job) -> None:
        self._waiting.append(job)
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())

    async def _work(self) -> None:
        while self._waiting:
            await self._answer(self._next_batch())

    def _next_batch(self) -> list[_Job]:
        first, *others = self._waiting
        batch, cost, self._waiting = [first], first.cost, []
        for job in others:
            if job.options == first.options and cost + job.cost <= _BATCH_COST:
                batch.append(job)
                cost += job.cost
            else:
                self._waiting.append(job)
        return batch

    async def _answer(self, batch: list[_Job]) -> None:
        try:
            linked = iter(await asyncio.wrap_future(self._thread.submit(self._link, batch)))
        except Exception as error:
            if len(batch) > 1 and not isinstance(error, ServerError):
                # One request's fault must not fail its neighbours, nor show them its text.
                for job in batch:
                    await self._answer([job])
                return
            for job in batch:
                if not job.answer.cancelled():
                    job.answer.set_exception(error)
            return
        for job in batch:
            own = list(islice(linked, len(job.documents)))
            if not job.answer.cancelled():
                job.answer.set_result(own)

    def _link(self, batch: list[_Job]) -> list[LinkedDocument]:
        documents = [document for job in batch for document in job.documents]
        return self._index.use(lambda linker: list(linker.link_many(documents, **asdict(batch[0].options))))


def _slices(documents: Sequence[Document]) -> Iterator[tuple[list[Document], int]]:
    part: list[Document] = []
    cost = 0
    for document in documents:
        part.append(document)
        cost += len(document.text) + _DOCUMENT_COST * (1 + len(document.mentions or ()))
        if cost >= _BATCH_COST:
            yield part, cost
            part, cost = [], 0
    if part:
        yield part, cost
