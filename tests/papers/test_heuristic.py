import pytest

from kbpir.errors import InputError
from kbpir.linking.batch import Batch
from kbpir.linking.papers.coreference import coreferent_names
from kbpir.linking.papers.name_chunks import capitalised_runs
from tests.conftest import missing

NETWORK, PARTY, AUSTRALIAN = (
    "American Broadcasting Company",
    "All Basotho Convention",
    "Australian Broadcasting Corporation",
)


@pytest.fixture(scope="module")
def linker(indexed):
    meanings = {
        "Abbott": ["Abbott Laboratories"] * 3 + ["Bud Abbott"],
        "ABC": [NETWORK] * 3 + [PARTY, AUSTRALIAN],
    }
    pages = {title: "It is an article on a comedian." for titles in meanings.values() for title in titles}
    pages |= {"Tony Abbott": "A politician.", "Aussie Public Radio": f"#REDIRECT [[{AUSTRALIAN}]]"}
    pages["Links"] = ", ".join(f"[[{title}|{name}]]" for name, titles in meanings.items() for title in titles)
    return indexed(pages)


def answer(linker, text, name, **options):
    (link,) = linker.link(text, [name], **{"method": "heuristic", "top": 1} | options)
    return link.entity, link.candidates[0].routes[1:]


def test_bud_abbott(linker):
    text = "Comedian Bud Abbott of Abbott and Costello died in Woodland Hills, California."
    assert answer(linker, text, "Abbott", method="dictionary")[0] == "Abbott Laboratories"
    assert answer(linker, text, "Abbott") == ("Bud Abbott", ("chunk", "coreference", "title in document"))


def test_abc_by_coreference(linker):
    text = "say victory over the newly-formed All Basotho Convention (ABC) is far from certain"
    assert answer(linker, text, "ABC", method="dictionary")[0] == NETWORK
    assert answer(linker, text, "ABC") == (PARTY, ("coreference", "title in document"))


def test_abc_by_a_title_in_an_earlier_sentence(linker):
    text = "It was over, he told the Australian Broadcasting Corporation. It had to be, he told ABC."
    entity, routes = answer(linker, text, "ABC")
    assert entity == AUSTRALIAN and "title in document" in routes


def test_coreference_finds_what_no_title_does(linker):
    assert answer(linker, "He told Aussie Public Radio (ABC).", "ABC") == (AUSTRALIAN, ("coreference",))


def test_a_longer_name_outside_the_original_candidates_is_noise(linker):
    assert answer(linker, "Then Tony Abbott spoke.", "Abbott") == ("Abbott Laboratories", ())


def test_the_longest_name_decides(linker):
    assert answer(linker, f"{PARTY}, ABC, {AUSTRALIAN}, {NETWORK}", "ABC")[0] == AUSTRALIAN


def test_builtin_chunks(linker):
    text = "Comedian J. R. Tarn met the Bank of England and Oakes & Brill in St. Ives. "
    text += "The Jean-Luc O'Neil\n\nEnd"
    assert [chunk.name for chunk in capitalised_runs(Batch(linker.engine, [text]), 0)] == [
        "J. R. Tarn",
        "Bank of England",
        "Oakes & Brill",
        "St. Ives",
        "Jean-Luc O'Neil",
        "End",
    ]


@pytest.mark.parametrize(
    ("text", "entities"),
    [
        ("Zoë Tarn met ZOE TARN", [{"Zoë Tarn", "ZOE TARN"}]),
        ("Bank of England, BOE, BE", [{"Bank of England", "BOE", "BE"}]),
        ("Ann Tarn, also known as Oars, won", [{"Ann Tarn", "Oars"}]),
        ("Ann Tarn, the Captain, won", [{"Ann Tarn", "Captain"}]),
        ("Paris, France, Oslo", [{"Paris"}, {"France"}, {"Oslo"}]),
        ("Ann Tarn, Bo Tarn, Tarn, Ann", [{"Ann Tarn", "Tarn"}, {"Bo Tarn"}, {"Ann"}]),
        ("University of Leeds, Leeds, University", [{"University of Leeds", "University"}, {"Leeds"}]),
    ],
)
def test_the_sieves(linker, text, entities):
    batch = Batch(linker.engine, [text])
    found = coreferent_names(batch, capitalised_runs(batch, 0))
    assert set(map(frozenset, found.values())) == set(map(frozenset, entities))


@pytest.fixture
def spacy():
    try:
        import spacy
    except ModuleNotFoundError:
        missing("spaCy is not installed")
    return spacy


def test_spacy_can_find_the_chunks(linker, spacy, monkeypatch):
    pipeline = spacy.blank("en")
    names = ["the aussie public radio", "ABC"]
    pipeline.add_pipe("entity_ruler").add_patterns([{"label": "ORG", "pattern": name} for name in names])
    monkeypatch.setattr(spacy, "load", lambda name, exclude: pipeline)
    text = "he told the aussie public radio (ABC)"
    assert answer(linker, text, "ABC")[0] == NETWORK
    assert answer(linker, text, "ABC", chunker="spacy") == (AUSTRALIAN, ("coreference",))
    assert answer(linker, "no names here", "ABC", chunker="spacy")[0] == NETWORK


def test_a_missing_spacy_model_is_named(indexed, spacy):
    linker = indexed(kb=["Reykjavík"], language="is")
    with pytest.raises(InputError, match="spacy download is_core_news_sm"):
        linker.link("", method="heuristic", chunker="spacy")
