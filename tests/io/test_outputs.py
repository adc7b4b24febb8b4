import csv
import io
import json
import re

from hypothesis import given
from hypothesis import strategies as st

from kbpir.formats.outputs import Layout, render
from kbpir.results import Candidate, Link, LinkedDocument

TEXT = "word " * 30 + "Ann met\nBo" + " more" * 30
ANN = Link(150, 153, "Ann", "007", "Ann Lee", 0.9, fields={"City": "Köln"}, extra={"role": "subject"})
BO = Link(
    158, 160, "Bo", None, None, 0.75, cluster="bo", query="EL2", candidates=(Candidate("9", "Bo Ek", 0.25),)
)
DOCUMENT = LinkedDocument("d1", TEXT, (ANN, BO), {"year": 2020})


def written(name, document=DOCUMENT, **layout):
    return "".join(render(name, [document], Layout(**layout)))


def everywhere(text):
    link = Link(0, len(text), text, text, text, 1.0, text, text, text, text, fields={text: text})
    return LinkedDocument(text, text, (link,))


def test_json_lines_has_optional_keys_only_when_set():
    result = json.loads(written("jsonl"))
    first, second = result.pop("mentions")
    assert result == {"id": "d1", "year": 2020}
    assert first == {
        "start": 150, "end": 153, "name": "Ann", "entity": "007", "title": "Ann Lee", "score": 0.9,
        "fields": {"City": "Köln"}, "role": "subject",
    }  # fmt: skip
    assert list(second) == [
        "start",
        "end",
        "name",
        "entity",
        "title",
        "score",
        "cluster",
        "query",
        "candidates",
    ]
    assert second["entity"] is None


def test_a_json_line_is_one_line_for_any_reader():
    (line,) = written("jsonl", everywhere("a\u2028\x85\n\x1cb")).splitlines()
    assert json.loads(line)["id"] == "a\u2028\x85\n\x1cb"


def test_csv_has_a_row_per_mention_with_context_and_fields():
    ann, bo = csv.DictReader(io.StringIO(written("csv", fields=("City",), has_candidates=True)))
    assert (ann["document"], ann["entity"], ann["score"], ann["City"]) == ("d1", "007", "0.9000", "Köln")
    assert re.fullmatch(r"(word ){10,12}Ann met Bo( more){9,12}", ann["context"])
    assert (bo["entity"], bo["cluster"], bo["City"], bo["candidates"]) == ("", "bo", "", "9 0.25")


@given(st.text('=+-@ \t\r\n;,"1a', min_size=1), st.sampled_from(",;\t"))
def test_no_csv_cell_starts_a_formula_whatever_the_list_separator(text, separator):
    content = written("csv", everywhere(text), fields=(text,))
    cells = [
        cell for row in csv.reader(io.StringIO(content, newline=""), delimiter=separator) for cell in row
    ]
    assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]


def test_the_table_aligns_wide_letters():
    document = LinkedDocument(
        "d", "", (Link(0, 2, "東京", "Q1", "Tokyo", 1.0), Link(None, None, "Bo", None, None, 0.5))
    )
    assert written("table", document).splitlines() == [
        "d",
        "  span  name  entity  title  score",
        "  0-2   東京  Q1      Tokyo  1.00",
        "  -     Bo    NIL            0.50",
    ]


def test_the_table_cannot_steer_a_terminal():
    text = "a\x1b[2J\x9b\r\x07\u202eb"
    lines = written("table", everywhere(text), fields=(text,)).split("\n")
    assert len(lines) == 4 and all(line.isprintable() for line in lines)


def test_tac_has_a_bare_nil_unless_clusters_are_asked_for():
    assert written("tac") == "d1:1\t007\nEL2\tNIL\n"
    nils = tuple(Link(0, 1, "x", None, None, 1.0, cluster) for cluster in ("bo", "al", "bo"))
    lines = written("tac", LinkedDocument("d", "x", nils), nil_clusters=True).splitlines()
    first, other, same = (re.fullmatch(r"d:\d\t(NIL\d+)", line)[1] for line in lines)
    assert first == same != other
