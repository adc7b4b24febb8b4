"""`kbpir link` as a process: its inputs, its output file and how it ends."""

import csv
import json
import os
import pty
import resource
import subprocess
import sys
from functools import partial
from itertools import count

import pytest

import kbpir
from tests.conftest import ROOT

KBPIR = [sys.executable, "-m", "kbpir"]
LINK = [*KBPIR, "link", "--method", "dictionary"]
KB = "id,name,city\n007,Ann Lée,Köln\nNA,Bolt Works,=1+1\n"


def line(number):
    return json.dumps({"id": number, "text": f"Ann Lée met Bolt Works in week {number}."}).encode() + b"\n"


def entities(output):
    return [[mention["entity"] for mention in json.loads(each)["mentions"]] for each in output.splitlines()]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("index")
    (folder / "kb.csv").write_bytes(KB.encode())
    kbpir.build_index([folder / "kb.csv"], folder / "index")
    return folder / "index"


@pytest.fixture(autouse=True)
def workplace(index, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KBPIR_INDEX", str(index))
    (tmp_path / "docs.jsonl").write_bytes(line(1))


def link(*arguments, status=0, **streams):
    done = subprocess.run([*LINK, *arguments], capture_output=True, **streams)
    assert done.returncode == status, done.stderr
    assert b"Traceback" not in done.stderr
    return done


def started(*arguments):
    return subprocess.Popen([*LINK, *arguments], stdin=-1, stdout=-1, stderr=-1)


def test_offsets_are_slices_of_the_file(tmp_path):
    text = "👩‍🔧 ﬁne\r\n\r\n\tAnn Le\u0301e joined\r\nBolt Works"
    (tmp_path / "story.txt").write_bytes(text.encode("utf-8-sig"))
    result = json.loads(link("story.txt").stdout)
    assert result["id"] == "story.txt"
    linked = [(text[m["start"] : m["end"]], m["name"]) for m in result["mentions"] if m["entity"]]
    assert linked == [("Ann Le\u0301e",) * 2, ("Bolt Works",) * 2]


def test_an_unreadable_document_is_named_and_the_rest_are_linked(tmp_path):
    (tmp_path / "a.txt").write_bytes("Ann Lée".encode("cp1252"))
    (tmp_path / "z.html").write_text("<p>We met <b>Bolt</b> Works.")
    done = link(".", status=3)
    assert entities(done.stdout) == [["007", "NA"], ["NA"]]
    assert b"a.txt, line 1: not UTF-8" in done.stderr


def test_a_kb_on_the_fly_has_its_own_encoding(tmp_path):
    (tmp_path / "kb.csv").write_bytes(KB.replace("id,name", "No,Who").encode("cp1252"))
    options = ["--kb", "kb.csv", "--id-column", "No", "--name-column", "Who", "--encoding", "cp1252"]
    assert entities(link("-", *options, input="They met Ann Lée.".encode()).stdout) == [["007"]]
    assert b"--input-encoding" in link("-", *options, input=b"L\xe9e", status=1).stderr


def test_csv_for_a_spreadsheet(tmp_path):
    (tmp_path / "news.csv").write_text("No;Day;Body\n01;Monday;They say Bolt Works hired Zed Nobody.\n")
    fields = ["--id-field", "No", "--text-field", "Body", "--field", "city", "--keep", "day"]
    link("news.csv", *fields, "--no-nil", "-o", "out.csv")
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbfdocument,")
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (row["document"], row["entity"], row["city"], row["day"]) == ("01", "NA", "'=1+1", "Monday")


def test_a_terminal_gets_a_table():
    reader, terminal = pty.openpty()
    subprocess.run([*LINK, "docs.jsonl"], stdout=terminal, check=True)
    assert os.read(reader, 1000).split()[:4] == [b"1", b"span", b"name", b"entity"]
    os.close(reader)
    os.close(terminal)


@pytest.mark.parametrize(
    "arguments",
    [
        ["docs.jsonl", "-o", "docs.jsonl"],
        ["docs.jsonl", "-o", "alias.jsonl"],
        [".", "-o", "docs.jsonl"],
        ["-", "-o", "docs.jsonl"],
        ["docs.jsonl", "--kb", "kb.csv", "-o", "kb.csv"],
    ],
    ids=" ".join,
)
def test_an_input_is_never_overwritten(tmp_path, arguments):
    (tmp_path / "alias.jsonl").symlink_to("docs.jsonl")
    (tmp_path / "kb.csv").write_bytes(KB.encode())
    with (tmp_path / "docs.jsonl").open() as stdin:
        assert b"also an input" in link(*arguments, stdin=stdin, status=1).stderr
    assert (tmp_path / "docs.jsonl").read_bytes() == line(1)
    assert (tmp_path / "kb.csv").read_bytes() == KB.encode()


def test_results_are_not_read_back_as_input(tmp_path):
    with (tmp_path / "out.jsonl").open("w") as stdout:
        assert b"also an input" in subprocess.run([*LINK, "."], stdout=stdout, stderr=-1).stderr


def test_a_full_disk_is_named_and_leaves_no_results(tmp_path):
    (tmp_path / "many.jsonl").write_bytes(b"".join(map(line, range(1000))))
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (50_000, 50_000))
    assert (
        b"out.jsonl: File too large"
        in link("many.jsonl", "-o", "out.jsonl", preexec_fn=limit, status=1).stderr
    )
    assert not (tmp_path / "out.jsonl").exists()


