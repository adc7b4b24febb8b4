import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kbpir
from kbpir.engines.schema import MAX_CONTEXTS, MAX_GUESSED_SENSES, MAX_IN_LINKS, Category, Evidence, Kind
from kbpir.indexing import database
from kbpir.indexing.categories import categorise
from kbpir.indexing.redirects import components
from kbpir.text.folding import form_code
from kbpir.text.tokens import name_keys, word_terms
from tests.wikis import run_kbpir, write_dump, write_jsonl

WIKI = {
    "Mercury (planet)": "{{Infobox planet|name=Hermes star|moons=none}}'''Mercury''' or '''Stilbon''' is a "
    "planet that orbits the [[Sun]] inside [[Venus]].",
    "Mercury (element)": "'''Mercury''' is a liquid metal. It boils sooner than [[gold]].",
    "Mercury": "'''Mercury''' may be:\n* [[Mercury (planet)]]\n* [[Mercury (element)]]\n{{disambiguation}}",
    "Sun": "The '''Sun''' is a star. Its nearest planet is [[Sol I|Mercury]], then hot [[Venus]].",
    "Sol I": "#REDIRECT [[First planet]]",
    "First planet": "#REDIRECT [[Mercury (planet)]]",
    "Ping": "#REDIRECT [[Pong]]",
    "Pong": "#REDIRECT [[Ping]]",
    "Ada Brightwell": "Ada Brightwell (born 1970) is an astronomer who studies the Sun and venus traps.",
}


def build(tmp_path, pages=WIKI, kb=None, **options):
    sources = [write_dump(tmp_path / "wiki.xml", pages)] if pages else []
    sources += [write_jsonl(tmp_path / "kb.jsonl", kb)] if kb else []
    kbpir.build_index(sources, tmp_path / "index", **options)
    return kbpir.Linker.open(tmp_path / "index", method="dictionary")


def senses(engine, name):
    """By id: the kind, links and evidence of this very spelling."""
    rows = engine.senses(name_keys([name]))[0]
    found = {}
    for row in rows[rows["form"] == form_code(name)]:
        number = row["entity"][None]
        _, links, evidence = found.get(engine.labels(number)[0].id, (0, 0, 0))
        kind = Kind(engine.entities(number)["kind"][0])
        found[engine.labels(number)[0].id] = (
            kind,
            links + row["links"],
            Evidence(int(evidence | row["evidence"])),
        )
    return found


def linked(linker, name):
    return linker.link(name, [name]).mentions[0].entity


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    return build(tmp_path_factory.mktemp("wiki")).engine


def test_the_name_repository_has_every_kind_of_name(engine):
    listed = Evidence.UNQUALIFIED | Evidence.BOLD | Evidence.DISAMBIGUATION
    assert senses(engine, "Mercury") == {
        "Mercury (planet)": (Kind.TARGET, 1, listed),
        "Mercury (element)": (Kind.TARGET, 0, listed),
        "Mercury": (Kind.DISAMBIGUATION, 0, Evidence.TITLE),
    }
    assert senses(engine, "Stilbon") == {"Mercury (planet)": (Kind.TARGET, 0, Evidence.BOLD)}
    assert senses(engine, "Hermes star") == {"Mercury (planet)": (Kind.TARGET, 0, Evidence.INFOBOX)}
    assert senses(engine, "Sol I") == {"Mercury (planet)": (Kind.TARGET, 0, Evidence.REDIRECT)}
    assert senses(engine, "Brightwell") == {"Ada Brightwell": (Kind.TARGET, 0, Evidence.SURNAME)}
    assert senses(engine, "Venus") == {"Venus": (Kind.ABSENT, 2, Evidence.SHORTENED)}


def test_a_redirect_loop_becomes_its_first_page(engine):
    assert senses(engine, "Pong") == {"Ping": (Kind.ABSENT, 0, Evidence.REDIRECT)}


def test_link_probability_counts_only_pages_with_links(engine):
    (venus,) = engine.names(name_keys(["Venus"]))
    assert (venus["links"], venus["linkable"], venus["capitalised"], venus["lower"]) == (2, 2, 2, 1)


def test_in_links_point_into_the_text_and_keep_the_words_around(engine):
    planet = np.array(engine.numbers(["Mercury (planet)"]))
    links, contexts = engine.in_links(planet)[0], engine.link_contexts(planet)[0]
    (row,) = np.flatnonzero(links["start"] >= 0)
    (source,) = engine.records(links["source"][[row]])
    assert source.text[links["start"][row] :][: links["length"][row]] == "Mercury"
    assert contexts[row].tolist() == [*word_terms(["sun", "star", "nearest", "planet", "hot", "venus"]), 0, 0]


@given(st.lists(st.integers(0, 29), min_size=30, max_size=30))
def test_components_of_any_chains_and_loops(successors):
    def cycle(node):
        for _ in successors:
            node = successors[node]
        return min(node := successors[node] for _ in successors)

    assert components(np.array(successors)).tolist() == [cycle(node) for node in range(30)]


