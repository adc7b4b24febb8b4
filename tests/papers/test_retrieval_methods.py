"""`tfidf` and `caps`."""

import pytest

PADDING = " the" * 100
PAGES = {
    "Robert E. Lee": "Lee was a general who served Jefferson Davis in Virginia." + PADDING,
    "Bruce Lee": "Lee was an actor who made kung fu films in Hong Kong." + PADDING,
    "Lee (river)": "Lee flows through Cork.",
    "Hong Kong": "A port of skyscrapers.",
    "Lee": "* [[Robert E. Lee]]\n* [[Bruce Lee]]\n* [[Lee (river)]]\n{{disambiguation}}",
}


@pytest.fixture(scope="module")
def linker(indexed):
    return indexed(PAGES)


def answer(linker, text, method, name="Lee", **options):
    (link,) = linker.link(text, [name], method=method, explain=True, **options)
    return link


def test_lee_and_jefferson_davis(linker):
    assert answer(linker, "Lee wrote to Jefferson Davis.", "tfidf").entity == "Robert E. Lee"
    assert answer(linker, "Lee knew kung fu.", "tfidf").entity == "Bruce Lee"


def test_the_score_is_a_cosine(linker):
    best = answer(linker, "Bruce Lee " + PAGES["Bruce Lee"], "tfidf", tfidf_context="wide").candidates[0]
    assert (best.entity, best.evidence["cosine"]) == ("Bruce Lee", pytest.approx(1))


@pytest.mark.parametrize(
    ("context", "words"),
    [
        ("mention", set()),
        ("last", {"Lee", "actor"}),
        ("all", {"Lee", "actor", "kung"}),
        ("wide", {"Lee", "actor", "films"}),
    ],
)
def test_the_four_amounts_of_context(linker, context, words):
    text = f"kung Lee {'the ' * 600} Lee {'the ' * 24} actor films"
    found = answer(linker, text, "tfidf", tfidf_context=context).candidates
    assert [set(one.context_words) for one in found if one.entity == "Bruce Lee"] == [words]


def test_articles_under_100_tokens_are_left_out(linker):
    text = "The Lee flows through Cork."
    assert "Lee (river)" not in {one.entity for one in answer(linker, text, "tfidf").candidates}
    assert answer(linker, text, "tfidf", min_article_tokens=4).entity == "Lee (river)"
    assert answer(linker, text, "tfidf", min_article_tokens=5).entity != "Lee (river)"


def test_caps_needs_the_name_and_counts_capitalised_words(linker):
    link = answer(linker, "A general who served said that Lee left Hong Kong.", "caps")
    assert link.entity == "Bruce Lee"
    assert {one.entity for one in link.candidates} == {"Robert E. Lee", "Bruce Lee", "Lee (river)"}
    assert answer(linker, "We met Zorp in Hong Kong.", "caps", "Zorp").candidates == ()


def test_caps_ignores_the_capital_that_starts_a_sentence(linker):
    link = answer(linker, "Cork floats. Virginia, Lee said, knew Davis.", "caps")
    assert {word for one in link.candidates for word in one.context_words} == {"Lee", "Davis"}


def test_caps_finds_a_name_that_is_in_no_title(linker):
    assert answer(linker, "In Virginia", "caps", "Virginia").entity == "Robert E. Lee"
