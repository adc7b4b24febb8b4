from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kbpir
from kbpir.linking.batch import Batch
from kbpir.linking.ranker.bags import Bags
from kbpir.linking.ranker.model import load_model
from kbpir.linking.ranker.name_lists import find_lists
from kbpir.linking.ranker.queries import Queries
from kbpir.linking.ranker.ranking import Ranking
from kbpir.linking.ranker.reading import Reading
from kbpir.linking.ranker.usage_signs import span_signs
from tests.wikis import write_dump

PAIRS = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 400) | st.just(2**32 - 1)), max_size=300)


def columns(pairs):
    groups, items = np.array(pairs, np.int64).reshape(-1, 2).T
    return groups, items.astype(np.uint32)


@given(PAIRS, PAIRS)
def test_bags_count_like_a_counter(kept, others):
    bags, counts = Bags(*columns(kept)), Counter(kept)
    assert bags.get(bags.total(), *columns(others + kept)).tolist() == [counts[it] for it in others + kept]


def read(linker, text, names):
    reading = Reading(Batch(linker.engine, [text]), load_model().lexicon)
    mentions = [kbpir.Mention(name, text.index(name), text.index(name) + len(name)) for name in names]
    return reading, Queries(reading, [mentions], [[]])


def feature(linker, text, names, wanted):
    """By title, for the candidates of the first name."""
    ranking = Ranking(*read(linker, text, names))
    rows = slice(1, ranking.rows.offsets[1])
    titles = (label.title for label in linker.engine.labels(ranking.entities[rows]))
    return dict(zip(titles, ranking.rows.local[wanted][rows].tolist(), strict=True))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We saw Avon, Bude and the Cam. Dart is far.", [["Avon", "Bude", "Cam"], ["Dart"]]),
        ("Avon 3 Bude 1\nCam 0 Dart 0", [["Avon", "Bude", "Cam", "Dart"]]),
        ("Avon lies near Bude, while Cam or Dart do not.", [["Avon"], ["Bude"], ["Cam", "Dart"]]),
    ],
)
def test_names_side_by_side_are_a_list(example, text, expected):
    names = [name for members in expected for name in members]
    lists = find_lists(*read(example, text, names))
    assert [np.array(names)[lists == number].tolist() for number in np.unique(lists)] == expected


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    folder = tmp_path_factory.mktemp("counties")
    pages = {
        "Clay County, Iowa": "Clay County is a county in Iowa.",
        "Clay County, Ohio": "Clay County is a county in Ohio.",
        "Tornado tally": "Storms of the plains.\n" + "* [[Clay County, Iowa|Clay]]\n" * 20,
        "Quarry": "Limestone is quarried in [[Clay County, Ohio|Clay]].",
        "Canal": "Barges crossed [[Clay County, Ohio|Clay]].",
        "Mill": "Wheat was ground in [[Clay County, Ohio|Clay]].",
    }
    kbpir.build_index(write_dump(folder / "wiki.xml", pages), folder / "index")
    return kbpir.Linker.open(folder / "index")


def test_a_link_that_one_table_repeats_counts_as_one_page(wiki):
    by_links, by_pages = (
        feature(wiki, "It is in Clay.", ["Clay"], name)
        for name in ("prior/share of links", "prior/share by pages")
    )
    assert max(by_links, key=by_links.get) == "Clay County, Iowa"
    assert max(by_pages, key=by_pages.get) == "Clay County, Ohio"


@pytest.mark.parametrize(
    ("name", "article", "is_merged"), [("Ware-on-Lea", "Ware upon Lea", True), ("At Peace", "Peace", False)]
)
def test_an_absent_page_is_merged_with_an_article_worded_like_it(tmp_path, name, article, is_merged):
    pages = {article: "It is old.", "Index": f"See [[{name}]] and [[{article}|{name}]]."}
    kbpir.build_index(write_dump(tmp_path / "wiki.xml", pages), tmp_path / "index")
    assert bool(Ranking(*read(kbpir.Linker.open(tmp_path / "index"), name, [name])).twins) == is_merged


