"""One writer at a time, across machines: a document that its holder keeps rewriting."""

import logging
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from kbpir.engines.elastic.layout import Layout
from kbpir.errors import ServerError, UnusableIndexError

RENEWAL_SECONDS = 2.0
LAPSE_SECONDS = 30.0
"""A lease that is seen not to change for this long is taken over. No clocks are compared."""

_log = logging.getLogger("kbpir")


class Lease:
    def __init__(self, layout: Layout, machine: str) -> None:
        """The caller holds a file lock named by `machine`, so the holder of a lease so named is dead."""
        self._server, self._location = layout.server, layout.location
        self._path = f"/{layout.name('state')}/_doc/writer"
        self._claim = {"holder": secrets.token_hex(8), "machine": machine}
        self._renewing = threading.Lock()

    @contextmanager
    def held(self) -> Iterator[None]:
        self._acquire()
        done = threading.Event()
        threading.Thread(target=self._keep, args=(done,), daemon=True).start()
        try:
            yield
        finally:
            done.set()
            # If the server is gone, the lease lapses by itself.
            with self._renewing, suppress(ServerError):
                if self._is_ours(seen := self._read()):
                    self._server.call("DELETE", self._path, accept=(404, 409), **_unchanged(seen))

    def confirm(self) -> None:
        """Call before each step that only the writer may take."""
        with self._renewing:
            # A write also conflicts with its own first try, if the reply to that was lost.
            if self._is_ours(seen := self._read()) and (self._write(seen) or self._is_ours(self._read())):
                return
        raise UnusableIndexError(f"{self._location}: another kbpir took over writing this index")

    def _acquire(self) -> None:
        while not self._is_ours(seen := self._read()):
            if seen is None or seen["_source"]["machine"] == self._claim["machine"] or self._lapses(seen):
                self._write(seen)

    def _lapses(self, seen: dict[str, Any]) -> bool:
        """False if the lease is given up meanwhile, and an error if it is renewed."""
        _log.info("Checking that the last writer of %s has ended", self._location)
        deadline = time.monotonic() + LAPSE_SECONDS
        while time.monotonic() < deadline:
            time.sleep(RENEWAL_SECONDS / 4)
            if (now := self._read()) is None:
                return False
            if _unchanged(now) != _unchanged(seen):
                raise UnusableIndexError(f"{self._location}: another kbpir is writing this index")
        return True

    def _keep(self, done: threading.Event) -> None:
        with suppress(UnusableIndexError):
            while not done.wait(RENEWAL_SECONDS):
                with suppress(ServerError):
                    self.confirm()

    def _read(self) -> Any:
        return self._server.call("GET", self._path, accept=(404,))

    def _is_ours(self, seen: dict[str, Any] | None) -> bool:
        return seen is not None and seen["_source"] == self._claim

    def _write(self, seen: dict[str, Any] | None) -> bool:
        condition = _unchanged(seen) if seen else {"op_type": "create"}
        return self._server.call("PUT", self._path, self._claim, accept=(409,), **condition) is not None


def _unchanged(seen: dict[str, Any]) -> dict[str, Any]:
    return {"if_seq_no": seen["_seq_no"], "if_primary_term": seen["_primary_term"]}
