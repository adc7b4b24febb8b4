import pytest
from hypothesis import given
from hypothesis import strategies as st

import kbpir
from kbpir.text.endings import learn_endings, plain_forms
from kbpir.text.folding import words
from tests.wikis import write_dump

TOWNS = ["Brenava", "Dolmira", "Kestova", "Lurenka", "Morvata", "Pilsena", "Ravnica", "Tesvala"]
# As in a language whose locative turns "-a" into "-oje".
LOCATIVES = [(town[:-1] + "oje", town) for town in TOWNS]


def forms(name, endings):
    return [form for form, _ in plain_forms(name, endings)]


def test_endings_are_learnt_from_anchors_and_apply_to_new_words():
    assert forms("Zarnovoje", learn_endings(LOCATIVES)) == ["zarnova"]
    assert forms("Zarnovoje", {}) == []


def test_every_word_of_a_name_may_be_inflected():
    found = forms("Veloje Zarnovoje", learn_endings(LOCATIVES))
    assert found[-1] == "vela zarnova" and len(found) == 3


def test_what_common_nouns_do_is_not_expected_of_names():
    endings = learn_endings((anchor.lower(), title) for anchor, title in LOCATIVES)
    assert (forms("zarnovoje", endings)[0], forms("Zarnovoje", endings)) == ("zarnova", [])


def test_a_change_is_as_likely_as_it_is_common_among_words_with_that_ending():
    unchanged = [(f"Val{letter}oje",) * 2 for letter in "bcdfghjk"]
    ((_, always),), ((_, half),) = (
        plain_forms("Zarnomoje", learn_endings(links)) for links in (LOCATIVES, LOCATIVES + unchanged)
    )
    assert (always, half) == (0.8, 0.444)


def test_repeats_and_unrelated_anchors_teach_nothing():
    links = LOCATIVES[:2] * 50 + [(f"{anchor} region", title) for anchor, title in LOCATIVES]
    links += [(town, town) for town in ("Βόλος", "Πύργος", "Πάρος", "Νάξος")]
    assert learn_endings([*links, *(("Capital", town) for town in TOWNS), ("", ""), ("1990s", "1990")]) == {}


@given(st.text(max_size=30))
def test_any_name_has_few_forms_none_of_them_itself(name):
    found = plain_forms(name + "oje", learn_endings(LOCATIVES))
    assert len(found) <= 12
    assert all(0 < chance < 1 and form.split() != words(name + "oje") for form, chance in found)


@pytest.mark.parametrize(("is_shown", "expected"), [(True, "Zarnova"), (False, None)])
def test_a_wiki_links_a_name_in_a_case_that_only_other_names_were_seen_in(tmp_path, is_shown, expected):
    pages = {town: f"{town} jest grad." for town in [*TOWNS, "Zarnova"]}
    pages["Put"] = " ".join(f"Ziv v [[{town}|{said if is_shown else town}]]." for said, town in LOCATIVES)
    kbpir.build_index(write_dump(tmp_path / "wiki.xml", pages), tmp_path / "index", language="xx")
    (link,) = kbpir.Linker.open(tmp_path / "index").link("Ana ziv v Zarnovoje.", ["Zarnovoje"])
    assert link.entity == expected
