"""The index as it is now, through rebuilds and updates."""

import logging
from collections.abc import Callable
from typing import TypeVar

from kbpir.errors import ServerError, UnusableIndexError
from kbpir.linking.linker import Linker

log = logging.getLogger("kbpir")

Result = TypeVar("Result")


class LiveIndex:
    def __init__(self, linker: Linker) -> None:
        self._linker = linker
        self.fault: str | None = None
        """Why the newest index can't be opened, while an older one answers."""

    def current(self) -> Linker:
        """The old linker is dropped, not closed: other requests may be using it."""
        seen = self._linker
        try:
            newest = seen.refreshed()
        except UnusableIndexError as error:
            if self.fault != str(error):
                log.warning("%s; answering from the index that is open", error)
            self.fault = str(error)
            return seen
        self.fault = None
        if newest is not seen:
            self._linker = newest
        return newest

    def use(self, work: Callable[[Linker], Result]) -> Result:
        """`work` sees one version of the index throughout."""
        linker = self.current()
        try:
            return work(linker)
        except (ServerError, UnusableIndexError):
            # A rebuild on a search server deletes the old indexes under whoever is reading them.
            if (newer := self.current()) is linker:
                raise
            return work(newer)
