from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scripts.extraction import measure_agreement, parser_links

PIECES = [
    "{{", "}}", "[[", "]]", "[", "]", "|", "=", "{{lang|x|", "{{ill|", "{{Infobox a|name=", "[[File:a|",
    "[[a|", "[[a]]", "[[a:", "<ref>", "</ref>", "<ref ", "<!--", "-->", "<nowiki>", "</nowiki>", "<gallery>",
    "</gallery>", "<b ", "<table>", "[[a|<b>", "''", "'''", "\n{|", "\n|}", "\n*", "\n", " ", "(", ")", ", ",
    "&amp;", "&#", "[http://a ", "__", "word", "é😀",
]  # fmt: skip


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join))
def test_any_markup_gives_sound_links(read, wikitext):
    page = read(wikitext)
    assert all(link.target and link.anchor and link.anchor == link.anchor.strip() for link in page.links)
    in_prose = [link for link in page.links if link.start >= 0]
    assert all(left.end <= right.start for left, right in pairwise(in_prose))


@pytest.mark.parametrize("piece", PIECES)
def test_a_flood_of_markup_spares_the_prose_before_it(read, piece):
    """Long enough that a quadratic pass would not finish."""
    for flood in (piece * 50_000, "{{Infobox a|b=[[File:c|[[d]]]]" + piece * 50_000 + "}}"):
        page = read(f"See [[Paris]].\n\n{flood}")
        assert page.text.startswith("See Paris.")
        assert page.links[0] == ("Paris", "Paris", 4, 9)


@pytest.mark.parametrize("opener", ["{{nowrap|", "{{ill|", "{{sortname|", "{{USS|"])
def test_deep_nesting_neither_recurses_nor_swells(read, opener):
    for depth in (8, 20_000):
        assert len(read(opener * depth + "x" * 100 + "}}" * depth).text) < 300


WORDS = st.sampled_from(["Paris", "bus stop", "AT&T", "Köln", "A: b"])
LINKS = st.builds("[[{}]]".format, WORDS) | st.builds("[[{}|{}]]".format, WORDS, WORDS)
WRAPPERS = [
    "{} {}", "{}\n{}", "{{{{x|a={}}}}} {}", "<span class=a>{}</span>{}", "{}<ref>{}</ref>",
    "[[File:a.png|thumb|{} ]]{}",
]  # fmt: skip


def _wrapped(inner):
    return st.builds(lambda form, a, b: form.format(a, b), st.sampled_from(WRAPPERS), inner, inner)


@given(st.recursive(WORDS | LINKS, _wrapped, max_leaves=6))
def test_sound_markup_gives_the_links_of_a_real_parser(read, site, wikitext):
    # Neither MediaWiki nor kbpir nests references.
    if wikitext.count("<ref>") <= 1:
        found = [link.target for link in read(wikitext).links if link.start >= 0]
        assert found == list(parser_links(wikitext, site))


def test_real_pages_give_the_links_of_a_real_parser(data):
    agreement = measure_agreement(data / "dumps" / "enwiki-2021-sample.xml.bz2")
    assert agreement.both > 2000
    assert agreement.share >= 0.98