def test_the_index_is_never_written_into(index):
    assert b"inside the index" in link("docs.jsonl", "-o", index / "out.jsonl", status=1).stderr


def test_a_failed_run_leaves_the_earlier_results_and_no_debris(tmp_path):
    (tmp_path / "out.jsonl").write_text("earlier")
    done = link("docs.jsonl", "--text-field", "body", "-o", "out.jsonl", status=1)
    assert done.stderr.count(b"\n") == 1
    assert (tmp_path / "out.jsonl").read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["docs.jsonl", "out.jsonl"]


def test_a_killed_run_resumes_to_the_same_file(tmp_path):
    lines = []
    with started("-", "-o", "out.csv") as run:
        for number in count():
            lines.append(line(number))
            run.stdin.write(lines[-1])
            run.stdin.flush()
            if (tmp_path / ".out.csv.partial" / "checkpoint.json").exists():
                break
        assert b"another run" in link("docs.jsonl", "-o", "out.csv", status=1).stderr
        run.kill()
    assert not (tmp_path / "out.csv").exists()
    (tmp_path / "all.jsonl").write_bytes(b"".join([*lines, line(-1)]))

    resume = ["-o", "out.csv", "--resume"]
    assert b"options or the index have changed" in link("all.jsonl", *resume, "--no-nil", status=1).stderr
    assert b"documents have changed" in link("docs.jsonl", *resume, status=1).stderr
    assert b"Resuming after" in link("all.jsonl", *resume, "--jobs", "2").stderr
    link("all.jsonl", "-o", "whole.csv", "--jobs", "1")
    assert (tmp_path / "out.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()
    assert not (tmp_path / ".out.csv.partial").exists()


def test_a_live_stream_is_answered_line_by_line():
    with started("-") as run:
        for number in range(3):
            run.stdin.write(line(number))
            run.stdin.flush()
            assert json.loads(run.stdout.readline())["id"] == number
    assert run.returncode == 0


def test_a_closed_pipe_ends_the_run_quietly(tmp_path):
    (tmp_path / "many.jsonl").write_bytes(b"".join(map(line, range(20_000))))
    with started("many.jsonl") as run:
        run.stdout.readline()
        run.stdout.close()
        assert (run.stderr.read(), run.wait()) == (b"", 0)


def test_a_tac_run_from_index_to_eval(tmp_path):
    tac = ROOT / "examples" / "tac"
    subprocess.run([*KBPIR, "index", tac / "kb", "--index", "tac"], check=True)
    link(
        tac / "corpus", "--queries", tac / "queries.xml", "--index", "tac", "--method", "ir", "-o", "run.tab"
    )
    key = [
        row.split("\t")[:2] for row in (tac / "key.tab").read_text().replace("NIL0001", "NIL").splitlines()
    ]
    assert [row.split("\t") for row in (tmp_path / "run.tab").read_text().splitlines()] == key
    scores = subprocess.run(
        [*KBPIR, "eval", tac / "key.tab", "run.tab", "--json"], capture_output=True, check=True
    )
    assert json.loads(scores.stdout)["accuracy"]["all"]["micro"] == 1
