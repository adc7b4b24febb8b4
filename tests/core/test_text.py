import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbpir.text.folding import form_code, lnrm, words
from kbpir.text.names import acronyms, personal_parts, turned_round, unqualified, without_legal_form
from kbpir.text.phonetics import metaphone_codes
from kbpir.text.postings import pack_postings, posting_counts, posting_terms
from kbpir.text.stopwords import content_words, is_stop
from kbpir.text.tokens import (
    GAP_LINE,
    GAP_PUNCTUATION,
    GAP_SENTENCE,
    GAP_SPACE,
    Tokens,
    name_keys,
    word_terms,
)

texts = st.text(
    st.sampled_from("aBé e\u0301ßﬁ東京カ가İ½1 -'.,\r\n\t😀\u200d\xad") | st.characters(), max_size=40
)


@given(texts)
def test_the_array_tokeniser_finds_the_same_words_as_the_plain_one(text):
    tokens = Tokens(text)
    assert [tokens.word(index) for index in range(len(tokens))] == words(text)


@given(texts, st.data())
def test_a_spans_key_is_the_key_of_its_text(text, data):
    tokens = Tokens(text + " x")
    first = data.draw(st.integers(0, len(tokens) - 1))
    stop = data.draw(st.integers(first + 1, len(tokens)))
    written = tokens.text[tokens.starts[first] : tokens.ends[stop - 1]]
    assert tokens.span_keys(np.array([first]), np.array([stop]))[0] == name_keys([written])[0]


@given(texts, texts)
def test_names_share_a_key_exactly_when_they_share_a_normal_form(one, other):
    one, other = "x" + one, "X" + other
    assert (name_keys([one])[0] == name_keys([other])[0]) == (lnrm(one) == lnrm(other))


@given(texts)
def test_a_term_can_be_had_with_one_more_letter(text):
    tokens = Tokens(text)
    longer = word_terms([tokens.word(token) + "s" for token in range(len(tokens))])
    assert tokens.terms_with(np.arange(len(tokens)), "s").tolist() == longer.tolist()


def test_the_normal_form_drops_case_accents_and_punctuation_but_keeps_other_scripts():
    assert {lnrm(name) for name in ("Hank Williams", "HANK WILLIAMS", "hänk-williams")} == {"hankwilliams"}
    assert lnrm("山西") != lnrm("陝西")
    assert lnrm("Straße") == "strasse"
    assert len(set(name_keys(["!!!", "*", "???"]).tolist())) == 3


def test_a_spelling_is_the_same_however_its_accents_and_spaces_are_encoded():
    assert form_code("Caf\u00e9 Noir") == form_code("Cafe\u0301\u00a0Noir") != form_code("Café noir")


def test_gaps():
    expected = [GAP_LINE, GAP_SPACE, GAP_PUNCTUATION, GAP_SENTENCE, GAP_LINE]
    assert Tokens('a b, c." d.\ne').gaps.tolist() == expected


def test_stop_words_follow_the_language():
    terms = word_terms(["the", "della", "ferry"])
    assert is_stop(terms, "en").tolist() == [True, False, False]
    assert is_stop(terms, "it").tolist() == [False, True, False]
    assert not is_stop(terms, "ltg").any()
    assert content_words("The The", "en") == ["the", "the"]


def test_metaphone_codes():
    assert metaphone_codes("Steven Smyth", "en") == metaphone_codes("Stephen Smith", "en")
    assert metaphone_codes("東京", "en") == metaphone_codes("1984", "en") == []
    assert metaphone_codes("Apollo 11", "en") != metaphone_codes("Apollo 13", "en")


def test_postings_keep_small_counts_exactly():
    terms, counts = word_terms(list("abcd")), np.array([1, 8, 27, 9999])
    postings = pack_postings(terms, counts)
    assert posting_terms(postings).tolist() == terms.tolist()
    assert posting_counts(postings).tolist() == [1, 8, 26, 200]


@pytest.mark.parametrize(
    ("name", "short"),
    [
        ("Acme Tools & Co., Ltd.", "Acme Tools"),
        ("Bolt GmbH", "Bolt"),
        ("Ltd", "Ltd"),
        ("Bath Spa", "Bath Spa"),
    ],
)
def test_legal_forms(name, short):
    assert without_legal_form(name) == short


def test_the_parts_of_names():
    assert unqualified("Mercury (planet)") == "Mercury"
    assert turned_round("Smith, John") == "John Smith"
    assert turned_round("Acme, Inc.") is None
    assert personal_parts("Ann van Dam Jr.") == ["Ann", "van", "Dam"]
    assert personal_parts("List of rivers") == []
    assert acronyms("Department of Energy") == ["DE", "DoE"]
