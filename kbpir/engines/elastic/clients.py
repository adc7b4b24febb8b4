"""All that differs between the two servers: each one's official client, sending ready-made bytes."""

import ssl
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import urllib3

from kbpir.engines.elastic.address import Address
from kbpir.errors import ServerError

_CONNECTIONS = 32
_STATUSES = range(300, 600)


class Request(NamedTuple):
    method: str
    target: str
    """The path and query, quoted."""
    body: bytes | None
    content_type: str
    timeout: float


class Reply(NamedTuple):
    status: int
    body: bytes | str


class NoReplyError(Exception):
    """Stands for the library's error that it is raised from."""

    def causes(self) -> list[BaseException]:
        """Outermost first."""
        causes: list[BaseException] = [self]
        while cause := causes[-1].__cause__ or causes[-1].__context__:
            causes.append(cause)
        return causes

    def is_tls_failure(self) -> bool:
        return any(type(cause) in (ssl.SSLError, ssl.SSLCertVerificationError) for cause in self.causes())

    def is_timeout(self) -> bool:
        return any(isinstance(cause, TimeoutError) for cause in self.causes())


class Client(Protocol):
    def send(self, request: Request) -> Reply: ...

    def close(self) -> None: ...


ClientMaker = Callable[[Address, str], Client]


class PlainClient:
    """For Kibana, and for asking a server what it is: either official client refuses the other's server."""

    def __init__(self, address: Address, url: str, **headers: str) -> None:
        self._pool = urllib3.PoolManager(ssl_context=address.tls(), retries=False, maxsize=_CONNECTIONS)
        self._url, self._headers = url, address.headers | headers
        self.is_elasticsearch = False

    def send(self, request: Request) -> Reply:
        try:
            response = self._pool.request(
                request.method,
                self._url + request.target,
                body=request.body,
                headers=self._headers | _headers(request),
                timeout=request.timeout,
            )
        except urllib3.exceptions.HTTPError as error:
            raise NoReplyError from error
        self.is_elasticsearch = response.headers.get("x-elastic-product") == "Elasticsearch"
        return Reply(response.status, response.data)

    def close(self) -> None:
        self._pool.clear()


class ElasticsearchClient:
    def __init__(self, address: Address, url: str) -> None:
        from elastic_transport import NodeConfig, Serializer
        from elasticsearch import Elasticsearch

        class Unparsed(Serializer):
            def loads(self, data: bytes) -> bytes:
                return data

            def dumps(self, data: Any) -> bytes:
                return data

        parts = urllib3.util.parse_url(url)
        node = NodeConfig(
            address.scheme,
            (parts.host or "").strip("[]"),
            _port(parts),
            address.path,
            ssl_context=address.tls(),
        )
        self._client = Elasticsearch(
            [node],
            headers=address.headers,
            serializers=dict.fromkeys(("application/json", "application/x-ndjson"), Unparsed()),
            connections_per_node=_CONNECTIONS,
            max_retries=0,
        )

    def send(self, request: Request) -> Reply:
        from elasticsearch import TransportError, UnsupportedProductError

        client = self._client.options(request_timeout=request.timeout, ignore_status=_STATUSES)
        try:
            response = client.perform_request(
                request.method, request.target, headers=_headers(request), body=request.body
            )
        except (TransportError, UnsupportedProductError) as error:
            raise NoReplyError from error
        return Reply(response.meta.status, response.body or b"")

    def close(self) -> None:
        self._client.close()


class OpenSearchClient:
    def __init__(self, address: Address, url: str) -> None:
        try:
            from opensearchpy import Urllib3HttpConnection
        except ImportError:
            raise ServerError(
                f"{address}: is OpenSearch; in kbpir's folder, run: pip install '.[opensearch]'"
            ) from None

        parts = urllib3.util.parse_url(url)
        self._connection = Urllib3HttpConnection(
            (parts.host or "").strip("[]"),
            _port(parts),
            use_ssl=address.scheme == "https",
            ssl_context=address.tls(),
            url_prefix=address.path,
            headers=address.headers,
            pool_maxsize=_CONNECTIONS,
        )

    def send(self, request: Request) -> Reply:
        from opensearchpy import TransportError

        try:
            status, _, body = self._connection.perform_request(
                request.method,
                request.target,
                None,
                request.body,
                request.timeout,
                _STATUSES,
                _headers(request),
            )
        except TransportError as error:
            raise NoReplyError from error
        return Reply(status, body)

    def close(self) -> None:
        self._connection.close()


def _headers(request: Request) -> dict[str, str]:
    return {"accept": "application/json"} | ({"content-type": request.content_type} if request.body else {})


def _port(url: urllib3.util.Url) -> int:
    return url.port or (443 if url.scheme == "https" else 80)
