"""A server that is down, slow, busy or half working, with each client."""

import json
import socket
import threading
from itertools import count

import pytest

from kbpir import Linker, build_index
from kbpir.errors import ServerError
from tests.engines.relay import error, serving
from tests.engines.world import answer, write_kb
from tests.servers import index_names
from tests.wikis import run_kbpir

REJECTED = {"status": 429, "error": {"type": "es_rejected_execution_exception", "reason": "queue full"}}


@pytest.fixture
def kb(tmp_path):
    return write_kb(tmp_path / "kb.jsonl", Q1="Mara Quill", Q2="Saltmarsh")


@pytest.fixture
def linker(relay, kb):
    build_index(kb, relay.location)
    with Linker.open(relay.location) as linker:
        relay.seen.clear()
        yield linker


@pytest.fixture
def closed_port():
    """Held, so that nothing else can listen on it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def changing(path, change, times=None):
    """Alters the JSON of the replies to `path`."""
    seen = count()

    def meddle(request, forward):
        status, body = forward(request)
        if path in request.target and (times is None or next(seen) < times):
            change(body := json.loads(body))
        return status, body

    return meddle


def test_a_server_that_is_down(closed_port):
    done = run_kbpir("info", "--index", f"http://127.0.0.1:{closed_port}/kb")
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1
    assert done.stderr.startswith(f"kbpir: http://127.0.0.1:{closed_port}: no reply (")


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((200, b"<html>", {"content-type": "text/html"}), "neither Elasticsearch nor OpenSearch"),
        ((200, {"version": {"number": "7.17.0"}}, {}), "Elasticsearch 7.17.0; kbpir needs 8"),
        ((200, {"version": {"number": "9.1.0"}}, {}), "X-Elastic-Product"),
    ],
)
def test_another_kind_of_server(reply, message):
    with serving(lambda _: reply) as url, pytest.raises(ServerError, match=message):
        Linker.open(f"{url}/kb")


def test_each_server_gets_its_own_client(relay, linker, request):
    answer(linker, "Mara Quill")
    client = request.node.callspec.params["relay"]
    assert relay.seen
    assert all(seen.headers["user-agent"].startswith(f"{client}-py/") for seen in relay.seen)


def test_a_batch_costs_a_handful_of_requests(relay, linker):
    texts = [f"Mara Quill met Person{number} Number{number} in Saltmarsh." for number in range(300)]
    assert all(document.mentions[0].entity == "Q1" for document in linker.link_many(texts, method="ir"))
    assert len(relay.seen) < 20


def test_busy_replies_are_retried_within_bounds(relay, linker):
    for status in (429, 503):
        relay.seen.clear()
        relay.meddle = lambda *_, status=status: error(status, "busy_exception", "too much")
        with pytest.raises(ServerError, match=f"status {status}: busy_exception: too much.*tried 4 times"):
            answer(linker, "Mara Quill")
        assert len(relay.seen) == 4
    faults = [error(429, "busy", ""), None, error(503, "busy", "")]
    relay.meddle = lambda request, forward: faults.pop() if faults else forward(request)
    assert answer(linker, "Mara Quill") == "Q1"


def test_a_slow_server(relay, linker, monkeypatch):
    monkeypatch.setenv("KBPIR_ES_TIMEOUT", "0.2")
    released = threading.Event()
    relay.meddle = lambda *_: released.wait(30) and None
    with pytest.raises(ServerError, match=r"no reply within 0\.2 s"):
        answer(linker, "Mara Quill")
    released.set()


def test_the_next_node_takes_over(relay, linker, closed_port):
    live = relay.location.removeprefix("http://")
    with serving(lambda request: None if dead else relay(request)) as first:
        dead = False
        with Linker.open(f"{first},127.0.0.1:{closed_port},{live}") as spread:
            dead = True
            assert answer(spread, "Mara Quill") == "Q1"


def test_a_fault_inside_a_200_is_never_a_nil(relay, linker, monkeypatch):
    monkeypatch.setenv("KBPIR_ES_RETRIES", "1")
    failure = {"reason": {"type": "node_disconnected_exception", "reason": "gone"}}
    for fault, message in (
        (
            {"_shards": {"total": 2, "successful": 1, "failures": [failure]}},
            "a shard failed: node_disconnected",
        ),
        ({"_shards": {"total": 2, "successful": 1}}, "1 of 2 shards answered"),
        ({"timed_out": True}, "timed out"),
        (REJECTED, "queue full"),
        ({"status": 400, "error": {"type": "parsing_exception", "reason": "odd"}}, "parsing_exception: odd"),
    ):
        relay.meddle = changing("_msearch", lambda body, fault=fault: body.update(responses=[fault]))
        with pytest.raises(ServerError, match=message):
            answer(linker, "Mara Quill")
    relay.meddle = changing("_msearch", lambda body: body.update(responses=[]))
    with pytest.raises(ServerError, match="answered 0 of 1"):
        answer(linker, "Mara Quill")
    relay.meddle = changing("_msearch", lambda body: body.update(responses=[{"timed_out": True}]), times=1)
    assert answer(linker, "Mara Quill") == "Q1"


def test_loading_resends_only_what_was_rejected(relay, kb):
    sizes = []

    def take_one(request, forward):
        if "_bulk" not in request.target:
            return forward(request)
        lines = request.body.splitlines(keepends=True)
        sizes.append(len(lines) // 2)
        taken = json.loads(forward(request._replace(body=b"".join(lines[:2])))[1])["items"]
        return 200, {"items": taken + [{"index": REJECTED}] * (sizes[-1] - 1)}

    relay.meddle = take_one
    build_index(kb, relay.location)
    assert sizes[:2] == [2, 1]
    with Linker.open(relay.location) as linker:
        assert answer(linker, "Saltmarsh") == "Q2"


def test_every_request_of_a_build_may_lose_its_reply(relay, linker, tmp_path):
    lost = set()

    def lose_first(request, forward):
        reply, key = forward(request), (request.method, request.target, request.body)
        return reply if key in lost else lost.add(key)

    relay.meddle = lose_first
    build_index(write_kb(tmp_path / "new.jsonl", new="Mara Quill"), relay.location)
    assert answer(linker.refreshed(), "Mara Quill") == "new"


@pytest.mark.parametrize("fault", ["refused", "dropped"])
def test_a_failed_build_leaves_the_old_index_and_no_debris(relay, linker, tmp_path, fault):
    before = index_names(relay.location)

    def meddle(request, forward):
        if "_bulk" not in request.target or b"-names-" not in request.body:
            return forward(request)
        item = {"status": 201} if fault == "dropped" else {"status": 403, "error": {"reason": "disk full"}}
        return 200, {"items": [{"index": item}] * (request.body.count(b"\n") // 2)}

    relay.meddle = meddle
    with pytest.raises(ServerError, match="disk full" if fault == "refused" else "0 documents instead of"):
        build_index(write_kb(tmp_path / "new.jsonl", new="Mara Quill"), relay.location)
    assert index_names(relay.location) == before
    assert answer(linker.refreshed(), "Mara Quill") == "Q1"
