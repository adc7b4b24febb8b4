import shutil
import threading

import pytest

import kbpir
from kbpir.errors import ServerError
from kbpir.web import kb_api
from kbpir.web.live_index import LiveIndex
from tests.web.samples import app_client, entities
from tests.wikis import run_kbpir, write_jsonl

DOCUMENT = {"text": "a letter from Idris Vane", "mentions": ["Idris Vane"]}


@pytest.fixture
def index(kb_index, tmp_path):
    return shutil.copytree(kb_index, tmp_path / "index")


def vane(folder, entry_id):
    return write_jsonl(folder / "vane.jsonl", [{"id": entry_id, "name": "Idris Vane"}])


def test_the_next_request_sees_an_update_or_a_rebuild_and_none_fails_meanwhile(index, tmp_path):
    with app_client(index) as client:
        statuses, done = [], threading.Event()

        def keep_asking():
            while not done.wait(0.01):
                statuses.append(client.post("/api/link", json=DOCUMENT).status_code)

        def state():
            info = client.get("/api/info").json()
            versions.add(info["version"])
            return entities(client.post("/api/link", json=DOCUMENT).json()), info["entries"]

        versions = set()
        reader = threading.Thread(target=keep_asking)
        reader.start()
        try:
            assert state() == ([], 14)
            assert run_kbpir("update", vane(tmp_path, "P3"), "--index", index).returncode == 0
            assert state() == (["P3"], 15)
            assert run_kbpir("index", vane(tmp_path, "V1"), "--index", index).returncode == 0
            assert state() == (["V1"], 1)
        finally:
            done.set()
            reader.join()
    assert set(statuses) == {200}
    assert len(versions) == 3


def test_a_missing_index_fails_health_while_the_open_one_answers(index, tmp_path):
    with app_client(index) as client:
        index.rename(tmp_path / "away")
        health = client.get("/health")
        assert health.status_code == 503
        assert "no kbpir index here" in health.json()["detail"]
        assert entities(client.post("/api/link", json={"text": "a trip to Thornby"}).json()) == ["L2"]
        (tmp_path / "away").rename(index)
        assert client.get("/health").status_code == 200


def test_health_does_not_wait_for_an_engine_that_hangs(index, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(kb_api, "_HEALTH_SECONDS", 0.05)
    with app_client(index) as client:
        monkeypatch.setattr(LiveIndex, "current", lambda _: released.wait(30))
        health = client.get("/health")
        released.set()
    assert (health.status_code, "did not answer" in health.text) == (503, True)


def test_work_that_a_swap_cuts_short_is_done_again(index):
    live = LiveIndex(kbpir.Linker.open(index))

    def work(linker):
        if linker.entries(["P1"]) == [None]:
            return "from the new index"
        kbpir.update_index(index=index, delete="P1")
        raise ServerError("no such index")

    assert live.use(work) == "from the new index"
