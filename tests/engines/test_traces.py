"""Traces, and the Kibana objects that show them."""

import json
import re
from collections import Counter
from email import message_from_bytes

import pytest

from kbpir import Linker, build_index
from kbpir.engines.elastic.layout import Layout, definition
from kbpir.errors import InputError, ServerError
from kbpir.kibana.install import install
from kbpir.kibana.views import saved_objects
from kbpir.traces import delete_run, list_runs, trace
from tests.engines.relay import serving
from tests.engines.world import write_kb
from tests.wikis import run_kbpir, write_jsonl

TEXT = "The planet Mercury is near the sun, said Idris Vane \ud800."
LOCATION = "http://search.example:9200/news"
# From the schemas of Kibana's source, which refuse other attributes.
ALLOWED = {
    "search": "title description columns sort grid hideChart kibanaSavedObjectMeta timeRestore hits version",
    "dashboard": "title description kibanaSavedObjectMeta timeRestore timeFrom timeTo controlGroupInput "
    "panelsJSON optionsJSON hits version",
}


@pytest.fixture
def linker(server_location, tmp_path):
    entries = [
        {"id": "planet", "name": "Mercury", "description": "The planet nearest the sun."},
        {"id": "metal", "name": "Mercury", "description": "A liquid metal, heavy for a planet."},
    ]
    build_index(write_jsonl(tmp_path / "kb.jsonl", entries), server_location)
    with Linker.open(server_location, method="ir", explain=True) as linker:
        yield linker


def traced(linker, count, run, sample=1.0):
    documents = [{"id": f"d{n}", "text": TEXT, "mentions": ["Mercury", "Idris Vane"]} for n in range(count)]
    linked = list(linker.link_many(documents))
    assert list(trace(linker, linked, run, sample)) == linked


def records(linker, query="*"):
    list_runs(linker.store)
    layout = linker.store.layout
    body = {"size": 1000, "sort": ["mention", "rank"], "query": {"query_string": {"query": query}}}
    return [
        hit["_source"]
        for hit in layout.server.call("POST", f"/{layout.name('matches')}/_search", body)["hits"]["hits"]
    ]


def test_a_record_for_each_mention_and_candidate(linker):
    traced(linker, 1, "first")
    planet, metal, nil = records(linker)
    assert [(one["title"], one["entity"], one["rank"], one["won"]) for one in (planet, metal, nil)] == [
        ("Mercury", "planet", 1, True),
        ("Mercury", "metal", 2, False),
        ("NIL", None, 1, True),
    ]
    assert {
        "run": "first",
        "document": "d0",
        "name": "Mercury",
        "start": 11,
        "method": "ir",
    }.items() < metal.items()
    assert planet["routes"] and "sun" in planet["context_words"] and "near the sun" in planet["context"]
    assert planet["scores"]["bm25"] > metal["scores"]["bm25"] > 0
    assert planet["margin"] == pytest.approx(planet["score"] - metal["score"], abs=1e-3)


def test_sampling_listing_and_deleting(linker):
    assert list_runs(linker.store) == []
    for run in ("a *", "a b", "a b"):
        traced(linker, 100, run, 0.3)
    first, second = list_runs(linker.store)
    assert 30 < first.mentions == second.mentions < 90
    assert set(Counter(one["document"] for one in records(linker)).values()) == {6}
    assert delete_run(linker.store, "a *") == first.records
    assert list_runs(linker.store) == [second]
    with pytest.raises(InputError, match="no traced run is called 'a'"):
        delete_run(linker.store, "a")


def test_the_commands(linker, server_location):
    link = ("link", "-", "--index", server_location)
    done = run_kbpir(*link, "--trace", "--trace-run", "cli", stdin="We saw Mercury near the sun.")
    assert done.stdout == run_kbpir(*link, stdin="We saw Mercury near the sun.").stdout != ""
    assert run_kbpir("traces", "--index", server_location).stdout.splitlines()[1].startswith("cli\t")
    assert run_kbpir("traces", "--index", server_location, "--delete", "cli").returncode == 0
    assert records(linker) == []


def test_a_folder_has_no_traces(tmp_path):
    build_index(write_kb(tmp_path / "kb.jsonl", Q1="Mara Quill"), tmp_path / "index")
    with (
        Linker.open(tmp_path / "index") as linker,
        pytest.raises(InputError, match="tracing needs --index http"),
    ):
        trace(linker, [], None, 1.0)


