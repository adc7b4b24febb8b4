"""`text[start:end] == name`, from what is given to the document that is linked."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbpir.documents import Document, Mention
from kbpir.errors import InputError
from kbpir.formats.document_fields import as_document
from kbpir.formats.inputs import read_documents

PIECES = [
    "Ann",
    "Anna",
    "👩‍🔧",
    "e\u0301",
    "é",
    "\r\n",
    "\r",
    "\t",
    " ",
    "ﬁ",
    "İ",
    "東京",
    "Москва",
    "\u2028",
    '"',
    ".",
]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join)


@st.composite
def texts_with_spans(draw):
    text = draw(TEXTS)
    start = draw(st.integers(0, len(text) - 1))
    return text, start, draw(st.integers(start + 1, len(text)))


def mention_of(text, mention):
    return as_document({"text": text, "mentions": [mention]}, 1).mentions[0]


@given(texts_with_spans())
def test_every_form_of_a_span_gives_the_same_mention(case):
    text, start, end = case
    expected = Mention(text[start:end], start, end)
    forms = [
        (start, end),
        np.array([start, end]).tolist(),
        {"start": np.int64(start), "end": float(end)},
        expected,
    ]
    assert [mention_of(text, form) for form in forms] == [expected] * len(forms)


@given(texts_with_spans().filter(lambda case: case[0][case[1] : case[2]].strip()))
def test_a_name_that_occurs_is_placed_on_itself(case):
    text, start, end = case
    mention = mention_of(text, text[start:end])
    assert text[mention.start : mention.end] == mention.name


@given(texts_with_spans(), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.booleans())
def test_files_keep_their_text_exactly(tmp_path_factory, case, encoding, escaped):
    text, start, end = case
    folder = tmp_path_factory.mktemp("documents")
    line = json.dumps({"text": text, "mentions": [{"start": start, "end": end}]}, ensure_ascii=escaped)
    (folder / "a.jsonl").write_bytes(f"{line}\r\n".encode(encoding))
    (folder / "b.txt").write_bytes(text.encode(encoding))
    (folder / "c.csv").write_bytes('id,text\r\n1,"{}"\r\n'.format(text.replace('"', '""')).encode(encoding))
    documents = list(read_documents([folder]))
    assert [document.text for document in documents] == [text] * 3
    assert documents[0].mentions == (Mention(text[start:end], start, end),)


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("Anna met Ann, and Ann left", "Ann", Mention("Ann", 9, 12)),
        ("Rene\u0301e and Rene", "Rene", Mention("Rene", 11, 15)),
        ("Annabel", "Ann", Mention("Ann", 0, 3)),
        ("去東京玩 東京", "東京", Mention("東京", 1, 3)),
        ("in New\r\nYork", "New York", Mention("New\r\nYork", 3, 12)),
        ("a Cafe\u0301", "Café", Mention("Cafe\u0301", 2, 7)),
        ("C and C++", "C++", Mention("C++", 6, 9)),
        ("nobody", "Ann", Mention("Ann")),
    ],
)
def test_a_name_alone_stands_at_its_first_whole_occurrence(text, name, expected):
    assert mention_of(text, {"name": name}) == expected


@pytest.mark.parametrize(
    ("mention", "message"),
    [
        ({"start": 3, "end": 6, "name": "Ann"}, "is 'nn ', not 'Ann'; offsets count characters"),
        (Mention("Ann", 0, 3), "not 'Ann'"),
        ((2, 99), "no span"),
        ((-3, -1), "no span"),
        ((2, 2), "no span"),
        ({"start": 2}, "whole numbers, not null"),
        ((True, 2), "whole numbers"),
        ({"entity": "E1"}, "needs a 'name'"),
        (7, "expected a name"),
    ],
)
def test_a_wrong_mention_is_an_error(mention, message):
    with pytest.raises(InputError, match=f"^document 1: mention 1: .*{message}"):
        mention_of("🙂 Ann left", mention)


def test_gold_labels_are_dropped_and_other_fields_kept():
    mention = {"name": "Ann", "entity": "E1", "cluster": "c", "title": "T", "score": 1, "role": "subject"}
    assert as_document({"id": 0, "text": "Ann", "year": 2020, "mentions": [mention]}, 5) == Document(
        0, "Ann", (Mention("Ann", 0, 3, extra={"role": "subject"}),), {"year": 2020}
    )


def test_no_mentions_asks_for_detection_and_an_empty_list_does_not():
    assert as_document("Ann", 5) == as_document({"text": "Ann", "mentions": None}, 5) == Document(5, "Ann")
    assert as_document({"text": "Ann", "mentions": []}, 5).mentions == ()
