"""Work spread over processes, with results in order and memory bounded."""

import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeVar

from kbpir.errors import KbpirError

Item = TypeVar("Item")
Result = TypeVar("Result")
SetUp = Callable[[], None] | None
"""Run once in each worker process."""

_AHEAD_PER_WORKER = 3
_work: Callable[[Any], Any]


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def ordered_map(
    work: Callable[[Item], Result], items: Iterable[Item], jobs: int, set_up: SetUp = None
) -> Iterator[Result]:
    """Like `map`. Each worker gets `work` once; a single item, or a single job, starts no process."""
    items = iter(items)
    first = list(islice(items, 2)) if jobs > 1 else []
    if len(first) < 2:
        yield from map(work, chain(first, items))
    else:
        yield from _map_in_workers(work, chain(first, items), jobs, set_up)


def _map_in_workers(
    work: Callable[[Item], Result], items: Iterator[Item], jobs: int, set_up: SetUp
) -> Iterator[Result]:
    import multiprocessing
    from concurrent.futures import Future
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    # A forked worker is ready in milliseconds, but forking is safe only on Linux.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(jobs, context, _start_worker, (work, set_up, os.getpid()))
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(_run, item))
            while pending and (pending[0].done() or len(pending) >= _AHEAD_PER_WORKER * jobs):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool:
        raise KbpirError("a worker process died; if memory ran out, try fewer --jobs") from None
    finally:
        # Killing a worker that is halfway through sending a result would hang the pool's reader.
        pool.shutdown(cancel_futures=True)


def _start_worker(work: Callable[[Any], Any], set_up: SetUp, parent: int) -> None:
    global _work
    _work = work
    if set_up:
        set_up()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, args=(parent,), daemon=True).start()


def _exit_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.1)
    os._exit(1)


def _run(item: Any) -> Any:
    # Ctrl-C reaches the whole process group: it may cut a task short, but not the pool's own messages.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return _work(item)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
