"""Requests to a cluster: retried within bounds, moved to the next node on failure, and checked."""

import os
from collections.abc import Collection, Sequence
from typing import Any, TypeVar
from urllib.parse import urlencode

import msgspec

from kbpir.engines.elastic.address import Address
from kbpir.engines.elastic.clients import (
    Client,
    ClientMaker,
    ElasticsearchClient,
    NoReplyError,
    OpenSearchClient,
    PlainClient,
    Reply,
    Request,
)
from kbpir.engines.elastic.retries import BUSY_STATUSES, Retries, request_timeout
from kbpir.errors import ServerError

Shape = TypeVar("Shape")

_OLDEST = {"Elasticsearch": (8, 0), "OpenSearch": (2, 12)}
_IMPATIENT = 5
"""The cost in retries of a timeout, and of silence from a server that has never answered."""


class Nodes:
    """A client for each node. Requests go to one until it fails."""

    def __init__(self, address: Address, clients: Sequence[Client], is_first_contact: bool = False) -> None:
        self._address, self.clients, self._is_first_contact = address, clients, is_first_contact
        self._current = 0

    def send(self, request: Request) -> Reply:
        retries, failures = Retries(), 0
        while True:
            node, cost = self._current, 1
            try:
                reply = self.clients[node].send(request)
            except NoReplyError as error:
                cause = self._address.quoted(str(error.causes()[-1]))
                if error.is_tls_failure():
                    raise ServerError(
                        f"{self._address}: TLS failed ({cause}); for a private CA, set KBPIR_ES_CA_FILE"
                    ) from None
                problem = f"no reply ({cause})"
                if error.is_timeout():
                    problem = f"no reply within {request.timeout:g} s (KBPIR_ES_TIMEOUT)"
                cost = _IMPATIENT if error.is_timeout() or self._is_first_contact else 1
            else:
                if reply.status not in BUSY_STATUSES:
                    return reply
                problem = f"busy or unavailable ({describe(self._address, reply)})"
            self._current, failures = (node + 1) % len(self.clients), failures + 1
            if failures % len(self.clients) == 0 and not retries.pause(cost):
                raise ServerError(f"{self._address}: {problem}; tried {failures} times")


class Server:
    """Safe to share between threads, to pickle, and to use after a fork."""

    def __init__(self, address: Address, maker: ClientMaker | None = None) -> None:
        self.address = address
        self._maker = maker
        self._nodes: dict[int, Nodes] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Server, (self.address, self._maker)

    def call(self, method: str, path: str, body: Any = None, **options: Any) -> Any:
        """Like `send`, but gives the reply's JSON, or None for an accepted error."""
        reply = self.send(method, path, body, **options)
        return None if reply.status >= 300 else self.decode(reply, dict[str, Any])

    def send(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        accept: Collection[int] = (),
        timeout: float | None = None,
        **parameters: Any,
    ) -> Reply:
        """Must be safe to repeat. An error whose status is not in `accept` is raised.

        A `body` of bytes is NDJSON, and any other is encoded as JSON.
        """
        is_lines = isinstance(body, bytes)
        reply = self._connected().send(
            Request(
                method,
                f"{path}?{urlencode(parameters)}" if parameters else path,
                body if is_lines or body is None else msgspec.json.encode(body),
                "application/x-ndjson" if is_lines else "application/json",
                timeout or request_timeout(),
            )
        )
        if reply.status >= 300 and reply.status not in accept:
            raise refusal(self.address, f"{method} {path}", reply)
        return reply

    def decode(self, reply: Reply, shape: type[Shape]) -> Shape:
        try:
            return msgspec.json.decode(reply.body, type=shape)
        except msgspec.DecodeError as error:
            raise self.error(f"the reply can't be read ({error})") from None

    def error(self, problem: str) -> ServerError:
        return ServerError(f"{self.address}: {self.address.quoted(problem)}")

    def close(self) -> None:
        """A later request connects again."""
        nodes = self._nodes.pop(os.getpid(), None)
        for client in nodes.clients if nodes else ():
            client.close()

    def _connected(self) -> Nodes:
        # A forked process must leave its parent's sockets alone, so each has its own.
        nodes = self._nodes.get(os.getpid())
        if nodes is None:
            self._maker = maker = self._maker or self._identify()
            nodes = Nodes(self.address, [maker(self.address, url) for url in self.address.urls])
            nodes = self._nodes.setdefault(os.getpid(), nodes)
        return nodes

    def _identify(self) -> ClientMaker:
        probes = [PlainClient(self.address, url) for url in self.address.urls]
        try:
            reply = Nodes(self.address, probes, True).send(Request("GET", "/", None, "", request_timeout()))
        finally:
            for probe in probes:
                probe.close()
        is_elasticsearch = any(probe.is_elasticsearch for probe in probes)
        if reply.status == 401:
            raise refusal(self.address, "GET /", reply)
        # The version needs a cluster privilege, which kbpir does not ask for.
        if reply.status != 403:
            self._check_version(reply, is_elasticsearch)
        return ElasticsearchClient if is_elasticsearch else OpenSearchClient

    def _check_version(self, reply: Reply, is_elasticsearch: bool) -> None:
        try:
            version = msgspec.json.decode(reply.body)["version"]
            major, minor = map(int, version["number"].split(".")[:2])
        except (msgspec.DecodeError, LookupError, TypeError, ValueError):
            raise self.error(f"is neither Elasticsearch nor OpenSearch (status {reply.status})") from None
        product = "OpenSearch" if version.get("distribution") == "opensearch" else "Elasticsearch"
        if (major, minor) < (oldest := _OLDEST[product]):
            raise self.error(
                f"is {product} {version['number']}; kbpir needs {oldest[0]}.{oldest[1]} or later"
            )
        if product == "Elasticsearch" and not is_elasticsearch:
            raise self.error("sent no X-Elastic-Product header; a proxy must pass it on")


def refusal(address: Address, action: str, reply: Reply) -> ServerError:
    if reply.status != 401:
        return ServerError(f"{address}: {action} was refused ({describe(address, reply)})")
    problem = "the credentials were not accepted" if address.authorization else "needs credentials"
    return ServerError(
        f"{address}: {problem}; set KBPIR_ES_API_KEY, or KBPIR_ES_USERNAME and KBPIR_ES_PASSWORD"
    )


def describe(address: Address, reply: Reply) -> str:
    try:
        fields = msgspec.json.decode(reply.body, type=dict[str, Any])
    except msgspec.DecodeError:
        return f"status {reply.status}"
    cause = reason(fields.get("message") or fields.get("error") or "")
    return address.quoted(f"status {reply.status}: {cause}".removesuffix(": "))


def reason(error: Any) -> str:
    """Of an error object in a reply."""
    if not isinstance(error, dict):
        return str(error)
    root = (error.get("root_cause") or [error])[0]
    detail = f" ({root['caused_by'].get('reason')})" if "caused_by" in root else ""
    return f"{root.get('type')}: {root.get('reason')}{detail}"
