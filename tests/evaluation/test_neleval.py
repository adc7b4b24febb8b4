"""neleval is an independent implementation of TAC's measures."""

import collections
import collections.abc
import json
import random

import pytest
from pytest import approx

from kbpir.evaluation import align, read_annotations, score
from tests.conftest import missing
from tests.wikis import write_jsonl


@pytest.fixture
def neleval(monkeypatch):
    # Its last release imports this from where Python kept it until 3.9.
    monkeypatch.setattr(collections, "Sequence", collections.abc.Sequence, raising=False)
    try:
        from neleval.evaluate import Evaluate
    except ModuleNotFoundError:
        missing("neleval is not installed")

    def measure(folder, gold, run):
        for name, mentions in (("gold.tab", gold), ("run.tab", run)):
            lines = (
                f"{doc}\t{start}\t{start + 4}\t{link}\t1.0\tPER\n" for (doc, start), link in mentions.items()
            )
            (folder / name).write_text("".join(lines))
        names = [
            "strong_all_match",
            "strong_link_match",
            "strong_nil_match",
            "strong_mention_match",
            "b_cubed_plus",
        ]
        evaluation = Evaluate(str(folder / "run.tab"), str(folder / "gold.tab"), names, "json")
        return json.loads(evaluation())

    return measure


def generated(seed):
    """Gold, and a run that has wrong links, wrong clusters, missing mentions and spurious ones."""
    dice = random.Random(seed)
    links = [f"E{n}" for n in range(8)] + [f"NIL{n}" for n in range(5)] + ["NIL"]
    gold, run = {}, {}
    for place in ((f"d{doc}", start) for doc in range(6) for start in range(0, 200, 10)):
        if place[1] == 0 or dice.random() < 0.8:
            gold[place] = dice.choice(links)
        if dice.random() < 0.9:
            run[place] = gold[place] if place in gold and dice.random() < seed / 20 else dice.choice(links)
    return gold, run


def as_documents(mentions):
    documents = collections.defaultdict(list)
    for (doc, start), link in mentions.items():
        label = {"entity": None, "cluster": link[3:]} if link.startswith("NIL") else {"entity": link}
        documents[doc].append({"start": start, "end": start + 5} | label)
    return [{"id": doc, "mentions": found} for doc, found in documents.items()]


def assert_agree(ours, theirs):
    assert ours.accuracy.all.micro == approx(theirs["strong_all_match"]["recall"])
    assert ours.accuracy.kb.micro == approx(theirs["strong_link_match"]["recall"])
    assert ours.accuracy.nil.micro == approx(theirs["strong_nil_match"]["recall"])
    for found, name in (
        (ours.b_cubed_plus, "b_cubed_plus"),
        (ours.exact, "strong_link_match"),
        (ours.detection, "strong_mention_match"),
    ):
        expected = [theirs[name][figure] for figure in ("precision", "recall", "fscore")]
        assert [found.precision, found.recall, found.f1] == approx(expected)


@pytest.mark.parametrize("seed", range(20))
def test_json_lines(neleval, tmp_path, seed):
    gold, run = generated(seed)
    sides = [
        read_annotations(write_jsonl(tmp_path / "side.jsonl", as_documents(side))) for side in (gold, run)
    ]
    assert_agree(score(align(*sides)), neleval(tmp_path, gold, run))


@pytest.mark.parametrize("seed", range(20))
def test_tac_files(neleval, tmp_path, seed):
    gold, run = generated(seed)
    run = {place: link for place, link in run.items() if place in gold}
    sides = []
    for side in (gold, run):
        path = tmp_path / "side.tac"
        path.write_text("".join(f"EL_{doc}_{start}\t{link}\n" for (doc, start), link in side.items()))
        sides.append(read_annotations(path))
    assert_agree(score(align(*sides)), neleval(tmp_path, gold, run))
