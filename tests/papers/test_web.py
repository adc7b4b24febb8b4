"""Every request here goes to a server on the loopback interface."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import pairwise
from urllib.parse import parse_qsl, urlsplit

import pytest

from kbpir.errors import InputError, ServerError
from kbpir.linking.papers import web_search

RESULTS = {
    "mercury": ["Quicksilver", "Mercury (planet)", "Mercury (element)", "Mercury (god)"],
    "hermes": ["Mercury (god)", "Mercury (planet)"],
    "freddie": ["Freddie Mercury", "Mercury (planet)"],
}


class Api(BaseHTTPRequestHandler):
    def do_GET(self):
        asked = dict(parse_qsl(urlsplit(self.path).query))
        self.server.requests.append(asked | {"agent": self.headers["User-Agent"], "time": time.monotonic()})
        hits = [{"ns": 0, "title": title} for title in RESULTS.get(asked["srsearch"], [])]
        status, body = self.server.faults.pop(0) if self.server.faults else (200, {"query": {"search": hits}})
        self.send_response(status)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def api(monkeypatch):
    monkeypatch.setattr(web_search, "INTERVAL", 0.001)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Api) as server:
        server.requests, server.faults, server.url = (
            [],
            [],
            f"http://127.0.0.1:{server.server_port}/w/api.php",
        )
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def linker(indexed):
    pages = dict.fromkeys(["Mercury (planet)", "Mercury (element)", "Mercury (god)"], "An article.")
    pages["Quicksilver"] = "#REDIRECT [[Mercury (element)]]"
    kb = [{"id": "E1", "name": "Hg", "wikipedia": "Mercury (element)"}, "Mercury (planet)"]
    return indexed(pages, kb)


def link(linker, api, *names):
    return linker.link("A private text.", names, method="web", web_endpoint=api.url, top=9).mentions


def test_inverse_ranks(linker, api):
    (found,) = link(linker, api, "Mercury")
    assert [one.entity for one in found.candidates] == ["E1", "Mercury (planet)", None]
    assert [one.score for one in found.candidates] == pytest.approx([4 / 7, 2 / 7, 1 / 7], abs=1e-4)


def test_an_outside_page_an_unknown_page_or_no_result_is_nil(linker, api):
    assert [one.entity for one in link(linker, api, "Hermes", "Freddie", "Zorp")] == [None] * 3


def test_a_name_is_sent_once_as_plain_words_and_without_its_text(linker, api):
    for _ in range(2):
        link(linker, api, "Mercury", "MERCURY", 'insource:"a*" OR -b Coca-Cola', "*")
    assert [one["srsearch"] for one in api.requests] == ["mercury", "insource a or b coca-cola"]
    assert all(one["agent"].startswith("kbpir/") and one["list"] == "search" for one in api.requests)
    assert "private" not in str(api.requests)


def test_requests_are_spaced_out_across_callers(linker, api, monkeypatch):
    monkeypatch.setattr(web_search, "INTERVAL", 0.05)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: link(linker, api, name), "abcd"))
    assert [later["time"] - one["time"] >= 0.05 for one, later in pairwise(api.requests)] == [True] * 3


def test_a_busy_server_is_asked_again(linker, api):
    api.faults += [(429, ""), (503, "")]
    assert link(linker, api, "Mercury")[0].entity == "E1"


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ([(503, "")] * 4, "HTTP 503"),
        ([(403, "")], "HTTP 403"),
        ([(200, {"error": {"code": "off", "info": "Search is disabled"}})], "Search is disabled"),
        ([(200, "<html>")], "not a reply of MediaWiki's api.php"),
    ],
)
def test_a_failure_is_an_error_and_is_not_cached(linker, api, faults, message):
    api.faults += faults
    with pytest.raises(ServerError, match=message):
        link(linker, api, "Mercury")
    assert link(linker, api, "Mercury")[0].entity == "E1"


def test_the_endpoint_must_be_a_url():
    with pytest.raises(InputError, match="--web-endpoint must be a URL"):
        web_search.WebSearch("api.php")


def test_the_default_endpoint_is_that_of_the_wiki_or_language(linker, indexed):
    # Only the address is worked out.
    assert web_search.default_endpoint(linker.engine.manifest) == "https://en.wikipedia.org/w/api.php"
    dutch = indexed(kb=["Delft"], language="nl").engine.manifest
    assert web_search.default_endpoint(dutch) == "https://nl.wikipedia.org/w/api.php"
