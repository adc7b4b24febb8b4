"""Where a name starts and ends in news and messages, which an encyclopedia does not teach."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kbpir
from tests.wikis import write_dump, write_jsonl

COMPANIES = {
    "Pellow's": "Pellow's",
    "Quennell's": "Quennell’s Corporation",
    "Tam & Dorrit's": "Tam & Dorrit's",
    "eBarrow": "eBarrow Inc.",
    "swiftJet": "swiftJet plc",
    "Norbeck.com": "Norbeck.com Inc.",
    "Sunday Courier": "Sunday Courier",
    "Zembla Fisheries Department": "Zembla Department of Fisheries",
}


@pytest.fixture(scope="module")
def companies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("companies")
    rows = [{"id": said, "name": name, "type": "company"} for said, name in COMPANIES.items()]
    kbpir.build_index(write_jsonl(folder / "kb.jsonl", rows), folder / "index")
    return kbpir.Linker.open(folder / "index")


@pytest.mark.parametrize("name", COMPANIES)
@pytest.mark.parametrize("text", ["Staff at {} went on strike.", "{} said that costs rose."])
def test_a_name_of_odd_shape_is_found_whole(companies, text, name):
    assert [(link.name, link.entity) for link in companies.link(text.format(name))] == [(name, name)]


@pytest.mark.parametrize("text", ["Ian Pellow scored. Pellow's goal won.", "Mr Pellow's dog barked."])
def test_a_persons_possessive_is_no_company(companies, text):
    found = companies.link(text).mentions
    assert found and not any(link.entity or link.name.endswith("'s") for link in found)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("On Tuesday Kowalczyk resigned.", ["Kowalczyk"]),
        ("In March Kowalczyk resigned.", ["Kowalczyk"]),
        ("Yesterday Zorblat Industries closed.", ["Zorblat Industries"]),
        ("Ask Priya Raman about it.", ["Priya Raman"]),
        ("Hi Marek, thanks for coming.", ["Marek"]),
        ("It closed, Helen March said.", ["Helen March"]),
        ("It closed, April Thornquist said.", ["April Thornquist"]),
        ("The striker Sunday Okoronkwo scored.", ["Sunday Okoronkwo"]),
        ("Bright Horizons closed.", ["Bright Horizons"]),
    ],
)
def test_a_date_or_an_opening_word_is_no_part_of_a_name(companies, text, expected):
    assert [link.name for link in companies.link(text)] == expected


@pytest.fixture(scope="module")
def gazetteer(tmp_path_factory):
    pages = {
        "Paris": "Paris is a city in France.",
        "Paris, Texas": "Paris is a city in Texas.",
        "Paris, Illinois": "Paris is a city in Illinois.",
        "Indiana, Pennsylvania": "Indiana is a borough in Pennsylvania.",
        "Miami": "Miami is the seat of a county.",
        "United States": "The United States is a country.",
        "The Lord of the Rings": "The Lord of the Rings is a novel.",
        "AT&T": "AT&T is a company.",
        "Pellow's": "Pellow's is a restaurant chain.",
        "Al-Jazari": "Al-Jazari was an inventor.",
    }
    pages |= {name: f"{name} is a state." for name in ("Texas", "Illinois", "Indiana", "Pennsylvania")}
    links = "[[Paris]], [[Texas]], [[Indiana]], [[Miami]], [[al-Jazari]] and the [[United States|US]]"
    pages |= {f"Tour {n}": f"A tour.\n\nIt took in {links}, and [[Paris, France]]." for n in range(30)}
    folder = tmp_path_factory.mktemp("gazetteer")
    kbpir.build_index(write_dump(folder / "wiki.xml", pages), folder / "index")
    return kbpir.Linker.open(folder / "index")


@pytest.mark.parametrize(
    ("text", "names", "expected"),
    [
        ("He lives in Paris, Texas.", ["Paris", "Texas"], ["Paris, Texas", "Texas"]),
        ("he lives in paris, texas", ["paris", "texas"], ["Paris, Texas", "Texas"]),
        ("He lives in Paris, Ill., now.", ["Paris", "Ill."], ["Paris, Illinois", "Illinois"]),
        ("He lives in Paris, TX now.", ["Paris", "TX"], ["Paris, Texas", "Texas"]),
        ("He lives in Paris, France.", ["Paris"], ["Paris"]),
        ("He toured Indiana, Pennsylvania and Texas.", ["Indiana"], ["Indiana"]),
        ("We have offices in Paris, Texas and Indiana.", ["Paris"], ["Paris"]),
        ("He thanked Ann Lee, TX.", ["Ann Lee", "TX"], [None, None]),
    ],
)
def test_a_town_is_read_with_its_region(gazetteer, text, names, expected):
    assert [link.entity for link in gazetteer.link(text, names)] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She read The Lord of the Rings twice.", ["The Lord of the Rings"]),
        ("AT&T raised prices.", ["AT&T"]),
        ("She admired al-Jazari greatly.", ["al-Jazari"]),
        ("We ate at Pellow's on Monday.", ["Pellow's"]),
        ("Pellow's goal won it.", ["Pellow"]),
        ("They play Miami next.", ["Miami"]),
        ("They charged us 300 for it.", []),
    ],
)
def test_a_wikis_titles_are_found_whole(gazetteer, text, expected):
    assert [link.name for link in gazetteer.link(text)] == expected


PIECES = ["Ask", "Priya", "Pellow", "'s", "in", "May", "al", "Paris", ", ", "Texas", "Ill.", " ", " ", "\n"]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=5).map("".join), max_size=4))
def test_these_rules_stop_at_the_end_of_a_text(gazetteer, texts):
    def found(linked):
        return [(link.start, link.end, link.entity) for link in linked]

    assert list(map(found, gazetteer.link_many(texts))) == [found(gazetteer.link(text)) for text in texts]