def test_where_the_name_stands_in_a_title(tmp_path):
    titles = ["Ware upon Lea", "Ware Castle", "Port Ware", "Ware"]
    pages = dict.fromkeys(titles, "It is old.") | {"Index": " ".join(f"[[{title}|Ware]]" for title in titles)}
    kbpir.build_index(write_dump(tmp_path / "wiki.xml", pages), tmp_path / "index")
    for name, expected in (
        ("opens with the name", titles[:2]),
        ("closes with the name", titles[2:3]),
        ("the name and a small word", titles[:1]),
    ):
        found = feature(kbpir.Linker.open(tmp_path / "index"), "Ware", ["Ware"], f"title/{name}")
        assert [title for title in titles if found[title]] == expected


def test_a_plural_in_the_text_stands_for_a_word_of_the_title(wiki):
    missing = feature(wiki, "Two Ohio counties, one of them Clay.", ["Clay"], "title/rarest missing word")
    assert missing["Clay County, Iowa"] > missing["Clay County, Ohio"] == 0


@pytest.fixture(scope="module")
def norbeck(tmp_path_factory):
    folder = tmp_path_factory.mktemp("norbeck")
    pages = {
        "Norbeck (town)": "Norbeck is a market town and civil parish.",
        "Norbeck F.C.": "Norbeck F.C. is a professional football club.",
        "Norbeck Province": "Norbeck Province is a province.",
    }
    for number in range(3):
        pages[f"Index {number}"] = " ".join(f"See [[{title}|Norbeck]]." for title in list(pages)[:3])
    kbpir.build_index(write_dump(folder / "wiki.xml", pages), folder / "index")
    return kbpir.Linker.open(folder / "index")


@pytest.mark.parametrize(
    ("text", "context", "expected"),
    [
        ("He was born in Norbeck.", "name", "Norbeck (town)"),
        ("He then signed for Norbeck on loan.", "name", "Norbeck F.C."),
        (
            "Norbeck. The striker scored twice and the goalkeeper was sent off.",
            "passage",
            "Norbeck F.C.",
        ),
        (
            "It covers the provinces of Avon, Bude, Cam and Norbeck.",
            "name",
            "Norbeck Province",
        ),
    ],
)
def test_usage_tells_namesakes_apart(norbeck, text, context, expected):
    kind, pattern = (
        feature(norbeck, text, ["Norbeck"], f"usage/{it} for the {context}") for it in ("kind", "pattern")
    )
    assert max(kind, key=lambda title: kind[title] + pattern[title]) == expected


def test_a_name_with_a_nil_mention_is_stood_for_by_it_in_any_order(example):
    spans = [kbpir.Mention("Avon", start, start + 4) for start in (0, 6, 12)]
    for mentions in (spans, spans[::-1]):
        reading = Reading(Batch(example.engine, ["Avon, Avon, Avon"]), load_model().lexicon)
        is_nil = np.array([mention.start > 0 for mention in mentions])
        (use,) = Queries(reading, [mentions], [[]]).preferred_uses(is_nil)
        assert mentions[use].start == 6


def test_each_mention_of_a_name_is_weighed_by_its_own_words(norbeck):
    text = "He was born in Norbeck in 1950. He signed for Norbeck on loan."
    spans = [{"start": start, "end": start + 7} for start in (text.index("Norbeck"), text.rindex("Norbeck"))]
    born, signed = (
        {it.entity: it.score for it in link.candidates} for link in norbeck.link(text, spans, top=4)
    )
    assert born["Norbeck (town)"] > signed["Norbeck (town)"]
    assert born["Norbeck F.C."] < signed["Norbeck F.C."]


@given(st.lists(st.text("abA1 ,.\n", max_size=30), min_size=1, max_size=3))
def test_the_signs_of_a_span_come_from_its_own_text(example, texts):
    def signs(batch):
        first = np.arange(len(batch.tokens))
        return span_signs(batch, first, first + 1).values.tolist()

    alone = [sign for text in texts for sign in signs(Batch(example.engine, [text]))]
    assert signs(Batch(example.engine, texts)) == alone
