import io
import json
import zipfile
from dataclasses import replace
from random import Random

import numpy as np
import pytest

import kbpir
from kbpir.indexing.categories import categorise_title
from kbpir.linking.batch import Batch
from kbpir.linking.ranker.model import SHIPPED_MODEL
from kbpir.linking.ranker.usage_signs import kind_signs, pattern_signs, span_signs
from kbpir.ragged import Ragged
from kbpir.text.tokens import name_keys, word_terms
from kbpir.training import fitting
from kbpir.training.held_out import HeldOutEngine, Scenario
from kbpir.training.link_lessons import possible_redirects
from kbpir.training.pages import linking_pages
from kbpir.training.usage_vectors import fit_usage
from scripts.class_lists import ClassLists
from tests.conftest import ROOT
from tests.wikis import run_kbpir, write_dump, write_jsonl


@pytest.mark.parametrize("offsets", [np.array([0, 3, 5, 9]), None])
def test_gradients_match_finite_differences(offsets):
    random = np.random.default_rng(0)
    right = np.array([1, 0, 1, 0, 1, 0, 0, 1, 0], bool)
    weights = random.uniform(1, 2, 9 if offsets is None else 3)
    choices = fitting.Choices(tuple("abcd"), random.random((9, 4)), offsets, right, weights)
    start = fitting.new_network(choices, "ab", (5, 3), supports="cd")
    weights, biases = (
        tuple(part + np.float64(0.1) for part in group) for group in (start.weights, start.biases)
    )
    network = replace(start, weights=weights, biases=biases, sharpness=0.8)
    for parameter, gradient in zip(
        (*network.weights, *network.biases),
        fitting._gradients(network, choices.inputs(network), choices),
        strict=True,
    ):
        before = fitting.loss(network, choices)
        parameter.flat[-1] += 1e-6
        assert (fitting.loss(network, choices) - before) / 1e-6 == pytest.approx(gradient.flat[-1], abs=1e-3)


def yes_or_no(count):
    """The answer is in the first feature, which varies little and far from zero."""
    matrix = np.random.default_rng(0).random((count, 4))
    right = matrix[:, 0] > 0.5
    matrix[:, 0] = 7 + matrix[:, 0] / 5
    return fitting.Choices(tuple("abcd"), matrix, None, right, np.ones(count))


def test_a_fitted_network_takes_features_as_they_are():
    choices = yes_or_no(2000)
    network = fitting.fit(
        fitting.new_network(choices, "abcd", (8,)), [(choices, 1)], fitting.Schedule(400, 0.02)
    )
    assert fitting.accuracy(network, choices) > 0.95
    unchanged = fitting.fit(network, [(choices.take(np.arange(50)), 1)], fitting.Schedule(0))
    assert fitting.loss(unchanged, choices) == pytest.approx(fitting.loss(network, choices), abs=1e-3)


def test_repeated_rows_score_as_if_they_were_written_out():
    choices, rows = yes_or_no(4), np.array([0, 0, 3, 1, 3])
    network = fitting.averaged([fitting.new_network(choices, "ab", (5,), "cd", seed) for seed in range(2)])
    shared, own = dict(zip("abc", choices.matrix.T, strict=False)), {"d": np.arange(5.0)}
    written_out = {name: column[rows] for name, column in shared.items()} | own
    assert network.repeated_scores(shared, rows, own) == pytest.approx(network.scores(written_out), abs=1e-4)


def test_an_average_of_networks_is_one_network():
    choices = yes_or_no(6)
    members = [fitting.new_network(choices, "ab", (5, 3), "cd", seed) for seed in range(3)]
    features = dict(zip("abcd", choices.matrix.T, strict=True))
    mean = np.mean([member.scores(features) for member in members], axis=0)
    assert fitting.averaged(members).scores(features) == pytest.approx(mean, abs=1e-5)


