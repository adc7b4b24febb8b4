import gzip
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbpir.documents import Document, Mention
from kbpir.errors import InputError
from kbpir.files import streams
from kbpir.formats.inputs import InputOptions, read_inputs
from kbpir.formats.web_pages import page_text


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(name, content=None, **options):
        if content is not None:
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        items = read_inputs([name], InputOptions(**options))
        return [str(item) if isinstance(item, InputError) else item for item in items]

    return read


def test_a_bad_line_costs_only_itself(read):
    lines = [b'{"text": "a"}', b"{oops", b'{"text": "caf\xe9"}', b"[1]", b'{"body": "b"}', b'{"text": "z"}']
    first, *errors, last = read("d.jsonl", b"\n".join(lines))
    assert (first, last) == (Document(1, "a"), Document(6, "z"))
    causes = [
        "not valid JSON",
        "--encoding",
        "expected a JSON object",
        "found 'body'; choose with --text-field",
    ]
    for line, (error, cause) in enumerate(zip(errors, causes, strict=True), 2):
        assert error.startswith(f"d.jsonl, line {line}: ") and cause in error


def test_a_wrong_field_is_one_error_for_the_file(read):
    (error,) = read("d.jsonl", '{"body": "b"}\n' * 1000)
    assert "--text-field" in error and "given up" in error


def test_half_an_emoji_keeps_the_offsets(read):
    line = json.dumps({"text": "\ud83d Ann", "mentions": [{"start": 2, "end": 5}]})
    assert read("d.jsonl", line) == [Document(1, "\ufffd Ann", (Mention("Ann", 2, 5),))]


def test_chosen_fields_of_every_kind_of_table(read, tmp_path):
    header, row = ["No", "Head", "Body", "id"], ["01", "Title", " Text", "x"]
    workbook = openpyxl.Workbook()
    workbook.active.append(header)
    workbook.active.append(row)
    workbook.save(tmp_path / "d.xlsx")
    saved = {
        "d.xlsx": None,
        "d.csv": f"{';'.join(header)}\n{';'.join(row)}\n",
        "d.jsonl": json.dumps(dict(zip(header, row, strict=True))),
    }
    for name, content in saved.items():
        documents = read(name, content, id_field="no", text_fields=("head", "body"))
        assert documents == [Document("01", "Title\n\n Text", extra={"input_id": "x"})]


def test_a_cell_may_hold_a_long_article(read):
    assert read("d.csv", "text\n" + "word " * 100_000)[0].text == "word " * 100_000


@pytest.mark.parametrize("name", ["d.txt", "d.jsonl", "d.csv"])
def test_the_size_limit_refuses(read, monkeypatch, name):
    monkeypatch.setattr(streams, "MAX_CHARACTERS", 1000)
    assert read(name, "x" * 1001) == [f"{name}: a document or line of over 1,000 characters"]


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ('\n{"text": "Ann"}\n', "Ann"),
        ('[\n {\n  "text": "Ann"\n }\n]', "Ann"),
        ("<!DOCTYPE html><p>Ann", "Ann"),
        ("\n{Ann} left\r\nearly", "\n{Ann} left\r\nearly"),
    ],
)
def test_without_a_suffix_the_first_line_tells_the_format(read, content, text):
    assert [document.text for document in read("piped", content)] == [text]


def test_a_file_that_is_not_text_is_named(read):
    assert read("d.pdf", "%PDF-1.4") == ["d.pdf: .pdf files can't be read; convert it to text first"]


PAGE = """<html><head>{}<title>Café</title><style>p {{}}</style></head><body><nav><a>Home</a></nav><!-- no -->
<p>An <b>AT</b>&amp;T
  shop<br>in “Köln”<td>one<td>two<div hidden><p>no</p></div><script>no()</script>end"""


@pytest.mark.parametrize(
    ("meta", "encoding"),
    [
        ("", "utf-8"),
        ("", "utf-16"),
        ('<meta charset="ISO-8859-1">', "cp1252"),
        ('<meta charset="x-new">', "utf-8"),
    ],
)
def test_a_page_gives_the_text_that_a_reader_sees(read, meta, encoding):
    (document,) = read("d.html", PAGE.format(meta).encode(encoding))
    assert document.text == document.extra["text"] == "Café\nAn AT&T shop\nin “Köln”\none\ntwo\nend"


def test_a_compressed_page(read):
    assert read("d.html.gz", gzip.compress(b"<p>Ann"))[0].text == "Ann"


def test_no_text_is_lost_below_thousands_of_unclosed_tags():
    assert page_text("<div><font>" * 5000 + "deep") == "deep"


@given(
    st.lists(
        st.sampled_from(["<p>", "</p>", "<b>", "</i>", "<", "&", "&amp;", "</html>", "</body>", "<br/>"])
    )
)
def test_text_after_broken_markup_is_kept(pieces):
    assert page_text("".join(pieces) + " Ann").endswith("Ann")
