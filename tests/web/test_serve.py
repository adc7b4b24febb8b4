import signal
import socket
import subprocess
import sys

import pytest

from scripts import server_load
from scripts.serving import running_server
from tests.web.samples import SENTENCE, entities
from tests.wikis import run_kbpir


def assert_one_line(run, cause):
    assert run.returncode == 1
    assert cause in run.stderr
    assert run.stderr.count("\n") == 1


def test_a_missing_extra_is_named():
    program = "import sys; sys.modules['fastapi'] = None; from kbpir.cli.app import main; main()"
    run = subprocess.run([sys.executable, "-c", program, "serve"], capture_output=True, text=True, timeout=60)
    assert_one_line(run, "pip install '.[serve]'")


def test_a_mistake_stops_the_server_from_starting(kb_index, tmp_path):
    assert_one_line(run_kbpir("serve", "--index", tmp_path, "--port", 0), "no kbpir index here")
    assert_one_line(run_kbpir("serve", "--index", kb_index, "--port", 0, "--field", "shoe"), "no such column")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert_one_line(run_kbpir("serve", "--index", kb_index, "--port", taken.getsockname()[1]), "in use")


def test_it_listens_on_loopback_logs_no_text_and_stops_cleanly(kb_index, client):
    command = [sys.executable, "-m", "kbpir", "serve", "--index", kb_index, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = server.stderr.readline().split()[2]
            assert url.startswith("http://127.0.0.1:")
            assert client.get(f"{url}/rest/annotate", params={"text": SENTENCE}).status_code == 200
            server.send_signal(signal.SIGINT)
            assert (*server.communicate(timeout=30), server.returncode) == ("", "", 0)
        finally:
            server.kill()


def test_several_processes_take_the_options(kb_index, client):
    with running_server(kb_index, "--jobs", "2", "--field", "type") as url:
        answer = client.post(f"{url}/api/link", json={"text": "a trip to Thornby"}).json()
    assert entities(answer) == ["L2"]
    assert answer["mentions"][0]["fields"] == {"type": "town"}


def test_the_load_script_sends_each_document_once(server):
    documents = list(server_load.cut_documents(f"{number} to Thornby".ljust(998) for number in range(30)))
    assert [len(document) for document in documents] == [3000] * 10
    load = server_load.measure(server, documents, clients=4, seconds=60)
    assert (load.documents, load.mentions) == (10, 30)
    with pytest.raises(ValueError, match="only 0 documents"):
        server_load.measure_server("unused", [SENTENCE])
