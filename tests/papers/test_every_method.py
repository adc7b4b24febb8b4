"""What holds for each of the papers' methods. `web` needs a server, and has tests of its own."""

import json
import subprocess
import sys
from collections import Counter

import pytest

import kbpir
from kbpir import Document, Mention
from kbpir.linking.pipeline import Pipeline
from tests.conftest import ROOT
from tests.wikis import run_kbpir, write_jsonl

METHODS = ["dictionary", "heuristic", "ir", "naive-bayes", "maxent", "svm", "tfidf", "caps"]
PAGES = {
    "Kestrel (ship)": "Kestrel has sails, a keel and a mast." + " the" * 100,
    "Kestrel (band)": "Kestrel has drums, a song and an album." + " the" * 100,
    "Alder Boat Club": "A club whose [[Kestrel (ship)|Kestrel]] lost her keel.",
    "Radio": "It played a song by [[Kestrel (band)|Kestrel]], and one about the [[Alder Boat Club|ABC]].",
}
ODD_NAMES = ["AND", "C++", "*", 'a:b"', "東京", "1984", "The The", "🙂", "x" * 600, "É", "U.S."]
DOCUMENTS = [
    {"text": "The keel of Kestrel", "mentions": ["Kestrel", "Kestrel", "ABC"]},
    {"text": "Kestrel song. Alder Boat", "mentions": ["Kestrel", "ABC", (1, 4), (12, 14)]},
    {"text": "Club ABC Kestrel\n\n", "mentions": ["ABC", "Kestrel"]},
    {"text": "", "mentions": ["Kestrel", "ABC"]},
    {"text": "Kestrel", "mentions": []},
    {"text": " ".join(ODD_NAMES), "mentions": ODD_NAMES},
    {"text": "", "mentions": ODD_NAMES},
]

pytestmark = pytest.mark.usefixtures("nltk_data")


@pytest.fixture(scope="module")
def wiki(indexed):
    return indexed(PAGES)


@pytest.mark.parametrize("method", [*METHODS, "nil"])
def test_answers_depend_neither_on_the_batch_nor_on_the_listing(wiki, method):
    together = [one.mentions for one in wiki.link_many(DOCUMENTS, method=method, explain=True)]
    assert together == [wiki.link(**one, method=method, explain=True).mentions for one in DOCUMENTS]
    plain = [(link.entity, link.score) for one in wiki.link_many(DOCUMENTS, method=method) for link in one]
    assert plain == [(link.entity, link.score) for links in together for link in links]
    assert all(0 <= score <= 1 for _, score in plain)
    assert any(entity for entity, _ in plain) == (method != "nil")


@pytest.mark.parametrize("method", METHODS)
def test_engine_calls_do_not_grow_with_the_batch(wiki, method):
    calls = Counter()

    class Counting:
        def __getattr__(self, name):
            calls[name] += name != "manifest"
            return getattr(wiki.engine, name)

    def count(size):
        calls.clear()
        names = ["Kestrel", "ABC", *(f"Name{number}" for number in range(size))]
        documents = [Document(n, f"Kestrel {n}", tuple(map(Mention, names))) for n in range(size)]
        Pipeline(wiki.store, "", Counting(), kbpir.LinkOptions(method=method, explain=True))(documents)
        return calls.total()

    assert count(2) >= count(30) > 0


@pytest.fixture(scope="module")
def register(tmp_path_factory):
    index = tmp_path_factory.mktemp("register") / "index"
    kbpir.build_index(ROOT / "examples" / "kb.csv", index, jobs=1)
    return kbpir.Linker.open(index)


@pytest.mark.parametrize("method", METHODS)
def test_a_kb_without_links(register, method):
    linked = register.link("Toby Quill met Zorp.", ["Tobias Quill", "Zorp"], method=method, min_score=0.9)
    assert [link.entity for link in linked] == ["P2", None]


@pytest.mark.parametrize("method", METHODS)
def test_updates_reach_every_method(indexed, method, tmp_path):
    linker = indexed(PAGES)
    new = write_jsonl(tmp_path / "new.jsonl", [{"id": "N1", "name": "Idris Vane", "description": "A rower."}])
    kbpir.update_index([new], linker.store.location, delete=["Kestrel (ship)"])
    text = "Idris Vane saw that Kestrel lost her keel."
    vane, kestrel = linker.refreshed().link(text, ["Idris Vane", "Kestrel"], method=method)
    assert vane.entity == "N1" and kestrel.entity != "Kestrel (ship)"


def test_the_track_without_free_text(indexed):
    """Names and link counts remain, so run1 is unchanged; no method can use an article's prose."""
    pages = PAGES | {"Port": "[[Kestrel (ship)|Kestrel]]"}
    full, bare = indexed(pages), indexed(pages, free_text=False)

    def answers(linker, method):
        texts = ("Kestrel lost her keel", "It played a song by Kestrel, and one")
        return [linker.link(text, ["Kestrel"], method=method).mentions[0].entity for text in texts]

    assert answers(bare, "dictionary") == answers(full, "dictionary") == ["Kestrel (ship)"] * 2
    for method in ("ir", "naive-bayes", "maxent", "svm", "tfidf"):
        assert answers(full, method) == ["Kestrel (ship)", "Kestrel (band)"]
        assert len(set(answers(bare, method))) == 1


def test_a_tac_run_from_index_to_eval(tmp_path):
    tac, index, run = ROOT / "examples" / "tac", tmp_path / "index", tmp_path / "run.tac"
    queries = ["--queries", tac / "queries.xml"]
    run_kbpir("index", tac / "kb", "--index", index, check=True)
    run_kbpir(
        "link",
        tac / "corpus",
        *queries,
        "--index",
        index,
        "-m",
        "ir",
        "--format",
        "tac",
        "-o",
        run,
        check=True,
    )
    found = json.loads(run_kbpir("eval", tac / "key.tab", run, "--json").stdout)
    assert found["accuracy"]["all"] == {"mentions": 6, "entities": 5, "micro": 1, "macro": 1}
    assert set(found["by_type"]) == {"GPE", "ORG", "PER"}

    run.write_text("EL000005\tNIL\n")
    report = tmp_path / "report.html"
    run_kbpir(
        "eval", tac / "key.tab", run, *queries, "--documents", tac / "corpus", "--html", report, check=True
    )
    assert "<mark>Wexcombe" in report.read_text("utf-8")


def test_the_tables_script(tmp_path):
    tac = ROOT / "examples" / "tac"
    command = [
        sys.executable,
        ROOT / "scripts" / "paper_tables.py",
        tac / "kb",
        "--index",
        tmp_path / "index",
    ]
    command += ["--tac", tac / "key.tab", tac / "queries.xml", tac / "corpus"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    rows = [line.strip("| ").split(" | ") for line in lines]
    assert len([row for row in rows if row[0] in ("NB", "MaxEnt", "IR")]) == 12
    assert ["IR", "1", "token", *["1.0000"] * 4] in rows
    assert ["nil", "0.3333", "0.0000", "1.0000", "0.2000", "0.0000", "1.0000"] in rows
    assert ["Run", "6 queries", "1 GPE", "1 ORG", "4 PER"] in rows
    assert not [row for row in rows if row[0] == "goog"]
