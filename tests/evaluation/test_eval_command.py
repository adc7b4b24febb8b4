import json
import re

import pytest
from lxml import html

from kbpir.errors import InputError
from kbpir.evaluation import read_annotations
from tests.wikis import run_kbpir, write_jsonl

KEY = "EL1\tE01\tPER\tNW\tNO\nEL2\tNIL0001\tORG\tWB\tNO\nEL3\tNIL0001\tORG\tWB\tNO\nEL4\tE02\tGPE\tNW\tYES\n"


@pytest.fixture
def key(tmp_path):
    path = tmp_path / "key.tab"
    path.write_text(KEY)
    return path


def test_a_tac_run_from_stdin_as_json(key):
    done = run_kbpir("eval", key, "-", "--json", stdin="EL1\tE01\nEL2\tNIL\nEL3\tE09\nEL9\tNIL\n")
    found = json.loads(done.stdout)
    assert found["accuracy"]["all"] == {"mentions": 4, "entities": 3, "micro": 0.5, "macro": 0.5}
    assert {name: part["all"]["micro"] for name, part in found["by_type"].items()} == {
        "GPE": 0,
        "ORG": 0.5,
        "PER": 1,
    }
    assert "'EL9'" in done.stderr


def test_runs_side_by_side(key, tmp_path):
    answers = [{"name": "x", "query": f"EL{n}", "entity": None} for n in range(1, 5)]
    run = write_jsonl(tmp_path / "nil.jsonl", [{"id": "doc", "mentions": [answer]} for answer in answers])
    lines = [line.split() for line in run_kbpir("eval", key, run, key).stdout.splitlines()]
    assert lines[0] == ["nil.jsonl", "key.tab"]
    assert ["micro,", "all", "(mentions:", "4)", "0.5000", "1.0000"] in lines
    assert ["accuracy", "-", "+0.500"] in [line[:3] for line in lines]


@pytest.mark.parametrize(
    "content",
    [
        KEY.encode("utf-8-sig"),
        KEY.encode("utf-16"),
        KEY.replace("\n", "\r\n\r\n").encode(),
        re.sub(r"\w+", r'"\g<0>"', KEY).encode(),
        KEY.replace("\t", "  ").encode(),
        f"\n# a comment\nquery_id\tlink\ttype\n{KEY}\t\t\n".encode(),
    ],
)
def test_a_key_as_people_save_it(key, tmp_path, content):
    (tmp_path / "saved").write_bytes(content)
    assert read_annotations(tmp_path / "saved") == read_annotations(key)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("EL1\tE1\nEL2\n", "line 2: expected a query id"),
        ("EL1 Bud Abbott", "line 1: expected a query id"),
        ("EL1\tE1\nEL1\tE2\n", "line 2: the query 'EL1' is also on line 1"),
        ('{"id": 1, "mentions": []}\n{"id": "1", "mentions": []}', "line 2: the document '1' comes a second"),
        ('\n{"id": 1, "mentions": [{"start": 0, "end": 1}]}', "line 2: .* missing required field `entity`"),
        ('{"id": 1, "text": "Oslo"}', "line 1: .* missing required field `mentions`"),
        ('{"mentions": [{"start": 0, "entity": null}]}', "line 1: mention 1: it needs"),
        ('{"text": "Oslo", "mentions": [{"start": 0, "end": 9, "entity": null}]}', "is no span"),
        ('{"id": 1, "mentions": []}\n{"id', "line 2: not valid JSON"),
    ],
)
def test_bad_files_are_named_with_their_line(tmp_path, content, message):
    (tmp_path / "bad").write_text(content)
    with pytest.raises(InputError, match=f"bad, .*{message}"):
        read_annotations(tmp_path / "bad")


def test_the_report_shows_errors_in_context_and_markup_as_text(tmp_path):
    text = "🙂 <script>alert(1)</script> met <b>Ann</b> today"
    place = {"start": text.index("<b>"), "end": text.index(" today")}
    gold = write_jsonl(
        tmp_path / "gold.jsonl", [{"id": "<i>", "text": text, "mentions": [place | {"entity": "<u>"}]}]
    )
    answer = place | {"entity": "<img>", "score": 0.5, "candidates": [{"entity": "<img>"}, {"entity": "<u>"}]}
    run = write_jsonl(tmp_path / "a&b.jsonl", [{"id": "<i>", "mentions": [answer]}])
    assert run_kbpir("eval", gold, run, "--html", tmp_path / "report.html").returncode == 0
    page = html.fromstring((tmp_path / "report.html").read_text("utf-8"))
    assert not page.xpath("//script | //img | //i | //u")
    assert page.xpath("//mark/text()") == ["<b>Ann</b>"]
    assert page.xpath("//summary/b/text()") == ["ranking: 1"]
    cells = [cell.text_content() for cell in page.xpath("//details//td")]
    assert cells == [f"{text}<i>", "<u>", "<img>, 0.50", "<img>; <u>"]
    assert [circle.text_content() for circle in page.xpath("//circle")] == [
        "a&b.jsonl: 0.0000 at top 1",
        "a&b.jsonl: 1.0000 at top 2",
    ]


def test_the_report_never_replaces_an_input(key):
    done = run_kbpir("eval", key, key, "--html", key)
    assert (done.returncode, key.read_text()) == (1, KEY)
    assert "Traceback" not in done.stderr