def test_a_held_out_page_leaves_no_trace_in_the_counts(tmp_path):
    pages = {
        "Harbour": "A port.",
        "Ferry": "A ferry is a boat.\n\nIt leaves the [[Harbour|quay]] for [[Skerry]] at dawn.",
        "Tug": "Tugs pull ships into the [[Harbour|quay]].",
    }
    kbpir.build_index(write_dump(tmp_path / "wiki.xml", pages), tmp_path / "index")
    whole = kbpir.Linker.open(tmp_path / "index").engine
    (ferry,) = [page for page in linking_pages(whole, 100) if page.title == "Ferry"]
    assert [mention.name for mention in ferry.prose.mentions] == ["quay", "Skerry"]

    def seen(engine):
        harbour = np.array(engine.numbers(["Harbour"]))
        names = engine.names(name_keys(["quay", "Skerry"]))
        return (
            names[["senses", "links", "linkable"]].tolist(),
            engine.words(word_terms(["dawn"]))["texts"].tolist(),
            engine.entities(harbour)["in_links"].tolist(),
            word_terms(["leaves"])[0] in engine.link_contexts(harbour).values,
        )

    assert seen(whole) == ([(1, 2, 2), (1, 1, 1)], [1], [2], True)
    assert seen(HeldOutEngine(whole, [ferry], Scenario())) == ([(1, 1, 1), (0, 0, 0)], [0], [1], False)


def test_only_an_unpiped_link_to_an_absent_page_may_be_a_missing_redirect(tmp_path):
    pages = {
        "Harbour": "A port.",
        "Ferry": "It leaves the [[Harbour]] for [[Skerry]] and [[Ness (cape)|Ness]].",
    }
    kbpir.build_index(write_dump(tmp_path / "wiki.xml", pages), tmp_path / "index")
    engine = kbpir.Linker.open(tmp_path / "index").engine
    assert possible_redirects(engine, [page.prose for page in linking_pages(engine, 100)]) == {"skerry"}


def test_usage_vectors_learn_which_words_go_with_which_kind_and_pattern(tmp_path):
    pages = {
        f"Person {n}": f"Born in [[P{n} Parish|P{n}]] too. She signed for [[S{n} Rovers|S{n}]] too. She won."
        for n in range(600)
    }
    kbpir.build_index(write_dump(tmp_path / "wiki.xml", pages), tmp_path / "index")
    engine = kbpir.Linker.open(tmp_path / "index").engine
    usage = fit_usage(engine, [page.prose for page in linking_pages(engine, 10_000)])
    batch = Batch(engine, ["Born in Avon too. She", "signed for Avon too. She"])
    spans = usage.spans.of(span_signs(batch, np.array([2, 7]), np.array([3, 8])))
    words, no_text = (
        Ragged(word_terms(["Parish", "Rovers"]), np.arange(3)),
        Ragged(np.zeros(0, np.uint32), np.zeros(3, int)),
    )
    categories = np.array([categorise_title("Avon Parish"), categorise_title("Avon Rovers")])
    for meanings in (
        usage.kinds.of(kind_signs(words, no_text, categories)),
        usage.patterns.of(pattern_signs(words, np.array([2, 2]), categories)),
    ):
        # Only the sum of the two is fitted, so each alone may be off by a constant for each meaning.
        assert (spans @ meanings.T).argmax(axis=0).tolist() == [0, 1]


def test_a_class_list_names_titles_by_what_tells_them_apart(tmp_path):
    towns = "Avon Bude Cam Dart Exe Frome Glen Hayle".split()
    pages = {f"{town} County, Ohio": f"{town} County is a county in Ohio. It is flat." for town in towns}
    pages |= {f"{town} Smith": f"{town} Smith is a small town." for town in towns}
    pages |= {f"Map {n}": "It shows the counties." for n in range(30)}
    kbpir.build_index(write_dump(tmp_path / "wiki.xml", pages), tmp_path / "index")
    engine = kbpir.Linker.open(tmp_path / "index").engine
    for text in ClassLists(engine).texts(20, Random(0)):
        titles = [label.title for label in engine.labels(np.array(text.entities))]
        assert [f"{text.text[start:end]} County, Ohio" for start, end in text.spans()] == titles
        assert "counties" in text.text and len(titles) > 1


def test_training_on_labels_learns_the_users_convention(example, tmp_path):
    """These labels say that a bare surname is always NIL, even after the full name."""

    def row(number):
        text = f"On day {number} Mara Quill steered the ferry. Later Quill went home."
        spans = [(text.index("Mara"), 10, "P1"), (text.rindex("Quill"), 5, None)]
        return {
            "id": number,
            "text": text,
            "mentions": [{"start": s, "end": s + n, "entity": e} for s, n, e in spans],
        }

    labels, model = write_jsonl(tmp_path / "labels.jsonl", map(row, range(20))), tmp_path / "model.npz"
    trained = run_kbpir("train", labels, "--index", example.store.location, "-o", model)
    assert "50.0% before and 100.0% after" in trained.stderr
    for options, expected in (({}, ["P1", "P1"]), ({"model": model}, ["P1", None])):
        assert [link.entity for link in next(example.link_many([row(99)], **options))] == expected
    assert (
        "is also an input"
        in run_kbpir("train", labels, "--index", example.store.location, "-o", labels).stderr
    )


