"""Loopback servers: a base for mocks, and a stand-in for Elasticsearch 8 that relays to the test server."""

import json
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from kbpir.engines.elastic.address import parse_address
from kbpir.engines.elastic.clients import PlainClient, Request

_MEDIA_TYPE = re.compile(
    r"application/(?:(json|x-ndjson)|vnd\.elasticsearch\+(json|x-ndjson); ?compatible-with=([78]))"
)


class Seen(NamedTuple):
    method: str
    target: str
    headers: dict
    body: bytes


@contextmanager
def serving(respond, tls=None):
    """Yields the URL. `respond` gives a status, a body and headers, or None to hang up."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def handle_one_request(self):
            self.close_connection = True
            with suppress(OSError):
                super().handle_one_request()

        def answer(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            headers = {name.lower(): value for name, value in self.headers.items()}
            reply = respond(Seen(self.command, self.path, headers, body))
            if reply is None:
                self.close_connection = True
                return
            status, content, headers = reply
            content = content if isinstance(content, bytes) else json.dumps(content).encode()
            self.send_response(status)
            for name, value in (
                {"content-type": "application/json", "content-length": len(content)} | headers
            ).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = do_PUT = do_DELETE = answer

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    if tls:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()


def error(status, kind, reason):
    return status, {
        "error": {"root_cause": [{"type": kind, "reason": reason}], "type": kind},
        "status": status,
    }


class Relay:
    """Passes requests on, as Elasticsearch 8 or as OpenSearch. A test may set `meddle` to inject faults."""

    def __init__(self, upstream, as_elasticsearch=True):
        address = parse_address(upstream)
        self._client = PlainClient(address, address.urls[0])
        self._as_elasticsearch = as_elasticsearch
        self.seen = []
        self.meddle = lambda request, forward: forward(request)

    def __call__(self, request):
        self.seen.append(request)
        reply = self._media_type_error(request) or self.meddle(request, self._forward)
        if reply is None:
            return None
        headers = {"x-elastic-product": "Elasticsearch"} if self._as_elasticsearch and reply[0] != 401 else {}
        if "compatible-with" in request.headers.get("accept", ""):
            headers["content-type"] = "application/vnd.elasticsearch+json;compatible-with=8"
        return *reply, headers

    def _media_type_error(self, request):
        named = [request.headers.get("accept", "application/json")]
        named += [request.headers.get("content-type", "")] if request.body else []
        matches = [_MEDIA_TYPE.fullmatch(name) for name in named]
        if not all(matches) or (not self._as_elasticsearch and any(match[3] for match in matches)):
            return error(406, "media_type_header_exception", f"{named} is not supported")
        if len({match[3] for match in matches}) > 1:
            return error(
                400, "media_type_header_exception", "a compatible version is required on both headers"
            )
        takes_lines = request.target.partition("?")[0].endswith(("/_bulk", "/_msearch"))
        if takes_lines and not request.body.endswith(b"\n"):
            return error(400, "illegal_argument_exception", "the request must be terminated by a newline")
        if not takes_lines and "ndjson" in named[-1]:
            return error(406, "media_type_header_exception", f"{named[-1]} is not supported")
        return None

    def _forward(self, request):
        if request.target == "/":
            product = (
                {"number": "8.19.11"}
                if self._as_elasticsearch
                else {"number": "3.5.0", "distribution": "opensearch"}
            )
            return 200, {"version": product}
        kind = "x-ndjson" if "ndjson" in request.headers.get("content-type", "") else "json"
        reply = self._client.send(
            Request(request.method, request.target, request.body or None, f"application/{kind}", 120)
        )
        return reply.status, reply.body
