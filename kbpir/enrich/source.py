"""Reading the user's documents."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import quote

import msgspec
from msgspec import Struct, field

from kbpir.engines.elastic.address import is_url, split_address
from kbpir.engines.elastic.batches import Fetched, Shards, get_many
from kbpir.engines.elastic.server import Server
from kbpir.engines.elastic.store import server_layout
from kbpir.engines.protocol import Store
from kbpir.errors import InputError, ServerError

_PAGE = 500
_KEEP_ALIVE = "10m"


class _Hits(Struct):
    total: dict[str, Any]
    hits: list[Fetched]


class _Page(Struct):
    hits: _Hits
    timed_out: bool
    shards: Shards = field(name="_shards")
    scroll_id: str | None = field(default=None, name="_scroll_id")

    def fault(self) -> str | None:
        return "timed out" if self.timed_out else self.shards.fault()


class Page(NamedTuple):
    documents: list[Fetched]
    total: int
    """Of all pages."""


class Source:
    def __init__(self, server: Server, index: str, text_field: str, query: str | None) -> None:
        """`index` may be an alias or a pattern, and `query` JSON or Lucene's query syntax."""
        if not index or re.search(r'[/\\?"<>|#\s]', index) or index.startswith("_"):
            raise InputError(f"{server.address}: {index!r} is not the name of an index")
        self.server, self.index, self.text_field = server, index, text_field
        self.path = f"/{quote(index, safe=',*')}"
        self._query = _parsed(query)

    def mappings(self) -> dict[str, dict[str, Any]]:
        """For each index that is named."""
        found = self.server.call("GET", f"{self.path}/_mapping", accept=(404,))
        if not found:
            raise InputError(f"{self.server.address}: there is no index {self.index}")
        return {index: body["mappings"] for index, body in found.items()}

    def pages(self, fields: list[str]) -> Iterator[Page]:
        """The documents as they were at the start. A page whose reply is lost is skipped, so count them."""
        body = {
            "query": self._query,
            "_source": fields,
            "size": _PAGE,
            "sort": ["_doc"],
            "seq_no_primary_term": True,
        }
        reply = self.server.send("POST", f"{self.path}/_search", body, scroll=_KEEP_ALIVE)
        page = self.server.decode(reply, _Page)
        total = page.hits.total["value"]
        while not (fault := page.fault()) and page.hits.hits:
            yield Page(page.hits.hits, total)
            more = {"scroll": _KEEP_ALIVE, "scroll_id": page.scroll_id}
            page = self.server.decode(self.server.send("POST", "/_search/scroll", more), _Page)
        if fault:
            raise self.server.error(f"reading {self.index} failed: {fault}; run again to go on")
        # Not in a `finally`, which could run as Python exits and then wait forever for a connection.
        # The server drops an abandoned scroll by itself.
        with suppress(ServerError):
            self.server.send("DELETE", "/_search/scroll", {"scroll_id": [page.scroll_id]}, accept=(404,))

    def reread(self, documents: list[Fetched], fields: list[str]) -> list[Fetched]:
        """As they are now, less those that have been deleted."""
        fetched = get_many(self.server, (identity(document) | {"_source": fields} for document in documents))
        return [document for document in fetched if document.seq_no is not None]

    def text(self, document: Fetched) -> str | None:
        """A field with several values gives them on lines of their own."""
        values = list(_values(document.source, self.text_field))
        return "\n".join(values) if values else None


def source_at(name: str, store: Store, text_field: str, query: str | None) -> Source:
    """`name` is a URL, or names an index on the server of `store`."""
    if is_url(name):
        address, index = split_address(name)
        return Source(Server(address), index, text_field, query)
    return Source(server_layout(store, "a SOURCE that is not a URL").server, name, text_field, query)


def identity(document: Fetched) -> dict[str, str]:
    routing = {"routing": document.routing} if document.routing else {}
    return {"_index": document.index, "_id": document.id, **routing}


def _values(value: Any, path: str) -> Iterator[str]:
    """A document may nest "a.b" or spell it out, and have a list at any level."""
    if isinstance(value, list):
        for item in value:
            yield from _values(item, path)
    elif isinstance(value, dict):
        for key, inner in value.items():
            if f"{path}.".startswith(f"{key}."):
                yield from _values(inner, path[len(key) + 1 :])
    elif isinstance(value, str) and not path:
        yield value


def _parsed(query: str | None) -> dict[str, Any]:
    if not query:
        return {"match_all": {}}
    if not query.lstrip().startswith("{"):
        return {"query_string": {"query": query}}
    try:
        clause = msgspec.json.decode(query, type=dict[str, Any])
    except msgspec.DecodeError as error:
        raise InputError(f"--query: {error}") from None
    # People copy whole search bodies.
    return clause["query"] if clause.keys() == {"query"} else clause
