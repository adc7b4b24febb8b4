"""Which generations a server holds and which are in use: reading that, swapping it, and clearing up."""

import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct

from kbpir.engines.elastic.batches import get_many, lines, write_many
from kbpir.engines.elastic.layout import TABLES, Layout, definition, name_taken
from kbpir.engines.elastic.retries import setting
from kbpir.errors import UnusableIndexError

BASE_ALIAS, OVERLAY_ALIAS = "entities", "updates"
"""The indexes that these point to name the generations in use."""
KEPT_BASES, KEPT_OVERLAYS = 1, 8
"""Replaced generations that stay, for the readers that have them open."""


class Generation(Struct):
    """A complete generation's document in the state index. Indexes without one are debris."""

    manifest: str
    documents: dict[str, int] = {}
    """Per table."""
    replicas: int | None = None
    base: str | None = None
    """Of an overlay."""
    in_use_until: int = 0
    """At least; in milliseconds since 1970."""


class Catalogue:
    """The names under a prefix, as they were at one moment."""

    def __init__(self, layout: Layout) -> None:
        self._layout, self._server = layout, layout.server
        found = self._server.call("GET", f"/_resolve/index/{layout.name('*')}", expand_wildcards="all")
        self._concrete = {one["name"] for one in found["indices"] + found.get("data_streams", [])}
        self._aliases = {one["name"]: one["indices"] for one in found["aliases"]}
        self._indexes: dict[str, list[str]] = defaultdict(list)
        for index in sorted(self._concrete):
            if generation := layout.generation_of(index):
                self._indexes[generation].append(index)
        self.base, self.overlay = self._pointed_to(BASE_ALIAS), self._pointed_to(OVERLAY_ALIAS)

    def _pointed_to(self, alias: str) -> str | None:
        indexes = self._aliases.get(self._layout.name(alias))
        return self._layout.generation_of(indexes[0]) if indexes else None

    @property
    def in_use(self) -> list[str]:
        return [generation for generation in (self.base, self.overlay) if generation]

    def refuse_foreign_names(self) -> None:
        for name in self._own_aliases():
            if name in self._concrete or not all(
                map(self._layout.generation_of, self._aliases.get(name, ()))
            ):
                raise name_taken(self._server, name)

    def _own_aliases(self) -> list[str]:
        views = [view for table in TABLES for view in definition(table)["aliases"]]
        return [self._layout.name(view) for view in (*views, OVERLAY_ALIAS)]

    def describe(self, generations: Sequence[str]) -> dict[str, Generation]:
        """Those that have a sound document."""
        state, described = self._layout.name("state"), {}
        wanted = [{"_index": state, "_id": generation} for generation in generations]
        for fetched in get_many(self._server, wanted if state in self._concrete else []):
            try:
                described[fetched.id] = msgspec.convert(fetched.source, Generation)
            except msgspec.ValidationError:
                continue
        return described

    def swap_in(self, generation: str, description: Generation) -> None:
        """One call moves every alias."""
        if description.base and description.base != self.base:
            raise UnusableIndexError(f"{self._layout.location}: was rebuilt during the update; run it again")
        outgoing = [old for old in self.in_use if old != description.base]
        now, state = int(time.time() * 1000), self._layout.name("state")
        described = self.describe(outgoing) | {generation: description}
        stamped = {name: msgspec.structs.replace(one, in_use_until=now) for name, one in described.items()}
        write_many(
            self._server, (lines({"index": {"_index": state, "_id": n}}, d) for n, d in stamped.items())
        )
        removals = [
            {"remove": {"index": index, "alias": alias}}
            for alias in ([self._layout.name(OVERLAY_ALIAS)] if description.base else self._own_aliases())
            for index in self._aliases.get(alias, ())
        ]
        additions = [
            {
                "add": {
                    "index": self._layout.index(table, generation),
                    "alias": self._layout.name(view),
                    **body,
                }
            }
            for table, view, body in _views(is_overlay=description.base is not None)
        ]
        # A repeat after a lost reply may find nothing to remove, so the aliases have the last word.
        self._server.call("POST", "/_aliases", {"actions": removals + additions}, accept=(404,))
        if generation not in Catalogue(self._layout).in_use:
            raise self._server.error("the aliases did not move to the new indexes; the old ones still serve")

    def sweep(self) -> None:
        """Deletes debris, and the replaced generations that readers are unlikely to have open."""
        unused = [generation for generation in self._indexes if generation not in self.in_use]
        oldest = (time.time() - 3600 * setting("KBPIR_ES_KEEP_HOURS", 24)) * 1000
        described = {name: one for name, one in self.describe(unused).items() if one.in_use_until > oldest}
        recent = sorted(described, key=lambda name: -described[name].in_use_until)
        bases = [name for name in recent if described[name].base is None][:KEPT_BASES]
        overlays = [name for name in recent if described[name].base in {*bases, *self.in_use}][:KEPT_OVERLAYS]
        for generation in set(unused) - {*bases, *overlays}:
            self._server.call("DELETE", f"/{self._layout.name('state')}/_doc/{generation}", accept=(404,))
            self.delete_indexes(generation)

    def delete_indexes(self, generation: str) -> None:
        """Works even on a server whose disk is full."""
        if indexes := self._indexes.get(generation):
            self._server.call("DELETE", f"/{','.join(indexes)}", ignore_unavailable="true")


def _views(is_overlay: bool) -> list[tuple[str, str, dict[str, Any]]]:
    if is_overlay:
        return [("entities", OVERLAY_ALIAS, {})]
    return [(table, view, body) for table in TABLES for view, body in definition(table)["aliases"].items()]
