"""`_msearch`, `_mget` and `_bulk`. Each answers 200 even when an item failed, so every item is checked."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, field

from kbpir.engines.elastic.retries import BUSY_STATUSES, Retries
from kbpir.engines.elastic.server import Server, reason
from kbpir.errors import UnusableIndexError

_REQUEST_BYTES = 4_000_000
_SEARCHES_PER_REQUEST = 500
_ACTIONS_PER_REQUEST = 10_000
_DOCUMENTS_PER_REQUEST = 500
_HIT_PARTS = ("hits.total", "hits.hits.fields", "hits.hits._score", "hits.hits._source")
_SEARCH_FILTER = ",".join(
    f"responses.{part}" for part in ("status", "error", "timed_out", "_shards", "aggregations", *_HIT_PARTS)
)


class Hit(Struct, gc=False):
    fields: dict[str, list[Any]] = {}
    score: float | None = field(default=None, name="_score")
    source: dict[str, Any] | None = field(default=None, name="_source")


class _Total(Struct):
    value: int = 0


class _Hits(Struct):
    hits: list[Hit] = []
    total: _Total = field(default_factory=_Total)


class Shards(Struct):
    total: int = 0
    successful: int = 0
    failures: list[dict[str, Any]] = []

    def fault(self) -> str | None:
        if self.failures:
            return f"a shard failed: {reason(self.failures[0].get('reason'))}"
        return f"{self.successful} of {self.total} shards answered" if self.successful < self.total else None


class Outcome(Struct):
    """Of one item of a batch."""

    status: int = 200
    error: Any = None

    def fault(self) -> str | None:
        return reason(self.error) if self.error else None

    def may_pass(self) -> bool:
        """Whether a fault is worth another try."""
        return not self.error or self.status in BUSY_STATUSES or self.status >= 500

    def lacks_index(self) -> bool:
        return isinstance(self.error, dict) and self.error.get("type") == "index_not_found_exception"


class Found(Outcome):
    timed_out: bool = False
    shards: Shards = field(default_factory=Shards, name="_shards")
    hits: _Hits = field(default_factory=_Hits)
    aggregations: dict[str, Any] = {}

    def fault(self) -> str | None:
        return Outcome.fault(self) or self.shards.fault() or ("timed out" if self.timed_out else None)


class Fetched(Outcome):
    index: str = field(default="", name="_index")
    id: str = field(default="", name="_id")
    routing: str | None = field(default=None, name="_routing")
    seq_no: int | None = field(default=None, name="_seq_no")
    primary_term: int | None = field(default=None, name="_primary_term")
    source: dict[str, Any] | None = field(default=None, name="_source")
    """None if there is no such document."""

    def may_pass(self) -> bool:
        # `_mget` gives an item no status.
        return not self.lacks_index() and "security" not in (self.fault() or "")


Item = TypeVar("Item", bound=Outcome)


class _Searched(Struct):
    responses: list[Found]


class _Got(Struct):
    docs: list[Fetched]


class _Written(Struct):
    items: list[dict[str, Outcome]]


def lines(*objects: Any) -> bytes:
    return b"\n".join([*map(msgspec.json.encode, objects), b""])


def search_many(server: Server, searches: Iterable[tuple[str, dict[str, Any]]]) -> list[Found]:
    """Each search is an index and a body."""

    def send(items: Sequence[bytes]) -> list[Found]:
        reply = server.send("POST", "/_msearch", b"".join(items), filter_path=_SEARCH_FILTER)
        return server.decode(reply, _Searched).responses

    items = (lines({"index": index}, body) for index, body in searches)
    return _run(server, "a search", send, _requests(items, _SEARCHES_PER_REQUEST), ())


def get_many(server: Server, documents: Iterable[dict[str, Any]]) -> list[Fetched]:
    """Sees writes at once, as a search does not."""

    def send(items: Sequence[bytes]) -> list[Fetched]:
        reply = server.send("POST", "/_mget", {"docs": list(map(msgspec.Raw, items))})
        return server.decode(reply, _Got).docs

    items = map(msgspec.json.encode, documents)
    return _run(server, "a read", send, _requests(items, _DOCUMENTS_PER_REQUEST), ())


def write_many(server: Server, actions: Iterable[bytes], accept: Collection[int] = ()) -> list[int]:
    """Returns each action's status. Actions, made with `lines`, must be safe to repeat."""

    def send(items: Sequence[bytes]) -> list[Outcome]:
        reply = server.send("POST", "/_bulk", b"".join(items), filter_path="items.*.status,items.*.error")
        return [outcome for item in server.decode(reply, _Written).items for outcome in item.values()]

    requests = _requests(actions, _ACTIONS_PER_REQUEST)
    return [outcome.status for outcome in _run(server, "a write", send, requests, accept)]


def _requests(items: Iterable[bytes], most: int) -> Iterator[list[bytes]]:
    request: list[bytes] = []
    size = 0
    for item in items:
        request.append(item)
        size += len(item)
        if size >= _REQUEST_BYTES or len(request) == most:
            yield request
            request, size = [], 0
    if request:
        yield request


def _run(
    server: Server,
    what: str,
    send: Callable[[Sequence[bytes]], list[Item]],
    requests: Iterable[list[bytes]],
    accept: Collection[int],
) -> list[Item]:
    done: list[Item] = []
    for items in requests:
        results: dict[int, Item] = {}
        pending, retries = list(range(len(items))), Retries()
        while pending:
            outcomes = send([items[place] for place in pending])
            if len(outcomes) != len(pending):
                raise server.error(f"answered {len(outcomes)} of {len(pending)} items of a request")
            results.update(zip(pending, outcomes, strict=True))
            failed = [
                place for place in pending if results[place].status not in accept and results[place].fault()
            ]
            if len(failed) < len(pending):
                # A server that takes some of the items is slow, not stuck.
                retries = Retries()
            pending = failed
            final = next((results[place] for place in failed if not results[place].may_pass()), None)
            if final and final.lacks_index():
                raise UnusableIndexError(str(server.error(f"{what} failed: {final.fault()}")))
            if final or (failed and not retries.pause()):
                raise server.error(f"{what} failed: {(final or results[failed[0]]).fault()}")
        done.extend(results.values())
    return done
