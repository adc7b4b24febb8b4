"""What every engine must do. Searches are checked against plain Python over the engine's own rows."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache
from typing import get_args

import numpy as np
import pytest
from rapidfuzz.distance import OSA

from kbpir import Linker, build_index, update_index
from kbpir.engines.locations import open_engine, store_at
from kbpir.engines.protocol import ContextQuery, TitleQuery
from kbpir.engines.schema import CONTEXT_TERMS, MAX_CONTEXTS, Kind
from kbpir.options import MethodName
from kbpir.parallel import ordered_map
from kbpir.ragged import Ragged
from kbpir.text.folding import lnrm
from kbpir.text.phonetics import metaphone_codes
from kbpir.text.postings import posting_terms, posting_weights
from kbpir.text.tokens import name_keys, word_terms
from tests.engines.relay import Relay, serving
from tests.engines.world import (
    ENTRIES,
    HUB_LINKS,
    LONG_NAME,
    NAMESAKES,
    SYNTAX_NAMES,
    VOCABULARY,
    answer,
    pages,
    write_world,
)
from tests.papers.conftest import nltk_data  # noqa: F401
from tests.servers import fresh_location
from tests.wikis import write_jsonl

NONE = np.zeros(0, np.int64)
NAMES = [*pages(), *(entry["name"] for entry in ENTRIES), "John", "Quill", "Nobody at all"]
TEXTS = [
    "Mara Quill left Saltmarsh by ferry. Quill saw Mercury, the planet near the sun, and Idris Vane.",
    f"John {' '.join(VOCABULARY[:1500])} met John in 東京 at the Bank of the Strait, which lends money.",
]


@pytest.fixture(scope="module")
def built(request, tmp_path_factory):
    """Gives the location of the same index on a kind of engine, built whole or in two layers."""

    @cache
    def location_of(kind, is_layered):
        folder = tmp_path_factory.mktemp("index")
        location = str(folder / "index")
        if kind != "embedded":
            url = request.getfixturevalue("server_url")
            prefix = stack.enter_context(fresh_location(url)).rpartition("/")[2]
            location = (
                f"{stack.enter_context(serving(Relay(url))) if kind == 'elasticsearch' else url}/{prefix}"
            )
        outdated = [
            {"id": "Q1", "name": "Old Name"},
            {"id": "gone", "name": "Gone Away"},
            *ENTRIES[1:2],
            *ENTRIES[3:],
        ]
        sources = write_world(folder, outdated if is_layered else ENTRIES)
        build_index(sources, location, link_to="all", jobs=1, shards=1 + (kind == "server"))
        if is_layered:
            update_index(write_jsonl(folder / "new.jsonl", [ENTRIES[0], ENTRIES[2]]), location, delete="gone")
        return location

    with ExitStack() as stack:
        yield location_of


@pytest.fixture(scope="module", params=["whole", "layered"])
def is_layered(request):
    return request.param == "layered"


@pytest.fixture(scope="module", params=["embedded", "server", "elasticsearch"])
def index(request, built, is_layered):
    return built(request.param, is_layered)


@pytest.fixture
def engine(index):
    engine = open_engine(store_at(index))
    yield engine
    engine.close()


@pytest.fixture(scope="module")
def reference(built, is_layered):
    return open_engine(store_at(built("embedded", is_layered)))


def everything(engine):
    return np.arange(engine.manifest.entity_count)


def number(engine, entity_id):
    return np.array(engine.numbers([entity_id]))


def titles(engine, numbers):
    return [label.title for label in engine.labels(np.array(list(numbers), np.int64))]


def search(engine, words, mode, noise, **more):
    (hits,) = engine.search_titles([TitleQuery(tuple(words.split()), mode, noise, **more)])
    return sorted(
        set(zip(titles(engine, (hit.entity for hit in hits)), (hit.noise for hit in hits), strict=True))
    )


def plain(result):
    if isinstance(result, Ragged):
        return [(row.dtype, row.shape, row.tobytes()) for row in result]
    return (result.dtype, result.tobytes()) if isinstance(result, np.ndarray) else result


def test_names_and_words(engine):
    keys = name_keys(["saltmarsh", "Nobody at all", "SALT-MARSH", "John"])
    names, senses = engine.names(keys), engine.senses(keys)
    assert (names["senses"] > 0).tolist() == [True, False, True, True]
    assert names["links"][0] == HUB_LINKS + 1
    assert set(titles(engine, senses[0]["entity"])) == {"Saltmarsh"}
    assert not len(senses[1])
    assert len(set(senses[3]["entity"].tolist())) >= NAMESAKES
    assert engine.spellings(keys)[:2] == [["Saltmarsh"], []]
    assert engine.words(word_terms(["sailed", "unheardof"]))["texts"].tolist() == [HUB_LINKS, 0]


def test_entries_come_back_as_given(engine):
    numbers = engine.numbers([*(entry["id"] for entry in ENTRIES), "gone", "Nowhere", "q1", "\ud800"])
    assert numbers[len(ENTRIES) :] == [None] * 4
    numbers = np.array(numbers[: len(ENTRIES)])
    assert [label[:2] for label in engine.labels(numbers)] == [(e["id"], e["name"]) for e in ENTRIES]
    assert (engine.entities(numbers)["kind"] == Kind.TARGET).all()
    quill, town = engine.records(numbers[:2])
    assert list(quill.facts.items()) == [("zone", "north"), ("city.name", "Saltmarsh"), ("born", "1971")]
    assert quill.aliases == ("Captain Quill",)
    assert (town.description, town.infobox["mayor"]) == ("A harbour town.", "Idris Vane")


def test_limits_cut_rows_and_keep_their_order(engine):
    town, lexicon = number(engine, "Q2"), number(engine, "Lexicon")
    for call, keys, least in (
        (engine.vectors, lexicon, len(VOCABULARY)),
        (engine.in_links, town, HUB_LINKS),
        (engine.link_contexts, town, MAX_CONTEXTS),
        (engine.senses, name_keys(["John"]), NAMESAKES),
    ):
        short, whole = call(keys, 3)[0], call(keys)[0]
        assert len(whole) >= least
        assert short.tobytes() == whole[:3].tobytes()
        for limit in (0, 32, 64, 65, 128, 129, 256, 257):
            assert call(keys, limit)[0].tobytes() == whole[:limit].tobytes()
    assert engine.link_contexts(town).values.shape == (MAX_CONTEXTS, CONTEXT_TERMS)


@pytest.mark.parametrize(
    ("call", "keys"),
    [
        *((call, name_keys(NAMES)) for call in ("names", "senses", "spellings")),
        ("words", word_terms([*VOCABULARY, "the", "москва", "unheardof"])),
        *((call, None) for call in ("entities", "labels", "records", "vectors", "in_links", "link_contexts")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_look_ups_equal_the_tables(engine, reference, call, keys):
    keys = everything(engine) if keys is None else keys
    for asked in (keys[:0], keys[[3, 1, 3]], keys[::-1], keys):
        assert plain(getattr(engine, call)(asked)) == plain(getattr(reference, call)(asked))


def test_results_are_the_callers_own(engine):
    town = number(engine, "Q2")
    engine.entities(town)["in_links"] = 0
    engine.vectors(town).values[:] = 0
    assert engine.entities(town)["in_links"][0] > 0
    assert engine.vectors(town).values.all()


def test_no_queries(engine):
    assert engine.search_titles([]) == engine.score_contexts([]) == engine.search_texts([], 5) == []
    assert engine.similar_names([], 1) == engine.numbers([]) == []


def test_title_searches(engine):
    assert search(engine, "strait bank", "token", 0) == [("Bank of the Strait", 0), ("Strait Bank", 0)]
    assert search(engine, "strait bank", "phrase", 0) == [("Strait Bank", 0)]
    assert search(engine, "salt marsh", "phrase", 0) == []
    assert search(engine, "salt marsh", "phrase", 1) == [("Saltmarsh", 1)]
    assert search(engine, "salt town", "phrase", 1) == []
    assert search(engine, "quill", "phrase", 1) == [("Mara Quill", 1)]
    assert search(engine, "東 京", "phrase", 0) == [("東京", 0)]
    assert search(engine, " ".join(metaphone_codes("Kwill Marra", "en")), "phonetic", 0) == [
        ("Mara Quill", 0)
    ]
    for nothing in ("", "old name", " ".join(VOCABULARY)):
        assert search(engine, nothing, "token", 5) == []
    assert search(engine, "gone away", "token", 0, targets_only=True) == []


def test_title_hits_are_capped_in_order(engine):
    few, every = engine.search_titles([TitleQuery(("john",), "token", 1, limit=n) for n in (7, 20_000)])
    assert len(every) == NAMESAKES
    assert few == every[:7] == sorted(every)[:7]


@pytest.mark.parametrize("distance", [1, 2])
def test_similar_names_miss_none(engine, distance):
    known = {lnrm(name) for name in NAMES[:-1]} - {""}
    asked = [
        "saltmrash",
        "maraquil",
        "abaa",
        "ab",
        "x",
        "東都",
        "zzzzzzzzzz",
        lnrm(LONG_NAME)[1:],
        "東京" * 300,
    ]
    for name, found in zip(asked, engine.similar_names(asked, distance), strict=True):
        assert set(found) >= {form for form in known if OSA.distance(name, form) <= distance}
    assert engine.similar_names([""], distance) == [[]]


def test_text_searches(engine):
    held = [set(posting_terms(vector).tolist()) for vector in engine.vectors(everything(engine))]
    asked = [
        ["sailed"],
        ["ferry", "captain"],
        VOCABULARY[:2],
        VOCABULARY[:1200],
        ["sailed", "unheardof"],
        ["москва"],
    ]
    queries = [word_terms(words) for words in asked]
    for terms, found in zip(queries, engine.search_texts(queries, 10), strict=True):
        assert found.tolist() == [row for row, own in enumerate(held) if own >= set(terms.tolist())][:10]
    assert engine.search_texts([NONE], 10)[0].tolist() == []


def test_context_scores_are_exact(engine):
    numbers = np.concatenate(
        [everything(engine)[::-3], number(engine, "Lexicon").repeat(2), number(engine, "Q1")]
    )
    numbers = np.concatenate([numbers, number(engine, "東京")])
    rare = ["ferry", "unheardof", "the", "достопримечательности", "достопримечательностями", "京", "zurich"]
    # More clauses than a server allows in one query, and sums that a 32-bit float would round.
    terms = word_terms([*rare, *VOCABULARY])
    weights = np.random.default_rng(0).integers(1, 20_000, len(terms))
    queries = [
        ContextQuery(terms, weights, numbers),
        ContextQuery(terms[:0], weights[:0], numbers),
        ContextQuery(terms, weights, NONE),
        ContextQuery(terms, weights * 0 + 1, numbers),
    ]
    scores = engine.score_contexts(queries)
    for query, found in zip(queries, scores, strict=True):
        weight_of = dict(zip(query.terms.tolist(), query.weights.tolist(), strict=True))
        expected = []
        for vector, length in zip(
            engine.vectors(query.entities), engine.entities(query.entities)["length"], strict=True
        ):
            own = posting_weights(vector, int(length), engine.manifest.average_length).tolist()
            expected.append(
                sum(weight_of.get(t, 0) * w for t, w in zip(posting_terms(vector).tolist(), own, strict=True))
            )
        assert found.tolist() == expected
    assert scores[0].max() > 1 << 24


def test_query_syntax_is_text(index):
    with Linker.open(index) as linker:
        assert [answer(linker, name) for name in SYNTAX_NAMES] == [f"S{n}" for n in range(len(SYNTAX_NAMES))]
        for word in ("*", "jo*", "john~", "words:john", '"', "(", "or"):
            assert "John" not in str(search(linker.engine, word, "token", 3))


@pytest.mark.parametrize("method", sorted(set(get_args(MethodName)) - {"web"}))
def test_methods_answer_alike(index, built, is_layered, method, request, tmp_path, monkeypatch):
    if method == "svm":
        request.getfixturevalue("nltk_data")
    with Linker.open(index) as linker, Linker.open(built("embedded", is_layered)) as embedded:
        results = []
        for one in (linker, embedded):
            # `svm` keeps its classifiers on disk.
            monkeypatch.setenv("KBPIR_CACHE", str(tmp_path / str(len(results))))
            results.append(list(one.link_many(TEXTS, method=method, explain=True)))
    assert results[0] == results[1]
    assert results[0][0].mentions


def test_threads_forks_and_pickles(index, engine, reference):
    groups = np.array_split(everything(engine), 12)
    expected = list(map(reference.labels, groups))
    engine.labels(groups[0])
    assert list(ordered_map(engine.labels, groups, 2)) == expected
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(engine.labels, groups)) == expected
    store = pickle.loads(pickle.dumps(store_at(index)))
    assert store.version().endswith(engine.manifest.generation)


def test_a_full_cache_changes_nothing(index, reference, monkeypatch):
    monkeypatch.setenv("KBPIR_ES_CACHE_MB", "0.02")
    engine = open_engine(store_at(index))
    for numbers in np.random.default_rng(0).integers(0, 120, (12, 30)):
        assert plain(engine.vectors(numbers)) == plain(reference.vectors(numbers))
