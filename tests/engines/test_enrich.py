"""`kbpir enrich`."""

import json
import subprocess
import sys
import threading
from itertools import count

import pytest
from typer.testing import CliRunner

from kbpir import build_index, update_index
from kbpir.cli.app import make_app
from kbpir.engines.elastic.batches import lines, write_many
from kbpir.engines.elastic.layout import Layout
from kbpir.errors import InputError
from tests.engines.relay import Relay, error, serving
from tests.engines.world import write_kb
from tests.wikis import run_kbpir

TEXTS = {"Q1": "Yesterday Mara Quill sailed.", "Q2": "Fog lay over Saltmarsh today."}


class News:
    """An index of the user's own, beside a kbpir index."""

    def __init__(self, location, folder):
        build_index(write_kb(folder / "kb.jsonl", Q1="Mara Quill", Q2="Saltmarsh"), location)
        layout = Layout.at(location)
        self.location, self.server, self.name = location, layout.server, layout.name("news")

    def put(self, documents, **more):
        action = {"_index": self.name, **more}
        write_many(
            self.server, (lines({"index": action | {"_id": key}}, one) for key, one in documents.items())
        )
        self.server.call("POST", f"/{self.name}/_refresh")

    def hits(self, suffix=""):
        self.server.call("POST", f"/{self.name}{suffix}/_refresh")
        found = self.server.call("POST", f"/{self.name}{suffix}/_search", {"size": 10_000, "version": True})
        return {hit["_id"]: hit for hit in found["hits"]["hits"]}

    def ids(self):
        return {key: hit["_source"].get("entities", {}).get("ids") for key, hit in self.hits().items()}

    def enrich(self, *options, source=None, index=None):
        arguments = [
            "enrich",
            source or self.name,
            "--index",
            index or self.location,
            "-m",
            "dictionary",
            "-j",
            "1",
        ]
        done = CliRunner().invoke(make_app(["enrich"]), [*arguments, *options], catch_exceptions=False)
        assert done.exit_code == 0
        return done.stderr


@pytest.fixture
def news(server_location, tmp_path):
    return News(server_location, tmp_path)


def test_entities_are_ready_for_aggregations(news):
    news.put(
        {
            "a": {"text": f"{TEXTS['Q1']} So did Idris Vane."},
            "b": {"text": list(TEXTS.values())},
            "c": {"n": 1},
        }
    )
    assert "enriched: 2, up to date: 0, without text: 1" in news.enrich()
    found = news.hits()["a"]["_source"]["entities"]
    assert (found["titles"], "Idris Vane" in found["nil_names"]) == (["Mara Quill"], True)
    assert {"start": 10, "end": 20, "entity": "Q1"}.items() < next(
        m for m in found["mentions"] if m["entity"]
    ).items()
    body = {"size": 0, "aggs": {"top": {"terms": {"field": "entities.ids"}}}}
    buckets = news.server.call("POST", f"/{news.name}/_search", body)["aggregations"]["top"]["buckets"]
    assert [(bucket["key"], bucket["doc_count"]) for bucket in buckets] == [("Q1", 2), ("Q2", 1)]


def test_a_rerun_does_only_what_is_out_of_date(news):
    news.put({key: {"text": text} for key, text in (TEXTS | {"x": TEXTS["Q1"]}).items()})
    news.enrich()
    assert "enriched: 0, up to date: 3" in news.enrich()
    with pytest.raises(InputError, match="no document has text in 'txet'"):
        news.enrich("--text-field", "txet")
    assert news.ids() == {"Q1": ["Q1"], "Q2": ["Q2"], "x": ["Q1"]}
    for key, text in (("Q2", TEXTS["Q1"]), ("x", None)):
        news.server.call("POST", f"/{news.name}/_update/{key}", {"doc": {"text": text}}, refresh="true")
    assert "enriched: 2, up to date: 1" in news.enrich()
    assert news.ids() == {"Q1": ["Q1"], "Q2": ["Q1"], "x": []}
    update_index(index=news.location, delete="Q1")
    news.enrich()
    assert news.ids() == {"Q1": [], "Q2": [], "x": []}


def test_the_first_document_loses_its_text(news):
    news.put({key: {"text": text} for key, text in TEXTS.items()})
    news.enrich()
    for key, change in (("Q1", {"text": None}), ("Q2", {"tag": "moves it to the end"})):
        news.server.call("POST", f"/{news.name}/_update/{key}", {"doc": change}, refresh="true")
    news.enrich()
    assert news.ids() == {"Q1": [], "Q2": ["Q2"]}


def test_queries_inner_fields_and_routing(news):
    news.server.call("PUT", f"/{news.name}", {"settings": {"number_of_shards": 3}})
    news.put(
        {"a": {"n": 1, "post": {"body": TEXTS["Q1"]}}, "b": {"n": 2, "post.body": TEXTS["Q2"]}}, routing="r"
    )
    news.enrich("--text-field", "post.body", "--query", "n:1")
    assert news.ids() == {"a": ["Q1"], "b": None}
    news.enrich("--text-field", "post.body", "--query", '{"query": {"term": {"n": 2}}}')
    assert news.ids() == {"a": ["Q1"], "b": ["Q2"]}


