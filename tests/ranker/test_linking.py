import json

import pytest

import kbpir
from tests.conftest import ROOT
from tests.wikis import run_kbpir, write_dump

STORY = (ROOT / "examples" / "story.txt").read_text("utf-8")


def answer(linker, text, name, **options):
    return linker.link(text, [name], **options).mentions[0]


def test_the_example_story(example):
    assert [(link.name, link.entity) for link in example.link(STORY)] == [
        ("Mara Quill", "P1"),
        ("Saltmarsh", "L1"),
        ("Heron Ferries", "O1"),
        ("Quill", "P1"),
        ("LBRC", "O2"),
        ("Thornby", "L2"),
        ("Meridian", "W1"),
        ("Idris Vane", None),
        ("Vane", None),
    ]


@pytest.mark.parametrize(
    ("text", "name", "entity"),
    [
        ("Profits rose at Fenwick Bearings this year.", "Fenwick Bearings", "C1"),
        ("Profits rose at Fenwick Bearings Limited this year.", "Fenwick Bearings Limited", "C1"),
        ("Profits rose at FENWICK BEARINGS this year.", "FENWICK BEARINGS", "C1"),
        ("Profits rose at Fenwik Bearings, the Leeds engineering firm.", "Fenwik Bearings", "C1"),
        ("The cargo went by Oldacre Shipping and Freight.", "Oldacre Shipping and Freight", "C3"),
        ("The cargo was carried by Gullrock last week.", "Gullrock", "C3"),
        ("The National Institute of Tidal Research (NITR) agreed.", "NITR", "C4"),
        ("The National Institute of Tidal Research agreed. N.I.T.R. staff left.", "N.I.T.R.", "C4"),
        ("Priya Okonedo operated.", "Priya Okonedo", "P1"),
        ("The Glasgow surgeon P. Okonedo operated.", "P. Okonedo", "P1"),
        ("Priya Okonedo operated. Dr Okonedo then went home.", "Dr Okonedo", "P1"),
        ("It was hard, said Priya Okonedo. Ms. Okonedo joined last year.", "Ms. Okonedo", "P1"),
        ("Daniel Okonedo sang. Mr Okonedo then went home.", "Mr Okonedo", None),
        ("Daniel Okonedo sang. Okonedo then went home.", "Okonedo", None),
        ("Martin Ashgrove, a violinist, played in Toronto.", "Martin Ashgrove", "P3"),
        ("The Cardiff architect Martin Ashgrove drew the plans.", "Martin Ashgrove", "P2"),
        ("We met Zoe Brannstrom today.", "Zoe Brannstrom", "P4"),
        (
            "Priya Okonedo opened the Priya Okonedo Wing. Okonedo praised the Okonedo Fund.",
            "Priya Okonedo",
            "P1",
        ),
        ("Helen Ashgrove spoke.", "Helen Ashgrove", None),
    ],
)
def test_each_route_to_a_candidate(register, text, name, entity):
    assert answer(register, text, name).entity == entity


def test_a_surname_follows_the_full_name_and_not_the_things_named_after_it(register):
    text = "Okonedo honoured\nPriya Okonedo opened the Okonedo Wing. Okonedo later thanked the Okonedo Fund."
    assert answer(register, text, "Okonedo").entity == "P1"


def test_a_word_is_not_taken_for_an_acronym(register):
    text = "The National Institute of Tidal Research hired Nitr, and NITR grew."
    assert [bool(link.candidates[1:]) for link in register.link(text, ["Nitr", "NITR"], top=3)] == [
        False,
        True,
    ]


def test_a_misspelling_never_changes_a_number(tmp_path):
    (tmp_path / "kb.csv").write_text("id,name\nE,Regatta 1960\n")
    kbpir.build_index(tmp_path / "kb.csv", tmp_path / "index")
    linked = kbpir.Linker.open(tmp_path / "index").link("", ["Regatta 1690", "Regata 1960"], top=3)
    assert [any(candidate.entity for candidate in link.candidates) for link in linked] == [False, True]


def test_a_context_word_counts_in_either_number(example):
    link = answer(example, "The Meridian gave a loan to the farm.", "Meridian", explain=True)
    assert (link.entity, set(link.candidates[0].context_words)) == ("O3", {"loan", "farm"})


