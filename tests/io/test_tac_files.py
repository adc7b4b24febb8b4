import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbpir.documents import Mention
from kbpir.errors import InputError
from kbpir.formats import tac_corpus
from kbpir.formats.sgml import without_markup
from kbpir.formats.tac_queries import read_queries
from kbpir.sources.records import Entry
from kbpir.sources.tac_kb import read_tac_kb
from tests.conftest import ROOT

TAC = ROOT / "examples" / "tac"


@pytest.fixture
def ask(tmp_path):
    (tmp_path / "corpus").mkdir()

    def ask(queries, files):
        elements = "".join(f'<query id="EL{n}">{query}</query>' for n, query in enumerate(queries, 1))
        xml = f"<?xml version='1.0' encoding='utf8'?><kbpentlink>{elements}</kbpentlink>"
        (tmp_path / "q.xml").write_bytes(xml.encode())
        for name, text in files.items():
            (tmp_path / "corpus" / name).write_bytes(text.encode())
        return list(read_queries(tmp_path / "q.xml", [tmp_path / "corpus"]))

    return ask


def test_a_kb_entity():
    path = TAC / "kb" / "kb_part-0001.xml"
    assert next(read_tac_kb(path)) == Entry(
        id="E0000001",
        name="Marit Ellingham (rower)",
        description="Marit Ellingham is a rower who won the single sculls at three regattas. "
        "She trains on the river with her coach at the boat club.",
        type="PER",
        wikipedia="Marit Ellingham (rower)",
        facts={"birthplace": "Wexcombe Ferry, Saltshire", "sport": "Rowing"},
        place=f"{path}, line 3",
    )


def test_a_truncated_kb_is_an_error(tmp_path):
    (tmp_path / "kb.xml").write_bytes((TAC / "kb" / "kb_part-0001.xml").read_bytes()[:-30])
    with pytest.raises(InputError, match=r"kb\.xml, line \d+: unreadable XML"):
        list(read_tac_kb(tmp_path / "kb.xml"))


def test_xml_nested_beyond_the_limit_is_refused(tmp_path):
    (tmp_path / "kb.xml").write_text("<entity>" + "<a>" * 300 + "</a>" * 300 + "</entity>")
    with pytest.raises(
        InputError, match=r"kb\.xml, line 1: unreadable XML: Excessive depth in document: 256$"
    ):
        list(read_tac_kb(tmp_path / "kb.xml"))


@pytest.mark.parametrize("definition", ['SYSTEM "{note}"', '"some text"'])
def test_xml_entities_are_never_expanded(tmp_path, definition):
    (tmp_path / "note.txt").write_text("some text")
    doctype = f"<!DOCTYPE r [<!ENTITY e {definition.format(note=(tmp_path / 'note.txt').as_uri())}>]>"
    body = '<entity id="1" name="A"><wiki_text>&e;</wiki_text></entity><query id="1"><name>&e;</name></query>'
    (tmp_path / "file.xml").write_text(f"{doctype}<r>{body}</r>")
    for read in (read_tac_kb, lambda path: read_queries(path, [tmp_path])):
        with pytest.raises(InputError, match="never expanded"):
            list(read(tmp_path / "file.xml"))


def test_names_are_found_however_they_are_escaped_or_wrapped(ask):
    raw = '<DOC id="d.1"><P>Tom & Zoë of AT&amp;T, New\nYork</P><QUOTE PREVIOUSPOST="\nby Ann\n">'
    names = ["Zoë", "AT&amp;amp;T", "New\xa0York", "Ann", "Nobody"]
    documents = ask(
        [f"<name>{name}</name><docid>d.1</docid><entity>E1</entity>" for name in names], {"d.1.sgm": raw}
    )
    assert [document.mentions for document in documents] == [
        (Mention("Zoë", 23, 26, "EL1"),),
        (Mention("AT&T", 30, 34, "EL2"),),
        (Mention("New\nYork", 40, 48, "EL3"),),
        (Mention("Ann", raw.index("Ann"), raw.index("Ann") + 3, "EL4"),),
        (Mention("Nobody", query="EL5"),),
    ]


@pytest.mark.parametrize("error", [-1, 0, 1])
def test_offsets_count_the_tags_and_may_be_off_by_one(ask, error):
    raw = '<doc id="d">\r\n<post author="x">é &amp; Ann met Ann</post></doc>'
    start = raw.rindex("Ann")
    query = f"<name>Ann</name><docid>d</docid><beg>{start + error}</beg><end>{start + 2}</end>"
    assert ask([query], {"d.xml": raw})[0].mentions == (Mention("Ann", start, start + 3, "EL1"),)


def test_only_the_needed_files_are_read(ask, monkeypatch):
    opened, open_text = [], tac_corpus.open_text
    monkeypatch.setattr(
        tac_corpus, "open_text", lambda path, how: opened.append(path.name) or open_text(path, how)
    )
    files = {f"XYZ_{n:04}.LDC.sgm": f"<DOC>Ann {n}</DOC>" for n in range(300)}
    queries = [f"<name>Ann</name><docid>XYZ_{n}.LDC</docid>" for n in ("0200", "9999")]
    found, lost = ask(queries, files)
    assert found.text.split() == ["Ann", "200"]
    assert "query EL2: no input holds the document 'XYZ_9999.LDC'" in str(lost)
    assert opened == ["XYZ_0200.LDC.sgm"]


def test_a_file_may_hold_many_documents(ask):
    bundle = "".join(f"<DOC>\n<DOCID> d{n} </DOCID>Ann {n}</DOC>\n" for n in range(3))
    (document,) = ask(["<name>Ann</name><docid>d1</docid>"], {"all": bundle})
    assert (document.id, document.text.split()) == ("d1", ["Ann", "1"])


@given(
    st.lists(
        st.sampled_from(["<P>", "</P>", "<", ">", "& ", "&amp;", "&#x1F642;", "&no;", "\r\n", "é", " 42 "])
    )
)
def test_blanking_markup_moves_no_word(pieces):
    raw = "".join(pieces)
    text = without_markup(raw)
    assert len(text) == len(raw)
    assert all(raw[word.start() : word.end()] == " 42 " for word in re.finditer(" 42 ", text))