def test_lists_are_capped_and_whole_across_database_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "_BATCH_ROWS", 7)
    monkeypatch.setattr(database, "_ROWS_PER_SLICE", 100)
    pages = {f"Ann{n} Reed": f"Ann{n} Reed (born 1950) is a poet. " + "See [[Hub]]. " * 50 for n in range(60)}
    engine = build(tmp_path, pages).engine
    assert senses(engine, "Hub")["Hub"][1] == 3000
    assert len(senses(engine, "Reed")) == MAX_GUESSED_SENSES
    hub = np.array([0])
    assert (len(engine.in_links(hub)[0]), len(engine.link_contexts(hub)[0])) == (MAX_IN_LINKS, MAX_CONTEXTS)
    assert engine.spellings(name_keys([f"ann{n} reed" for n in range(60)])) == [[title] for title in pages]


def test_a_nearly_whole_name_is_kept_before_weaker_guesses(tmp_path):
    people = [
        {"id": f"A{n}", "name": f"Ann{n} Phoenix", "type": "person"} for n in range(2 * MAX_GUESSED_SENSES)
    ]
    engine = build(tmp_path, None, [*people, {"id": "Z", "name": "Phoenix, Arizona", "type": "city"}]).engine
    assert next(iter(senses(engine, "Phoenix"))) == "Z"


@pytest.mark.parametrize(
    ("name", "used"),
    [
        ("University of California, Santa Barbara", "UCSB"),
        ("University of North Carolina at Greensboro", "UNC Greensboro"),
        ("Arthur Wellesley, 1st Duke of Wellington", "Duke of Wellington"),
        ("Pliny the Elder", "Pliny"),
        ("Norbeck County Cricket Club", "Norbeck"),
    ],
)
def test_names_that_writers_use_for_an_entry(tmp_path, name, used):
    assert list(senses(build(tmp_path, None, [{"id": "E", "name": name}]).engine, used)) == ["E"]


@pytest.mark.parametrize(
    ("name", "stated_type", "text", "expected"),
    [
        ("Norbeck", "", "Norbeck (Old Tongue: norbeck (listen)) is a U.S. state.", Category.PLACE),
        ("Norbeck", "", "Norbeck is one of the two major parties in Eland.", Category.ORGANISATION),
        ("Norbeck", "", "Norbeck is a football league featuring clubs of Eland.", Category.ORGANISATION),
        ("Al Norbeck", "", "Al Norbeck (3 May 1901 – 4 June 1970) was an oddity.", Category.PERSON),
        ("Harvest", "", "A grocery company.", Category.ORGANISATION),
        ("Harvest", "", "Brings the harvest to your door.", Category.UNKNOWN),
        ("A Quiet Tide", "", "A Quiet Tide is a 2001 film.", Category.WORK),
        ("Eland national cricket team", "", "", Category.TEAM),
        ("Malaria", "", "A disease.", Category.CONCEPT),
        ("Zolpramide", "Drug", "", Category.CONCEPT),
        ("Heart failure", "", "", Category.CONCEPT),
        ("Guild", "", "A guild is an association of artisans.", Category.CONCEPT),
        ("Summit", "", "Vaccine developer", Category.UNKNOWN),
        ("Harvest", "", "Mineral exploration and mining.", Category.UNKNOWN),
        ("Jane Okafor", "", "Infectious disease specialist", Category.UNKNOWN),
        ("Tom Brandvold", "", "Wall Street analyst", Category.UNKNOWN),
        ("Norvik", "", "Norvik is one of the largest milk producers in Ohio.", Category.UNKNOWN),
        ("Kestrel Ltd", "", "Kestrel is a chip designer.", Category.ORGANISATION),
        ("Kestrel Foods s.r.o.", "", "", Category.UNKNOWN),
        ("Smith, john", "", "", Category.UNKNOWN),
        ("Acme ltd", "", "", Category.ORGANISATION),
    ],
)
def test_a_category_comes_from_the_type_the_definition_or_the_spelling(name, stated_type, text, expected):
    assert categorise(name, stated_type, text) == expected


def test_an_absent_page_has_a_category_from_its_title(tmp_path):
    expected = {
        "Norbeck F.C.": Category.TEAM,
        "Norbeck, Ohio": Category.PLACE,
        "Norbeck (film)": Category.WORK,
        "1999 Norbeck Open": Category.EVENT,
        "Norbeck King": Category.UNKNOWN,
        "Al Norbeck, Jr.": Category.UNKNOWN,
        "KFC": Category.UNKNOWN,
        "Norbeck fever": Category.CONCEPT,
    }
    engine = build(tmp_path, {"Links": " ".join(f"[[{title}]]" for title in expected)}).engine
    numbers = np.arange(len(expected))
    titles = (label.title for label in engine.labels(numbers))
    assert dict(zip(titles, engine.entities(numbers)["category"], strict=True)) == expected


KB = [
    {"id": "E1", "name": "Innermost", "wikipedia": "Sol_I", "description": "A rocky world."},
    {"id": "E2", "name": "Lost", "wikipedia": "No such page"},
    {"id": "E3", "name": "Sun"},
]