def test_training_on_tac_queries(tmp_path):
    tac = ROOT / "examples" / "tac"
    kbpir.build_index(tac / "kb", tmp_path / "index")
    (tmp_path / "corpus").mkdir()
    (tmp_path / "key.tab").write_text("".join(f"EL{n}\tE0000001\tPER\n" for n in range(6)))
    name = kbpir.Linker.open(tmp_path / "index").entries(["E0000001"])[0].title.partition(" (")[0]
    queries = "".join(f'<query id="EL{n}"><name>{name}</name><docid>D{n}</docid></query>' for n in range(6))
    (tmp_path / "queries.xml").write_text(f"<kbpentlink>{queries}</kbpentlink>")
    for n in range(6):
        (tmp_path / "corpus" / f"D{n}.sgm").write_text(
            f"<DOC><DOCID>D{n}</DOCID><TEXT>{name} won.</TEXT></DOC>"
        )
    files = {"queries": tmp_path / "queries.xml", "key": tmp_path / "key.tab"}
    assert (
        kbpir.train_model(tmp_path / "model.npz", tmp_path / "corpus", tmp_path / "index", **files).names == 6
    )


def test_training_from_the_links_of_a_real_wiki(data, tmp_path):
    kbpir.build_index(data / "dumps" / "ltgwiki.xml.bz2", tmp_path / "index")
    report = kbpir.train_model(tmp_path / "model.npz", index=tmp_path / "index", from_links=True)
    assert report.names > 1000 and report.accuracy_after > report.accuracy_before
    linker = kbpir.Linker.open(tmp_path / "index", model=tmp_path / "model.npz")
    assert "Latgola" in [link.entity for link in linker.link("Rēzekne irā mīsts Latgolā.")]


def test_too_little_to_train_on(example, tmp_path):
    index, model = example.store.location, tmp_path / "model.npz"
    with pytest.raises(kbpir.KbpirError, match="too few pages with links"):
        kbpir.train_model(model, index=index, from_links=True)
    foreign = write_jsonl(
        tmp_path / "labels.jsonl", [{"text": "Ann", "mentions": [{"name": "Ann", "entity": "Q1"}]}]
    )
    with pytest.raises(kbpir.KbpirError, match="'Q1', are not ids of this index"):
        kbpir.train_model(model, foreign, index)
    assert list(tmp_path.iterdir()) == [foreign]


@pytest.mark.parametrize("known", [None, 0, 4])
def test_labels_with_next_to_no_candidates_are_refused(example, tmp_path, known):
    names = ["Mara Quill" if number == known else f"Zqx{number}" for number in range(5)]
    rows = [{"text": name, "mentions": [{"start": 0, "end": len(name), "entity": None}]} for name in names]
    with pytest.raises(kbpir.KbpirError, match="too few documents"):
        kbpir.train_model(
            tmp_path / "model.npz", write_jsonl(tmp_path / "labels.jsonl", rows), example.store.location
        )


def test_a_model_is_data_with_a_version(example, tmp_path):
    arrays = dict(np.load(SHIPPED_MODEL, allow_pickle=False))
    header = json.loads(arrays["header"].tobytes())
    newer, older, pickled = io.BytesIO(), io.BytesIO(), io.BytesIO()
    for file, version in ((newer, 99), (older, 1)):
        stamped = json.dumps(header | {"format_version": version}).encode()
        np.savez(file, **arrays | {"header": np.frombuffer(stamped, np.uint8)})
    np.savez(pickled, **arrays | {"terms": np.array([zipfile.ZipInfo()], object)})
    whole = SHIPPED_MODEL.read_bytes()
    cases = [
        (newer.getvalue(), "newer kbpir"),
        (older.getvalue(), "train it again"),
        (pickled.getvalue(), "not a model"),
        (whole[:5000], "not a model"),
        (whole[:5000] + bytes(200) + whole[5200:], "not a model"),
    ]
    for number, (content, message) in enumerate(cases):
        (tmp_path / f"{number}.npz").write_bytes(content)
        with pytest.raises(kbpir.KbpirError, match=message):
            example.link("Mara Quill", model=tmp_path / f"{number}.npz")
