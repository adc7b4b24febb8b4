import json

import numpy as np
import pandas as pd
import pytest
from reconciler import reconcile

from tests.web.samples import ODD_ID

pytestmark = pytest.mark.filterwarnings("ignore:::reconciler")


@pytest.fixture
def matches(server, monkeypatch):
    # The client still uses this name, which NumPy 2 dropped, for a cell with no candidates.
    monkeypatch.setattr(np, "NaN", np.nan, raising=False)

    def run(cells, **options):
        found = reconcile(pd.Series(cells), reconciliation_endpoint=f"{server}/reconcile", **options)
        return {row.input_value: row.id for row in found.itertuples() if row.match}

    return run


def result(client, **query):
    return client.post("/reconcile", data={"queries": json.dumps({"q0": query})}).json()["q0"]["result"]


def test_a_real_client_matches_a_column(matches):
    cells = ["Mara Quill", " Tobias Quill ", "Lantern Bay Rowing Club", "007", "Idris Vane", "Anna Reed"]
    assert matches(cells) == {
        "Mara Quill": "P1",
        " Tobias Quill ": "P2",
        "Lantern Bay Rowing Club": "O2",
        "007": "007",
    }


def test_a_type_decides_between_namesakes(matches):
    assert matches(["Silver Wren"]) == {}
    assert matches(["Silver Wren", "Thornby"], type_id="boat") == {"Silver Wren": "B1"}
    assert matches(["Silver Wren"], type_id="Inn") == {"Silver Wren": "B2"}


@pytest.mark.parametrize(("city", "matched"), [("Thornby", "S2"), ("saltmarsh", "S1"), ("Elsewhere", None)])
def test_another_column_decides_between_namesakes(matches, city, matched):
    assert matches(["Anna Reed"], property_mapping={"city": pd.Series([city])}).get("Anna Reed") == matched


def test_a_contradicted_candidate_is_offered_but_not_matched(client):
    city = {"pid": "city", "v": [{"id": "L2", "name": "Thornby"}]}
    best = result(client, query="Mara Quill", properties=[city])[0]
    assert (best["id"], best["match"]) == ("P1", False)


def test_namesakes_are_offered_in_order_and_within_the_limit(client):
    first, second = result(client, query="Anna Reed")
    assert {first["id"], second["id"]} == {"S1", "S2"}
    assert 100 > first["score"] >= second["score"] > 0
    assert first["type"] == [{"id": "person", "name": "person"}]
    assert result(client, query="Anna Reed", limit=1) == [first]
    assert result(client, properties=[{"pid": "city", "v": "Thornby"}]) == result(client, query=" ") == []


def test_a_title_is_no_surer_for_being_an_id(wiki_server, client):
    queries = json.dumps({"title": {"query": "Port Elm"}})
    found = client.get(f"{wiki_server}/reconcile", params={"queries": queries}).json()["title"]["result"]
    link = client.post(f"{wiki_server}/api/link", json={"text": "Port Elm", "mentions": ["Port Elm"]}).json()
    assert found[0]["id"] == "Port Elm"
    assert found[0]["score"] == pytest.approx(100 * link["mentions"][0]["score"], abs=0.1)


def test_every_service_in_the_manifest_answers(client):
    manifest = client.get("/reconcile").json()

    def ask(service, **parameters):
        return client.get(service["service_url"] + service["service_path"], params=parameters).json()

    assert manifest["versions"] == ["0.2"]
    assert {"name", "identifierSpace", "schemaSpace"} <= manifest.keys()
    assert "Captain of the ferry" in client.get(manifest["view"]["url"].replace("{{id}}", "P1")).text
    assert client.get(manifest["view"]["url"].replace("{{id}}", "X9")).status_code == 404
    suggested = ask(manifest["suggest"]["entity"], prefix="Quill")["result"]
    assert {each["id"] for each in suggested} == {"P1", "P2"}
    assert ask(manifest["suggest"]["entity"], prefix="Quill", cursor=1)["result"] == suggested[1:]
    assert ask(manifest["suggest"]["property"], prefix="Ci")["result"] == [{"id": "city", "name": "city"}]
    assert {"id": "city", "name": "city"} in ask(manifest["extend"]["propose_properties"], type="town")[
        "properties"
    ]


def test_data_extension(client):
    extend = {"ids": ["P1", ODD_ID, "X9"], "properties": [{"id": "city"}, {"id": "aliases"}]}
    assert client.post("/reconcile", data={"extend": json.dumps(extend)}).json() == {
        "meta": [{"id": "city", "name": "city"}, {"id": "aliases", "name": "aliases"}],
        "rows": {
            "P1": {"city": [{"str": "Saltmarsh"}], "aliases": [{"str": "Captain Quill"}]},
            ODD_ID: {"city": [], "aliases": [{"str": "Gull Rock"}]},
            "X9": {"city": [], "aliases": []},
        },
    }


def test_a_wrong_or_oversized_batch_is_refused(client):
    assert client.post("/reconcile", data={"queries": "[1]"}).json()["detail"].startswith("queries: ")
    batch = {f"q{number}": {"query": "a"} for number in range(1001)}
    assert client.post("/reconcile", data={"queries": json.dumps(batch)}).status_code == 413
