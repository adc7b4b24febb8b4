from random import Random

import pytest

import kbpir
from kbpir.linking.batch import NIL
from kbpir.training.labelled import Labelled
from kbpir.training.link_lessons import varied_texts
from kbpir.training.pages import linking_pages
from kbpir.training.surnames import with_returning_people
from tests.wikis import write_dump


@pytest.fixture(scope="module")
def houston(tmp_path_factory):
    pages = {
        "Houston": "Houston is a city in Texas.",
        "Whitney Houston": "Whitney Houston was a singer.\n\nWith [[Ann Lee]] as host, Houston sang.",
    }
    pages |= {f"Tour {n}": "A tour.\n\nIt ended in [[Houston]] at last." for n in range(30)}
    pages |= {f"Song {n}": "A song.\n\nIt was a hit for [[Whitney Houston]] too." for n in range(10)}
    folder = tmp_path_factory.mktemp("houston")
    kbpir.build_index(write_dump(folder / "wiki.xml", pages), folder / "index")
    return kbpir.Linker.open(folder / "index")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sarah Houston won the prize. Houston said that she was glad.", None),
        ("The tour ended in Houston.", "Houston"),
    ],
)
def test_a_strangers_surname_is_not_the_better_known_city(houston, text, expected):
    assert houston.link(text).mentions[-1].entity == expected


def test_lessons_never_take_a_pages_own_surname_for_the_city(houston):
    pages = [page for page in linking_pages(houston.engine, 1000) if page.title == "Whitney Houston"]
    meant = {
        entity
        for seed in range(20)
        for text in varied_texts(houston.engine, pages, Random(seed), loose=False)
        for mention, entity in zip(text.mentions, text.entities, strict=True)
        if mention.name == "Houston"
    }
    city, singer = houston.engine.numbers(["Houston", "Whitney Houston"])
    assert singer in meant and city not in meant


def test_people_return_under_their_own_surname_or_as_strangers():
    page = Labelled("Ann Lee came, and she sang.", [kbpir.Mention("Ann Lee", 0, 7)], [5])
    varied = [with_returning_people(page, {5}, ["Paris"], Random(seed)) for seed in range(30)]
    assert {(it.text, *it.entities) for it in varied} == {
        ("Ann Lee came, and she sang.", 5),
        ("Ann Lee came, and Lee sang.", 5, 5),
        ("Ann Paris came, and Paris sang.", NIL, NIL),
    }
    assert all(it.text[m.start : m.end] == m.name for it in varied for m in it.mentions)
