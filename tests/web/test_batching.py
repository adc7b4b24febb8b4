import asyncio
import threading

from kbpir.documents import Document
from kbpir.errors import InputError
from kbpir.options import LinkOptions
from kbpir.web.batching import Batcher


class RecordingIndex:
    """Answers each document with its id, and notes what came together."""

    def __init__(self):
        self.batches = []
        self.trained = threading.Event()

    def use(self, work):
        return work(self)

    def link_many(self, documents, method, **options):
        ids = [document.id for document in documents]
        self.batches.append(ids)
        if method == "svm":
            assert self.trained.wait(30)
        if "bad" in ids:
            raise InputError("bad document")
        return ids


def ask_at_once(*requests):
    index = RecordingIndex()

    async def ask():
        batcher = Batcher(index)
        return await asyncio.gather(*(batcher.link(*request) for request in requests), return_exceptions=True)

    return asyncio.run(ask()), index.batches


def request(*ids, size=1, **options):
    return [Document(name, "x" * size) for name in ids], LinkOptions(**options)


def test_waiting_requests_with_equal_options_are_one_batch():
    answers, batches = ask_at_once(request(1), request(2, top=3), request(3, 4), request())
    assert answers == [[1], [2], [3, 4], []]
    assert batches == [[1, 3, 4], [2]]


def test_a_fault_stays_with_its_request():
    (before, fault, after), _ = ask_at_once(request(1), request("bad"), request(2))
    assert (before, type(fault), after) == ([1], InputError, [2])


def test_a_small_request_does_not_wait_for_all_of_a_large_one():
    answers, batches = ask_at_once(request(1, 2, 3, size=100_000), request("small"))
    assert answers == [[1, 2, 3], ["small"]]
    assert batches == [[1], ["small"], [2], [3]]


def test_a_slow_method_holds_up_no_other():
    index = RecordingIndex()

    async def ask():
        batcher = Batcher(index)
        slow = asyncio.create_task(batcher.link(*request("slow", method="svm")))
        await asyncio.sleep(0)
        quick = await batcher.link(*request("quick"))
        index.trained.set()
        return quick + await slow

    assert asyncio.run(ask()) == ["quick", "slow"]