def test_with_both_an_entry_takes_its_article_and_other_articles_are_nil(tmp_path):
    linker = build(tmp_path, kb=KB)
    assert [linked(linker, name) for name in ("Sol I", "Innermost", "Ada Brightwell")] == ["E1", "E1", None]
    assert linker.engine.manifest.unmatched == ["No such page"]
    assert linker.entries(["E1"])[0].url == "https://en.wikipedia.org/wiki/Mercury_(planet)"
    terms = linker.engine.vectors(np.array(linker.engine.numbers(["E1"]))).values >> 4
    assert set(word_terms(["rocky", "orbits"])) <= set(terms)
    assert set(senses(linker.engine, "Sun")) == {"E3", "Sun"}


def test_a_kb_that_names_no_articles_takes_those_with_its_names(tmp_path):
    linker = build(tmp_path, kb=[{"id": "E3", "name": "Sun"}, {"id": "E4", "name": "Mercury"}])
    assert set(senses(linker.engine, "Sun")) == {"E3"}
    assert linker.engine.manifest.unmatched == ["Mercury"]


def test_link_to_all(tmp_path):
    linker = build(tmp_path, kb=[*KB, {"id": "E5", "name": "Venus"}], link_to="all")
    assert [linked(linker, name) for name in ("Sol I", "Ada Brightwell", "Venus")] == [
        "E1",
        "Ada Brightwell",
        "E5",
    ]
    with pytest.raises(kbpir.KbpirError, match=r"kb.jsonl, line 1: the id 'Sun' is also the title"):
        build(tmp_path, kb=[{"id": "Sun", "name": "Sun Bank"}], link_to="all")


def test_duplicate_ids_name_both_rows(tmp_path):
    with pytest.raises(kbpir.KbpirError, match=r"line 4: the id 'E1' is already used \(.*line 1\)"):
        build(tmp_path, kb=[*KB, KB[0]])


def test_without_free_text_no_prose_is_indexed(tmp_path):
    engine = build(tmp_path, kb=KB, free_text=False).engine
    assert engine.words(word_terms(["rocky", "orbits", "moons", "none"]))["texts"].tolist() == [0, 0, 0, 1]
    assert senses(engine, "Venus")["Venus"][1] == 2


def test_dumps_in_two_languages_are_refused(tmp_path):
    dumps = [write_dump(tmp_path / f"{code}.xml", WIKI, code) for code in ("en", "it")]
    with pytest.raises(kbpir.KbpirError, match="build an index for each"):
        kbpir.build_index(dumps, tmp_path / "index")


def test_awkward_paths_and_names(tmp_path):
    folder = tmp_path / "it's [a] *b=c?"
    folder.mkdir()
    names = ["AND", "C++", "*", 'a:b"', "NIL", "x" * 2000, "東京"]
    linker = build(folder, None, [{"id": f"id {n}", "name": name} for n, name in enumerate(names)])
    assert [linked(linker, name) for name in names] == [f"id {n}" for n in range(len(names))]


def test_info_shows_sources_counts_and_skipped_records(tmp_path):
    kb = write_jsonl(tmp_path / "kb.jsonl", [*KB, {"id": "E9", "description": "nameless"}])
    built = run_kbpir("index", kb, write_dump(tmp_path / "wiki.xml", WIKI), cwd=tmp_path)
    assert (built.returncode, built.stdout) == (0, "")
    assert "line 4: no name" in built.stderr and "No such page" in built.stderr
    shown = " ".join(run_kbpir("info", cwd=tmp_path).stdout.split())
    for expected in (
        "format 1",
        "wiki.xml (dump",
        "3 KB entries",
        "4 redirects",
        "1 no name",
        "No such page",
    ):
        assert expected in shown
    assert json.loads(run_kbpir("info", "--json", cwd=tmp_path).stdout)["target_count"] == 3


@pytest.mark.parametrize(
    ("dump", "text", "entity"),
    [
        ("enwiki-2016-sample.xml.bz2", "Abraham Lincoln", "Abraham Lincoln"),
        ("ltgwiki.xml.bz2", "Latgola", "Latgola"),
        ("enwiki-2021-sample.xml.bz2", None, None),
        ("itwiki-sample.xml.gz", None, None),
        ("nlwiki-sample.xml.bz2", None, None),
    ],
)
def test_every_real_dump_indexes_and_links(data, tmp_path, dump, text, entity):
    manifest = kbpir.build_index(data / "dumps" / dump, tmp_path / "index")
    assert manifest.faults == [] and manifest.link_count > 1000
    linker = kbpir.Linker.open(tmp_path / "index")
    if text is None:
        facts = linker.engine.entities(np.arange(manifest.entity_count))
        text = entity = linker.engine.labels(facts["length"].argmax()[None])[0].id
    (entry,) = linker.entries([entity])
    assert linker.link(f"{text}. {entry.description}", [text]).mentions[0].entity == entity
