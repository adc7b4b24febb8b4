import random

import numpy as np
import pytest
from pytest import approx
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import maximum_bipartite_matching

from kbpir import Candidate, Link, LinkedDocument
from kbpir.evaluation import align, annotate, compare, score


def document(identifier, entities, **fields):
    """A mention per entity, ten characters apart; each field is a list of the same length."""
    mentions = [
        {"start": 10 * n, "end": 10 * n + 5, "entity": entity} | {key: fields[key][n] for key in fields}
        for n, entity in enumerate(entities)
    ]
    return {"id": identifier, "mentions": mentions}


def spans(*mentions):
    return {"id": "d", "mentions": [dict(zip(("start", "end", "entity"), m, strict=True)) for m in mentions]}


def scored(gold, run):
    return score(align(annotate(gold), annotate(run)))


def test_table_2_of_the_ir_paper():
    found = scored([document("d", [1, 1, 1, 2, 2, 2])], [document("d", [1, 101, 1, 101, None, 2])])
    assert found.accuracy.all.micro == 0.5
    assert found.accuracy.all.macro == approx((2 / 3 + 1 / 3) / 2)


def test_macro_counts_each_nil_cluster_as_an_entity_and_unclustered_nils_as_one():
    gold = document("d", ["A", "A", "A", None, None, None, None], cluster=[None] * 3 + ["x", "x", None, None])
    found = scored([gold], [document("d", ["A", "A", "B", None, "A", "A", "A"])]).accuracy
    assert (found.all.micro, found.kb.micro, found.nil.micro) == approx((3 / 7, 2 / 3, 1 / 4))
    assert (found.all.macro, found.nil.macro) == approx(((2 / 3 + 1 / 2 + 0) / 3, 1 / 4))
    assert (found.all.entities, found.kb.entities, found.nil.entities) == (3, 1, 2)


def test_a_missing_answer_is_wrong_even_for_nil():
    found = scored([document("a", ["A", None]), document("b", [None])], [document("a", ["A"])])
    assert (found.accuracy.all.micro, found.accuracy.nil.micro) == (approx(1 / 3), 0)
    assert found.errors["missing"] == 2


def test_an_entity_called_nil_is_an_entity():
    found = scored([document("d", ["NIL", None])], [document("d", [None, "NIL"])])
    assert (found.accuracy.kb.mentions, found.accuracy.all.micro) == (1, 0)


def test_accuracy_by_type():
    gold = document("d", ["A", "B", None], type=["PER", "ORG", "ORG"])
    found = scored([gold], [document("d", ["A", "A", None])]).by_type
    assert (found["PER"].all.micro, found["PER"].nil.micro) == (1, None)
    assert (found["ORG"].all.micro, found["ORG"].kb.micro, found["ORG"].nil.micro) == (0.5, 0, 1)


def test_linked_documents_are_scored_against_gold_names_without_offsets():
    text = "Oslo and Bergen"
    gold = {"text": text, "mentions": [{"name": "Bergen", "entity": "B"}, {"name": "Molde", "entity": "M"}]}
    listed = (Candidate(None, None, 0.5), Candidate(None, "Molde FK", 0.3), Candidate("M", "Molde", 0.2))
    links = (
        Link(9, 15, "Bergen", "B", "Bergen", 1.0, candidates=(Candidate("B", "Bergen", 1.0),)),
        Link(None, None, "Molde", None, None, 0.8, candidates=listed),
    )
    found = scored([gold], [LinkedDocument(1, text, links)])
    assert found.accuracy.all.micro == 0.5
    assert found.candidates.precision_at == [0.5, 1]
    assert found.errors["false NIL"] == 1


def test_end_to_end_by_exact_and_by_overlapping_span():
    gold = spans((0, 5, "A"), (10, 20, "B"), (30, 35, "C"), (40, 45, None))
    run = spans((0, 5, "A"), (10, 14, "B"), (15, 20, "B"), (35, 39, "C"), (40, 45, "D"), (50, 55, None))
    found = scored([gold], [run])
    assert (found.exact.precision, found.exact.recall, found.exact.f1) == approx((1 / 5, 1 / 3, 1 / 4))
    assert (found.overlap.precision, found.overlap.recall) == approx((2 / 5, 2 / 3))
    assert (found.detection.precision, found.detection.recall) == approx((2 / 6, 2 / 4))


@pytest.mark.parametrize("seed", range(30))
def test_overlap_finds_a_maximum_matching(seed):
    dice = random.Random(seed)
    # Even starts against odd ones, so that no span is exact.
    gold, run = (
        [(start, start + dice.randint(1, 12), "A") for start in dice.sample(range(odd, 60, 2), 8)]
        for odd in (0, 1)
    )
    graph = csr_matrix([[a < d and c < b for c, d, _ in run] for a, b, _ in gold])
    most = np.count_nonzero(maximum_bipartite_matching(graph) >= 0)
    assert scored([spans(*gold)], [spans(*run)]).overlap.recall == most / 8


def test_errors_are_split_by_the_candidates():
    lists = [[{"entity": entity} for entity in listed] for listed in ("A", "X", "XC", "XYD", "X")]
    run = document("d", ["A", "X", "X", None, "X"], candidates=lists)
    found = scored([document("d", ["A", "B", "C", "D", None])], [run])
    assert {error: count for error, count in found.errors.items() if count} == {
        "candidate": 1,
        "ranking": 1,
        "false NIL": 1,
        "false link": 1,
    }
    assert (found.candidates.recall, found.candidates.precision_at) == (0.75, [0.25, 0.5, 0.75])


def test_a_run_without_candidates_is_not_blamed_for_them():
    found = scored([document("d", ["A"])], [document("d", ["B"])])
    assert (found.candidates, found.errors["candidate"], found.errors["unknown"]) == (None, 0, 1)


def test_calibration_error():
    run = document("d", ["A", "B", "A", "B"], score=[1.0, 0.9, 0.25, 0.25])
    assert scored([document("d", "AAAA")], [run]).calibration_error == approx((0.9 + 0.5) / 4)
    assert scored([document("d", "A")], [document("d", "A")]).calibration_error is None


def aligned_with(rightness, per_document):
    gold = annotate(document(n + 1, "A" * per_document) for n in range(len(rightness)))
    run = annotate(document(n + 1, "BA"[right] * per_document) for n, right in enumerate(rightness))
    return align(gold, run)


def test_the_bootstrap_resamples_documents_not_mentions():
    (single,), (repeated,) = (compare([aligned_with([0, 1] * 50, size)]) for size in (1, 20))
    assert single == repeated
    found = single.intervals["accuracy"]
    assert (found.low, found.value, found.high) == approx((0.5 - 0.098, 0.5, 0.5 + 0.098), abs=0.012)
    assert "nil_accuracy" not in single.intervals


def test_the_bootstrap_is_paired():
    worse, better = aligned_with([0] * 50 + [1] * 50, 1), aligned_with([0] * 42 + [1] * 58, 1)
    first, second, same = compare([worse, better, worse])
    assert second.intervals["accuracy"].low < first.intervals["accuracy"].value
    gain = second.differences["accuracy"]
    assert gain.value == approx(0.08)
    assert gain.low > 0 and gain.p < 0.01
    assert (first.differences, same.differences["accuracy"].p) == ({}, 1)