def test_a_target_index_and_an_embedded_engine(news, tmp_path):
    build_index(tmp_path / "kb.jsonl", tmp_path / "index")
    news.put({key: {"text": text} for key, text in TEXTS.items()})
    before, where = news.hits(), {"source": f"{news.location}-news", "index": str(tmp_path / "index")}
    for counts in ("enriched: 2, up to date: 0", "enriched: 0, up to date: 2"):
        assert counts in news.enrich("--target-index", f"{news.name}-out", "--target-field", "found", **where)
    results = [hit["_source"] for hit in news.hits("-out").values()]
    assert {one["source_id"]: one["found"]["ids"] for one in results} == {"Q1": ["Q1"], "Q2": ["Q2"]}
    assert news.hits() == before


def test_mistakes_change_nothing(news, tmp_path):
    news.server.call(
        "PUT", f"/{news.name}", {"mappings": {"dynamic": False, "properties": {"tags": {"type": "keyword"}}}}
    )
    news.server.call("PUT", f"/{news.name}-lossy", {"mappings": {"_source": {"excludes": ["vector"]}}})
    news.put({"a": {"text": TEXTS["Q1"], "entities": {"mine": 1}}})
    build_index(tmp_path / "kb.jsonl", tmp_path / "index")
    before = news.hits()
    for options, where, message in (
        ((), {}, "document a: has a field 'entities' of its own"),
        (("--target-field", "tags"), {}, "has a field 'tags' of its own"),
        (("--target-field", "text"), {}, "would overwrite the text"),
        (("--target-field", "found", "--text-field", "body"), {}, "no document has text in 'body'"),
        (("--target-index", news.name), {}, "kbpir did not make it"),
        (("--query", "{nonsense"), {}, "--query"),
        ((), {"source": f"{news.name}-absent"}, "there is no index"),
        ((), {"source": f"{news.name}-lossy"}, "updates would lose"),
        ((), {"source": news.name.replace("news", "articles")}, "kbpir's own"),
        ((), {"index": str(tmp_path / "index")}, "is a folder"),
    ):
        with pytest.raises(InputError, match=message):
            news.enrich(*options, **where)
    assert news.hits() == before


def test_edits_made_meanwhile_are_kept(news, relay):
    news.put({key: {"text": TEXTS["Q1"]} for key in ("retold", "tagged", "deleted")})
    writes = count()

    def edit_first(request, forward):
        if "_bulk" in request.target and next(writes) == 0:
            news.put({"retold": {"text": TEXTS["Q2"]}, "tagged": {"text": TEXTS["Q1"], "tag": "new"}})
            news.server.call("DELETE", f"/{news.name}/_doc/deleted")
        return forward(request)

    relay.meddle = edit_first
    assert "enriched: 2," in news.enrich(index=relay.location)
    assert news.ids() == {"retold": ["Q2"], "tagged": ["Q1"]}
    assert news.hits()["tagged"]["_source"]["tag"] == "new"


def test_a_page_whose_reply_is_lost_is_read_again(news, relay):
    news.put({str(number): {"text": TEXTS["Q1"]} for number in range(600)})
    pages = count()

    def lose_first(request, forward):
        reply = forward(request)
        return None if request.target == "/_search/scroll" and next(pages) == 0 else reply

    relay.meddle = lose_first
    assert "enriched: 600, up to date: 0," in news.enrich(index=relay.location)
    assert {hit["_version"] for hit in news.hits().values()} == {2}


def test_a_failure_midway_ends_the_command(news, relay):
    news.put({str(number): {"text": TEXTS["Q1"]} for number in range(1600)})
    relay.meddle = lambda request, forward: (
        error(403, "security_exception", "no writing") if "_bulk" in request.target else forward(request)
    )
    done = run_kbpir("enrich", news.name, "--index", relay.location, "-m", "dictionary", "-j", "1")
    assert done.returncode == 1
    assert done.stderr.endswith("was refused (status 403: security_exception: no writing)\n")


def test_ten_thousand_documents_killed_midway(news, server_url):
    documents = {
        str(number): {
            "text": f"{TEXTS[f'Q{number % 2 + 1}']} ({number})",
            "n": 2**53 + number,
            "deep": {"é": [0.1, None]},
        }
        for number in range(10_000)
    }
    news.put(documents)
    relay, writes, midway = Relay(server_url), count(), threading.Event()

    def kill_midway(request, forward):
        reply = forward(request)
        if "_bulk" in request.target and next(writes) == 19:
            process.kill()
            midway.set()
        return reply

    relay.meddle = kill_midway
    with serving(relay) as url:
        location = f"{url}/{news.location.rpartition('/')[2]}"
        command = [
            sys.executable,
            "-m",
            "kbpir",
            "enrich",
            news.name,
            "--index",
            location,
            "-m",
            "dictionary",
            "-j",
            "2",
        ]
        with subprocess.Popen(command) as process:
            assert process.wait(240) < 0 and midway.wait(10)
    assert "enriched: 5,000, up to date: 5,000" in news.enrich()
    hits = news.hits()
    assert {hit["_version"] for hit in hits.values()} == {2}
    assert all(hit["_source"].pop("entities")["ids"] == [f"Q{int(key) % 2 + 1}"] for key, hit in hits.items())
    assert [
        key for key, one in documents.items() if json.dumps(hits[key]["_source"]) != json.dumps(one)
    ] == []
