from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kbpir


def links(linker, text):
    return {link.name: link.entity for link in linker.link(text)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Fenwick Bearings Cuts Jobs After Weak Year", {"Fenwick Bearings": "C1"}),
        ("ESTONIA (Wire) - Talks ended on Monday.", {"ESTONIA": "L1"}),
        ("just saw priya okonedo at the station", {"priya okonedo": "P1"}),
        ("It was Priya Okonedo's idea.", {"Priya Okonedo": "P1"}),
        ("They thanked Professor Priya Okonedo.", {"Priya Okonedo": "P1"}),
        (
            "She runs the National Institute of Tidal Research.",
            {"National Institute of Tidal Research": "C4"},
        ),
        ("He takes zolpramide every night.", {"zolpramide": "D1"}),
        ("私は東京に住んでいます。", {"東京": "L2"}),
        ("Он уехал в Санкт-Петербург летом.", {"Санкт-Петербург": "L3"}),
        ("😀 Zoe\u0308 Bra\u0308nnstro\u0308m won.", {"Zoe\u0308 Bra\u0308nnstro\u0308m": "P4"}),
        ("Dear Priya Okonedo, hello.", {"Priya Okonedo": "P1"}),
        ("He met Priya\nOkonedo there.", {"Priya\nOkonedo": "P1"}),
        ("The harvest was poor. Harvest time comes late.", {}),
        ("Harvest said on Monday that grocery sales rose.", {"Harvest": "C2"}),
        ("Harvest, the Norwich grocer, cut jobs.", {"Harvest": "C2"}),
        ("Harvest, the farmer admitted, was poor.", {}),
        ("Harvest's arrival cheered the farmers.", {}),
        ("Shop workers at Harvest will strike in Norwich.", {"Harvest": "C2"}),
        ("Fenwick Bearings cut jobs. Fenwick employs 300.", {"Fenwick Bearings": "C1", "Fenwick": "C1"}),
        ("The grocery chain Harvest opened a shop in Norwich.", {"Harvest": "C2"}),
        ("We flew with Estonia Wintergreen Airways yesterday.", {}),
    ],
)
def test_what_is_linked(register, text, expected):
    assert {name: entity for name, entity in links(register, text).items() if entity} == expected


@pytest.fixture(scope="module")
def glossary(tmp_path_factory):
    folder = tmp_path_factory.mktemp("glossary")
    typed = ["Insulin,hormone", "Malaria,disease", "Atypical,term", "Time,concept"]
    untyped = [f"{name}," for name in ("aspirin", "Heart failure", "Next day", "Pinnacle")]
    (folder / "kb.csv").write_text("\n".join(["name,type", *typed, *untyped]))
    kbpir.build_index(folder / "kb.csv", folder / "index", columns=kbpir.Columns(id="name"))
    return kbpir.Linker.open(folder / "index")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Aspirin reduces fever.", ["aspirin"]),
        ("Malaria kills many.", ["Malaria"]),
        ("She takes aspirin and insulin, and once had malaria.", ["aspirin", "Insulin", "Malaria"]),
        ("Heart failure is common. He died of heart failure.", ["Heart failure"] * 2),
        ("The next day was a typical time at the pinnacle of her career.", []),
    ],
)
def test_a_kbs_concepts_are_found_in_any_case(glossary, text, expected):
    assert [link.entity for link in glossary.link(text) if link.entity] == expected


def test_unknown_names_are_nil_and_other_words_are_no_mentions(register):
    text = "However, Claire Bailey-Ross left the U.S. on Monday. Nobody knew."
    assert links(register, text) == {"Claire Bailey-Ross": None, "U.S.": None}


def test_a_name_wrapped_over_a_line_is_one_mention_but_two_short_lines_are_not(register):
    wrapped = (
        "The operation lasted for most of the afternoon and was led by Priya\r\nOkonedo, who was pleased."
    )
    assert links(register, wrapped) == {"Priya\r\nOkonedo": "P1"}
    assert "P1" not in links(register, "Anna Priya\nOkonedo Holdings").values()


def test_a_long_document_is_linked_throughout(register):
    text = "After a long wait, Priya Okonedo spoke about the weather and the price of fish. " * 20_000
    found = register.link(text).mentions
    assert len(found) == 20_000 and {link.entity for link in found} == {"P1"}
    assert all(text[link.start : link.end] == link.name for link in found)


def test_given_mentions_of_a_long_document_keep_their_order_and_offsets(register):
    text = "Priya Okonedo spoke. " * 30_000
    spans = [(21 * 25_000, 21 * 25_000 + 13), (0, 13), (199_900, 200_100), (21 * 12_000, 21 * 12_000 + 13)]
    linked = register.link(text, [*spans, "Nobody Here"]).mentions
    assert [(link.start, link.end) for link in linked] == [*spans, (None, None)]
    assert [link.entity for link in linked] == ["P1", "P1", None, "P1", None]


PIECES = [
    "Priya Okonedo",
    "Fenwick Bearings",
    "東京",
    "Zoe\u0308",
    "ﬁrm",
    "U.S",
    "C++",
    "(",
    ")",
    ". ",
    " ",
    " ",
    "\r\n",
    "\t",
    "😀",
    "'s",
]


@given(
    st.lists(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join), max_size=4)
)
def test_offsets_are_slices_and_never_overlap(register, texts):
    for text, linked in zip(texts, register.link_many(texts), strict=True):
        assert all(link.name and text[link.start : link.end] == link.name for link in linked)
        assert all(one.end <= other.start for one, other in pairwise(linked))
        assert all(0 <= link.score <= 1 and (link.entity is None) == bool(link.cluster) for link in linked)