def candidates_in(tmp_path, entries, names):
    (tmp_path / "kb.csv").write_text("id,name\n" + "".join(f"{entry},{entry}\n" for entry in entries))
    kbpir.build_index(tmp_path / "kb.csv", tmp_path / "index")
    linker = kbpir.Linker.open(tmp_path / "index")
    found = (answer(linker, name, name, top=9).candidates for name in names)
    return [{it.entity: it.routes for it in candidates if it.entity} for candidates in found]


def test_a_common_word_is_found_under_another_ending_but_a_name_is_not(tmp_path):
    found = candidates_in(tmp_path, ["Geography", "Marinella"], ["geographical", "Marinetti"])
    assert found == [{"Geography": ("inflected",)}, {}]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Ann B. Lee", {"Ann Lee", "Ann Beth Lee"}),
        ("Dr Ann B. Lee", {"Ann Lee", "Ann Beth Lee"}),
        ('Ann "Nan" Lee', {"Ann Lee", "Ann C. Lee"}),
    ],
)
def test_another_middle_initial_is_another_person(tmp_path, name, expected):
    (found,) = candidates_in(tmp_path, ["Ann Lee", "Ann Beth Lee", "Ann C. Lee"], [name])
    assert set(found) == expected


def test_a_surname_does_not_inherit_a_stranger_with_another_initial(tmp_path):
    candidates_in(tmp_path, ["Ann C. Quillon"], [])
    linked = kbpir.Linker.open(tmp_path / "index").link("Ann B. Quillon spoke today. Later Quillon left.")
    assert [(link.name, link.entity) for link in linked] == [("Ann B. Quillon", None), ("Quillon", None)]


@pytest.mark.parametrize(
    ("name", "alias"),
    [("International Business Machines", "Big Blue"), ("Corran Light and Bird Reserve", "Corran Light")],
)
def test_an_alias_links_however_unlike_the_name_it_is(tmp_path, name, alias):
    (tmp_path / "kb.csv").write_text(f"id,name,aliases\nE,{name},{alias}\n")
    kbpir.build_index(tmp_path / "kb.csv", tmp_path / "index")
    assert answer(kbpir.Linker.open(tmp_path / "index"), f"She works at {alias} now.", alias).entity == "E"


def test_plurals_find_their_singular(tmp_path):
    found = candidates_in(tmp_path, ["Apache", "Parish"], ["Apaches", "Parishes"])
    assert [list(candidates) for candidates in found] == [["Apache"], ["Parish"]]


def test_namesakes_that_nothing_tells_apart_are_equally_likely(tmp_path):
    (tmp_path / "kb.csv").write_text("id,name\nA,Anna Reed\nB,Anna Reed\n")
    kbpir.build_index(tmp_path / "kb.csv", tmp_path / "index")
    link = answer(kbpir.Linker.open(tmp_path / "index"), "A note from Anna Reed.", "Anna Reed", top=3)
    first, second = (candidate.score for candidate in link.candidates if candidate.entity)
    assert first == pytest.approx(second, abs=2e-4)


def test_a_demonym_finds_its_place(register):
    candidates = answer(register, "An Estonian ship crossed the Baltic.", "Estonian", top=5).candidates
    assert [candidate.routes for candidate in candidates if candidate.entity == "L1"] == [("demonym",)]


def test_a_name_that_is_not_in_its_text(register):
    link = answer(register, "", "Priya Okonedo")
    assert (link.start, link.end, link.entity) == (None, None, "P1")


def test_a_lone_candidate_can_still_be_nil(register):
    link = answer(register, "She was born in Fenwick, a village on the coast.", "Fenwick", top=5)
    assert [candidate.entity for candidate in link.candidates if candidate.entity] == ["C1"]
    assert link.entity is None and link.score > 0.5


