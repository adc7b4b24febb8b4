import json
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest

from kbpir.options import LinkOptions
from kbpir.web import settings
from kbpir.web.link_api import ClientOptions
from tests.web.samples import ODD_ID, SENTENCE, app_client, entities
from tests.wikis import run_kbpir, write_jsonl


def test_an_answer_is_the_command_lines(client, kb_index, tmp_path):
    documents = [
        {"id": "a", "text": f"😀 {SENTENCE}", "source": {"page": 3}},
        {"id": 7, "text": SENTENCE, "mentions": [{"name": "Thornby", "note": 1}, {"start": 12, "end": 22}]},
        {"text": SENTENCE, "mentions": []},
    ]
    path = write_jsonl(tmp_path / "documents.jsonl", documents)
    lines = run_kbpir("link", path, "--index", kb_index, "--top", 2, "--field", "city").stdout.splitlines()
    options = {"top": 2, "fields": ["city"]}
    batch = client.post("/api/link/batch", json=documents, params=options).json()
    assert [entities(answer) for answer in batch] == [["P1", "L2"], ["L2", "P1"], []]
    assert batch[:2] == [json.loads(line) for line in lines[:2]]
    assert client.post("/api/link", json=documents[0], params=options).json() == batch[0]


def test_plain_text_keeps_its_offsets(client):
    text = "😀 a\r\nboat left Zürich Quay."
    answer = client.post("/api/link", content=text, headers={"content-type": "text/plain"}).json()
    assert [(text[m["start"] : m["end"]], m["entity"]) for m in answer["mentions"]] == [
        ("Zürich Quay", "007")
    ]


def test_options_hold_for_one_request(client):
    assert entities(client.post("/api/link?method=nil", json={"text": SENTENCE}).json()) == []
    assert entities(client.post("/api/link", json={"text": SENTENCE}).json()) == ["P1", "L2"]


def test_every_offered_method_explains_itself(client, wiki_server):
    document = {"text": "The singer Ada Finch left Port Elm.", "mentions": ["Ada Finch"]}
    # svm needs NLTK's data, and nil has nothing to explain.
    for method in set(client.get("/api/info").json()["methods"]) - {"svm", "nil"}:
        options = {"method": method, "explain": True, "min_article_tokens": 0}
        (mention,) = client.post(f"{wiki_server}/api/link", json=document, params=options).json()["mentions"]
        assert mention["candidates"][0]["entity"] == "Ada Finch", method


def test_the_operators_options_are_defaults(kb_index):
    with app_client(kb_index, options=LinkOptions(method="nil", top=1)) as client:
        assert entities(client.post("/api/link", json={"text": SENTENCE}).json()) == []
        answer = client.post("/api/link?method=dictionary", json={"text": SENTENCE}).json()
    assert [len(m["candidates"]) for m in answer["mentions"] if m["entity"]] == [1, 1]


def test_each_link_option_is_either_offered_or_withheld():
    withheld = set(LinkOptions.__struct_fields__) - set(ClientOptions.__struct_fields__)
    assert withheld == {"model", "web_endpoint", "chunker"}


def test_concurrent_clients_get_their_own_answers(client):
    names = [("Mara Quill", "P1"), ("Tobias Quill", "P2"), ("Thornby", "L2"), ("Saltmarsh", "L1")]

    def ask(number):
        document = {"id": number, "text": f"{' ' * number}a letter from {names[number % 4][0]}."}
        method = "nil" if number % 5 == 0 else "ranker"
        return client.post("/api/link", json=document, params={"method": method}).json()

    with ThreadPoolExecutor(32) as pool:
        for number, answer in enumerate(pool.map(ask, range(160))):
            assert (answer["id"], answer["mentions"][0]["start"]) == (number, number + 14)
            assert entities(answer) == ([] if number % 5 == 0 else [names[number % 4][1]])


def test_a_long_batch_keeps_its_order(client):
    answers = client.post("/api/link/batch", json=[SENTENCE, "a trip to Saltmarsh"] * 600).json()
    assert [answer["id"] for answer in answers] == list(range(1, 1201))
    assert [entities(answer) for answer in answers] == [["P1", "L2"], ["L1"]] * 600


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/api/link", b"{", 400, "body: "),
        ("/api/link", b'{"text": "caf\xe9"}', 400, "not UTF-8"),
        ("/api/link", b'{"text": "\\ud83d"}', 400, "body: "),
        ("/api/link", b'{"text": "a", "x": ' + b"[" * 100_000, 400, "nested too deeply"),
        ("/api/link", {"words": "a"}, 400, "`text`"),
        ("/api/link?method=best", {"text": "a"}, 400, "'best'"),
        ("/api/link?metod=ir", {"text": "a"}, 400, "`metod`"),
        ("/api/link?min_score=nan", {"text": "a"}, 400, "min_score"),
        ("/api/link?fields=shoe", {"text": "a"}, 400, "no such column"),
        (
            "/api/link/batch",
            ["a", {"text": "b", "mentions": [{"start": 0, "end": 9}]}],
            400,
            "document 2: mention 1",
        ),
        ("/api/link", {"text": "a" * (settings.MAX_TEXT + 1)}, 400, str(settings.MAX_TEXT)),
        ("/api/link", {"text": "a" * 2000, "mentions": [{"start": 0, "end": 2000}]}, 400, "spans more than"),
        ("/api/link", {"text": "a", "mentions": ["a"] * (settings.MAX_MENTIONS + 1)}, 400, "mentions"),
        ("/api/link/batch", ["a"] * (settings.MAX_DOCUMENTS + 1), 400, str(settings.MAX_DOCUMENTS)),
        ("/api/link/batch?explain=true", ["a" * 150_000] * 2, 413, "candidates are listed for at most"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_gets_one_line(client, path, body, status, cause):
    response = client.post(path, content=body if isinstance(body, bytes) else msgspec.json.encode(body))
    assert response.status_code == status
    assert cause in response.json()["detail"]
    assert "\n" not in response.json()["detail"]


def test_a_large_body_is_refused_whether_or_not_it_states_its_length(kb_index):
    body = b'{"text": "a"}'.ljust(1_000_001)
    with app_client(kb_index, max_megabytes=1) as client:
        assert client.post("/api/link", content=body[:-1]).status_code == 200
        assert client.post("/api/link", content=body).status_code == 413
        assert client.post("/api/link", content=iter([body])).status_code == 413


def test_entries_are_found_by_name_and_by_id(client):
    def search(q):
        return [entry["id"] for entry in client.get("/api/search", params={"q": q}).json()]

    assert set(search("quill")) == {"P1", "P2"}
    assert search("007") == ["007"]
    assert search("*") == []
    blank, odd, absent = client.get("/api/entries", params={"id": ["", ODD_ID, "X9"]}).json()
    assert (blank, odd["aliases"], absent) == (None, ["Gull Rock"], None)


def test_info_counts_the_entries(client):
    assert client.get("/api/info").json()["entries"] == 14
    assert client.get("/health").json() == {"status": "ok"}