def test_the_saved_objects_fit_the_indexes(linker):
    traced(linker, 1, "first")
    layout, fields = linker.store.layout, definition("matches")["mappings"]["properties"]
    found = {}
    for saved in saved_objects(layout):
        attributes = saved["attributes"]
        if saved["type"] == "index-pattern" and not attributes["title"].endswith("-updates"):
            layout.server.call("GET", f"/{attributes['title']}/_count")
        elif saved["type"] in ("search", "visualization"):
            query = json.loads(attributes["kibanaSavedObjectMeta"]["searchSourceJSON"])["query"]["query"]
            lucene = query.replace(" and ", " AND ").replace(" < ", ":<").replace(": ", ":")
            found[attributes["title"].partition("] ")[2]] = len(records(linker, lucene or "*"))
            grouped = re.findall(r'"field": "(\w+)"', attributes.get("visState", ""))
            assert all(fields[name]["type"] == "keyword" for name in grouped)
            assert {*attributes.get("columns", ()), *dict(attributes.get("sort", ()))} <= fields.keys()
    assert (found["NILs"], found["Candidates of a name"], found["Which search found the winner"]) == (1, 3, 2)


class Kibana:
    """Checks an import as Kibana's documentation describes it."""

    def __init__(self):
        self.spaces = {}

    def __call__(self, request):
        path = re.fullmatch(r"/base(?:/s/(\w+))?/api/saved_objects/_import\?overwrite=true", request.target)
        if request.headers.get("authorization") != "Basic YW5hOnMzY3I=":
            return 401, {"message": "unable to authenticate user [ana]"}, {}
        if not path or request.method != "POST":
            return 404, {"error": "Not Found", "message": "Not Found"}, {}
        form = message_from_bytes(
            f"content-type: {request.headers['content-type']}\n\n".encode() + request.body
        )
        (part,) = form.get_payload()
        is_file = part.get_param("name", header="content-disposition") == "file"
        if "kbn-xsrf" not in request.headers or not is_file or not part.get_filename().endswith(".ndjson"):
            return 400, {"error": "Bad Request"}, {}
        objects = {(one["type"], one["id"]): one for one in map(json.loads, part.get_payload().splitlines())}
        errors = [
            {"type": kind, "id": key, "error": {"type": fault}}
            for (kind, key), one in objects.items()
            if (fault := self.fault(one, objects))
        ]
        if not errors:
            self.spaces[path[1]] = list(objects.values())
        results = [{"id": key, "destinationId": "copy"} if path[1] else {"id": key} for _, key in objects]
        return 200, {"success": not errors, "errors": errors, "successResults": results}, {}

    def fault(self, saved, objects):
        attributes = saved["attributes"]
        if any((one["type"], one["id"]) not in objects for one in saved["references"]):
            return "missing_references"
        wanted = [
            f"{one['panelIndex']}:{one['panelRefName']}"
            for one in json.loads(attributes.get("panelsJSON", "[]"))
        ]
        wanted += re.findall(
            r'"indexRefName": "([^"]+)"',
            attributes.get("kibanaSavedObjectMeta", {}).get("searchSourceJSON", ""),
        )
        is_allowed = saved["type"] not in ALLOWED or attributes.keys() <= set(ALLOWED[saved["type"]].split())
        is_whole = (
            set(wanted) <= {one["name"] for one in saved["references"]} and saved["typeMigrationVersion"]
        )
        return None if is_allowed and is_whole else "unknown"


def test_installing_and_exporting(tmp_path):
    kibana, file = Kibana(), tmp_path / "objects.ndjson"
    with serving(kibana) as url:
        login = url.replace("://", "://ana:s3cr@") + "/base/"
        done = run_kbpir("kibana", login, "--index", LOCATION, "--export", file)
        assert done.stderr.endswith(f" {url}/base/app/dashboards#/view/kbpir-news-dashboard\n")
        assert install(login, "team", kibana.spaces[None]) == f"{url}/base/s/team/app/dashboards#/view/copy"
    assert kibana.spaces["team"] == list(map(json.loads, file.read_text().splitlines()))
    assert {one["type"] for one in kibana.spaces[None]} == {
        "index-pattern",
        "search",
        "visualization",
        "dashboard",
    }


def test_failed_installs():
    objects = saved_objects(Layout.at(LOCATION))
    with serving(Kibana()) as url:
        login = url.replace("://", "://ana:s3cr@")
        with pytest.raises(ServerError, match="missing_references"):
            install(f"{login}/base", None, objects[-1:])
        with pytest.raises(ServerError, match="status 404"):
            install(login, None, objects)
        with pytest.raises(ServerError, match="credentials were not accepted"):
            install(login.replace("s3cr", "wrong"), None, objects)
        with pytest.raises(InputError, match="--space"):
            install(login, "My Team", objects)