def test_context_decides_and_an_outside_article_turns_into_nil(tmp_path):
    pages = {
        "Mercury (planet)": "Mercury is the smallest planet, in an orbit close to the Sun.",
        "Mercury (element)": "Mercury is a toxic liquid metal, once used in thermometers.",
    }
    (tmp_path / "kb.csv").write_text("id,name,wikipedia\nHg,Quicksilver,Mercury (element)\n")
    kbpir.build_index([tmp_path / "kb.csv", write_dump(tmp_path / "wiki.xml", pages)], tmp_path / "index")
    linker = kbpir.Linker.open(tmp_path / "index")
    assert answer(linker, "Old thermometers hold Mercury, a toxic metal.", "Mercury").entity == "Hg"
    outside = answer(linker, "The probe entered orbit around Mercury, the planet nearest the Sun.", "Mercury")
    assert (outside.entity, outside.cluster) == (None, "mercury planet")


def test_nils_cluster_within_and_across_documents(register):
    first = register.link("Idris Vane joined the Coastal Rescue Trust (CRT). Vane met Lena Hart.")
    second = register.link("They thanked Idris T. Vane.")
    clusters = {link.name: link.cluster for link in (*first, *second)}
    assert clusters["Idris Vane"] == clusters["Vane"] == clusters["Idris T. Vane"] != clusters["Lena Hart"]
    assert clusters["CRT"] == clusters["Coastal Rescue Trust"]


def test_min_score_turns_doubtful_links_into_nil(example):
    free = example.link(STORY).mentions
    threshold = sorted(link.score for link in free if link.entity)[2] - 0.001
    for before, after in zip(free, example.link(STORY, min_score=threshold), strict=True):
        withheld = before.entity is not None and before.score < threshold
        assert after.entity == (None if withheld else before.entity)
        assert after.score == pytest.approx(1 - before.score if withheld else before.score, abs=2e-4)
    assert example.link(STORY, min_score=threshold).mentions != free


def test_top_lists_the_winner_first_and_all_candidates_share_one_probability(example):
    link = answer(example, STORY, "Meridian", explain=True)
    assert link.candidates[0].entity == "W1" and "O3" in [candidate.entity for candidate in link.candidates]
    assert sum(candidate.score for candidate in link.candidates) == pytest.approx(1, abs=1e-3)
    assert "paper" in link.candidates[0].context_words
    assert len(answer(example, STORY, "Meridian", top=2).candidates) == 2


def test_explain_shows_routes_evidence_and_words(example):
    arguments = ("explain", "Meridian", ROOT / "examples" / "story.txt", "--index", example.store.location)
    shown = run_kbpir(*arguments).stdout
    for expected in (
        "Meridian at 269-277 is W1",
        "Meridian Bank [O3]",
        "found by: alias",
        "text match",
        "paper",
    ):
        assert expected in shown
    assert json.loads(run_kbpir(*arguments, "--json").stdout)["mentions"][0]["entity"] == "W1"
    assert "'Zebra' does not occur" in run_kbpir("explain", "Zebra", *arguments[2:]).stderr


def test_an_answer_does_not_depend_on_the_batch_or_the_jobs(example):
    texts = [STORY, "", "Quill baked rye bread.", "?!", "Tobias", "Quill went to Meridian Bank for a loan."]
    alone = [example.link(text) for text in texts]
    for single, batched in zip(alone, example.link_many(texts), strict=True):
        assert [(m.name, m.entity, m.cluster) for m in single] == [
            (m.name, m.entity, m.cluster) for m in batched
        ]
        assert [m.score for m in single] == pytest.approx([m.score for m in batched], abs=2e-4)
    many = [f"{number}. {STORY}" for number in range(900)]
    assert list(example.link_many(many, jobs=1)) == list(example.link_many(many, jobs=3))


def test_a_name_without_offsets_gets_one_answer_whatever_follows_in_the_batch(example):
    first = {"text": "Zorvex grew.", "mentions": ["Zorvex", "Zorvex Mining"]}
    alone, batched = (next(example.link_many(rows)) for rows in ([first], [first, STORY]))
    assert [link.cluster for link in alone] == [link.cluster for link in batched] == ["zorvex mining"] * 2


def test_results_are_frozen_and_options_are_checked(example):
    with pytest.raises(AttributeError):
        example.link(STORY).mentions[0].entity = "P2"
    for options in ({"method": "guess"}, {"min_score": 2}, {"colour": "red"}, {"fields": ["shoe size"]}):
        with pytest.raises(kbpir.KbpirError):
            example.link(STORY, **options)
