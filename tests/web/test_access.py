"""Every request here goes to the test's own servers; other names appear only in headers."""

import json

import pytest

from kbpir.errors import InputError
from kbpir.options import LinkOptions
from scripts.serving import running_server
from tests.web.samples import SENTENCE, app_client, entities, other_site, shown

SEARCH = "/api/search?q=Thornby"
FETCH = "return fetch(arguments[0]).then((response) => response.text(), () => 'refused')"


@pytest.mark.parametrize("host", ["localhost:8000", "LOCALHOST", "127.0.0.1", "[::1]:8000"])
def test_loopback_names_are_answered(client, host):
    assert client.get(SEARCH, headers={"host": host}).status_code == 200


@pytest.mark.parametrize(
    "host", ["rebound.test:8000", "localhost.rebound.test", "127.0.0.1.test", "a@localhost", ""]
)
def test_a_rebound_name_is_refused(client, host):
    headers = {"host": host, "origin": f"http://{host}", "sec-fetch-site": "same-origin"}
    response = client.get(SEARCH, headers=headers)
    assert response.status_code == 403
    assert "--allow-host" in response.json()["detail"]


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "http://other.test"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:3333"},
        {"sec-fetch-site": "cross-site", "sec-fetch-dest": "script"},
        {"sec-fetch-site": "same-site", "sec-fetch-dest": "object"},
    ],
)
def test_another_origin_is_refused_before_any_work(client, headers):
    for response in (
        client.get(SEARCH, headers=headers),
        client.get("/reconcile", params={"queries": '{"q": {"query": "Thornby"}}'}, headers=headers),
        client.post("/reconcile", data={"queries": '{"q": {"query": "Thornby"}}'}, headers=headers),
        client.post("/rest/annotate", data={"text": SENTENCE}, headers=headers),
    ):
        assert response.status_code == 403
        assert "access-control-allow-origin" not in response.headers


def test_there_is_no_jsonp(client):
    response = client.get("/reconcile", params={"queries": '{"q": {"query": "Thornby"}}', "callback": "take"})
    assert response.json()["q"]["result"][0]["id"] == "L2"


def test_the_operator_can_allow_a_name_and_an_origin(kb_index):
    with app_client(kb_index, hosts=("KB.test",), origins=("https://App.test:443/",)) as client:
        headers = {"host": "kb.test:81", "origin": "https://app.test"}
        assert (
            client.get(SEARCH, headers=headers).headers["access-control-allow-origin"] == "https://app.test"
        )
        preflight = {
            "access-control-request-method": "POST",
            "access-control-request-headers": "content-type",
        }
        assert client.options("/api/link", headers=headers | preflight).status_code == 200
        assert client.get(SEARCH, headers={"origin": "http://app.test"}).status_code == 403
    with pytest.raises(InputError, match="expected a scheme and a host"):
        app_client(kb_index, origins=("app.test",))


def test_in_chromium_another_page_reads_the_manifest_and_nothing_else_until_allowed(
    browser, server, kb_index
):
    with other_site() as (site, _):
        browser.get(site)
        assert browser.execute_script(FETCH, server + SEARCH) == "refused"
        manifest = json.loads(browser.execute_script(FETCH, f"{server}/reconcile"))
        preview = manifest["preview"]["url"].replace("{{id}}", "L2")
        browser.execute_script(
            "document.body.appendChild(document.createElement('iframe')).src = arguments[0]", preview
        )
        browser.switch_to.frame(0)
        assert shown(browser, "h3")[0].text == "Thornby"
        browser.switch_to.default_content()
        with running_server(kb_index, "--allow-origin", site) as welcoming:
            assert json.loads(browser.execute_script(FETCH, welcoming + SEARCH))[0]["id"] == "L2"


def test_no_request_makes_the_server_call_out_or_open_a_file(client, tmp_path):
    with other_site() as (site, asked):
        for options in ({"web_endpoint": site}, {"model": str(tmp_path / "model")}, {"chunker": "spacy"}):
            response = client.post("/api/link", json={"text": SENTENCE}, params=options)
            assert (response.status_code, "unknown field" in response.text) == (400, True)
        assert client.get("/rest/annotate", params={"url": site}).status_code == 400
    assert asked == []


@pytest.mark.parametrize(("method", "status"), [("ranker", 403), ("web", 200)])
def test_the_web_method_is_the_operators_choice(kb_index, tmp_path, monkeypatch, method, status):
    monkeypatch.setenv("KBPIR_CACHE", str(tmp_path))
    with (
        other_site(b'{"query": {"search": [{"title": "Thornby"}]}}') as (site, asked),
        app_client(kb_index, options=LinkOptions(method=method, web_endpoint=site)) as client,
    ):
        response = client.post("/api/link?method=web", json={"text": "Thornby", "mentions": ["Thornby"]})
        is_offered = "web" in client.get("/api/info").json()["methods"]
    assert (response.status_code, is_offered, len(asked)) == (status, method == "web", method == "web")
    assert status == 403 or entities(response.json()) == ["L2"]
