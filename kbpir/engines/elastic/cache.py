"""What has been fetched from a generation, which never changes."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from kbpir.engines.elastic.retries import setting

Key = TypeVar("Key", bound=Hashable)

_ENTRY_BYTES = 120
"""What Python spends on a key, a value and their slot, beyond the value's length."""


class Cache:
    """Two halves: when the newer is full the older is dropped, and what is used again moves to the newer.

    Threads need no lock: at worst two fetch the same value.
    """

    def __init__(self) -> None:
        self._half = setting("KBPIR_ES_CACHE_MB", 256) * 1e6 / 2
        self._newer: dict[str, dict[Any, bytes]] = {}
        self._older: dict[str, dict[Any, bytes]] = {}
        self._size = 0

    def get(
        self, shelf: str, keys: Sequence[Key], fetch: Callable[[list[Key]], dict[Key, bytes]]
    ) -> list[bytes]:
        """A key that `fetch` leaves out has the empty value."""
        newer, older = self._newer.setdefault(shelf, {}), self._older.get(shelf, {})
        if wanted := {key for key in keys if key not in newer}:
            added = {key: older[key] for key in wanted if key in older}
            if missing := list(wanted - added.keys()):
                added |= dict.fromkeys(missing, b"") | fetch(missing)
            newer.update(added)
            self._size += _ENTRY_BYTES * len(added) + sum(map(len, added.values()))
            if self._size > self._half:
                self._older = self._newer if self._size <= 2 * self._half else {}
                self._newer, self._size = {}, 0
        return list(map(newer.__getitem__, keys))
