"""Candidates from every route together: a row for each query and entity."""

import re
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import OSA

from kbpir.engines.protocol import TitleQuery
from kbpir.engines.schema import NEARLY_WHOLE, Evidence, is_stated
from kbpir.linking.ranker.longer_forms import ABBREVIATES, ENDS, LongerForms
from kbpir.linking.ranker.pool import NAMING, Candidates, OtherKeys, Pool, link_counts
from kbpir.linking.ranker.queries import Queries
from kbpir.linking.ranker.reading import NAMELIKE, Reading, capital_share
from kbpir.linking.ranker.rewrites import Route, rewrites
from kbpir.linking.ranker.titles import Titles, TitleStore, without_strangers
from kbpir.ragged import Array, Ragged
from kbpir.text.endings import plain_forms
from kbpir.text.folding import lnrm
from kbpir.text.stopwords import content_words

_SENSES_BY_NAME, _SENSES_BY_REWRITE, _CANDIDATES_BY_LONGER_FORM = 64, 4, 3
_MOST_WORDS_CUT = 4
_TITLE_NOISE, _TITLE_HITS = 3, 5
_LINKS_THAT_SPARE_A_SEARCH = 3
_SEARCHED_RARITY = 0.55
"""A single word that is commoner is in too many titles."""
_WORDS_THAT_COVER_A_LANGUAGE = 5_000_000
_DIGITS = re.compile(r"\d")
_SHORTEST_MISSPELLING, _TEXTS_WITH_MISSPELLING = 6, 3


@dataclass(frozen=True)
class NameTotals:
    """For each query, over all of its senses, kept or not."""

    links: Array
    exact_links: Array
    senses: Array


def find_candidates(
    reading: Reading, queries: Queries, longer: LongerForms, titles: TitleStore
) -> tuple[Candidates, NameTotals]:
    engine, count = reading.batch.engine, len(queries)
    own = engine.senses(queries.keys, _SENSES_BY_NAME)
    senses, rows = own.values, own.rows
    links, exact = link_counts(senses), senses["form"] == queries.forms[rows]
    totals = NameTotals(np.bincount(rows, links, count), np.bincount(rows, links * exact, count), own.lengths)
    is_titled = np.bincount(rows, senses["evidence"] & (NAMING | Evidence.UNQUALIFIED.value), count) > 0

    counts = reading.word_counts(queries.tokens.terms, engine.words(queries.tokens.terms))
    texts_with_word = counts["texts"]
    # "Coach Smith" may be any Smith, but "Helen Smith" is no other Smith, and nor is the "Smith" after her.
    is_first_name = queries.at_token(capital_share(counts) > NAMELIKE) & (queries.honorific_lengths == 0)
    is_introduced = (
        np.bincount(longer.short, (longer.relation == ENDS) & is_first_name[longer.long], count) > 0
    )
    guess = senses["evidence"] % Evidence.FROM_KB * (links == 0)
    kept = ~(is_introduced[rows] & (guess == Evidence.SURNAME))
    kept &= ~(queries.is_word[rows] & (guess == Evidence.ACRONYM))

    # Searches are slow, so names that only serve as context get none.
    is_asked = np.arange(count) < queries.asked_count
    is_obscure = is_asked & ~is_titled & ~is_introduced & (totals.links < _LINKS_THAT_SPARE_A_SEARCH)

    pool = Pool()
    pool.add(rows[kept], senses[kept], Route.NAME)
    asked = _other_keys(
        reading, queries, is_titled, texts_with_word, is_asked & ~is_introduced & (own.lengths == 0)
    )
    other = engine.senses(asked.keys, _SENSES_BY_REWRITE)
    asking, routes = asked.queries, asked.routes
    is_end = (routes == Route.NAME_END) | (routes == Route.LESS_HONORIFIC)
    may_guess = (routes == Route.REWORDED) | (is_end & ~(is_first_name | is_introduced)[asking])
    evidence = other.values["evidence"]
    is_nearly_whole = (evidence & NEARLY_WHOLE.value > 0) & (evidence & Evidence.SURNAME.value == 0)
    is_whole_name = is_stated(other.values) | is_nearly_whole
    pool.add_senses(asked, other, is_whole_name | may_guess[other.rows])
    pool.add_entities(*_title_hits(reading, queries, is_obscure, texts_with_word), Route.TITLE_SEARCH)

    # These routes build on what the others found for the document's other names.
    so_far = without_strangers(pool.best(engine, queries), titles, queries)
    inherited = Ragged.grouped(so_far.entity, so_far.query, count).take(
        longer.long, _CANDIDATES_BY_LONGER_FORM
    )
    routes = np.where(longer.relation == ABBREVIATES, Route.ACRONYM_IN_TEXT, Route.LONGER_FORM)
    pool.add_entities(longer.short[inherited.rows], inherited.values, routes[inherited.rows])
    analogies = Titles(titles, so_far).analogies(reading, queries)
    asked = OtherKeys.spelled([(query, title, Route.ANALOGY, 0) for query, title in analogies])
    pool.add_senses(asked, engine.senses(asked.keys, 1))
    return without_strangers(pool.best(engine, queries), titles, queries), totals


def _other_keys(
    reading: Reading, queries: Queries, is_titled: Array, texts_with_word: Array, may_be_misspelt: Array
) -> OtherKeys:
    is_english, endings = reading.lexicon.is_of("en"), reading.batch.engine.manifest.endings
    spelled = [
        (query, spelling, route, 0.0)
        for query, (name, titled) in enumerate(zip(queries.names, is_titled.tolist(), strict=True))
        for spelling, route in rewrites(name, titled, is_english)
    ]
    untitled = np.flatnonzero(~is_titled)
    spelled += [
        (query, form, Route.INFLECTED, chance)
        for query in untitled.tolist()
        for form, chance in plain_forms(queries.names[query], endings)
    ]
    # Only a name with one word that next to no text has: the search is slow, and mends only one.
    odd_words = np.bincount(queries.token_queries, texts_with_word < _TEXTS_WITH_MISSPELLING, len(queries))
    spelled += _corrections(reading, queries, np.flatnonzero(may_be_misspelt & (odd_words == 1)))
    cut, cuts = queries.cuts(untitled, _MOST_WORDS_CUT)
    routes = np.where(cuts == queries.honorific_lengths[cut], Route.LESS_HONORIFIC, Route.NAME_END)
    ends = OtherKeys(cut, queries.part_keys(cut, cuts, 0), routes, np.zeros(len(cut)))
    return OtherKeys(*map(np.concatenate, zip(OtherKeys.spelled(spelled), ends, strict=True)))


def _corrections(reading: Reading, queries: Queries, suspects: Array) -> list[tuple[int, str, Route, float]]:
    """Among few words, a common noun that is missing is no sign of a typing mistake."""
    names = {query: queries.names[query] for query in suspects.tolist()}
    knows_language = reading.word_count > _WORDS_THAT_COVER_A_LANGUAGE
    forms = {
        query: lnrm(name)
        for query, name in names.items()
        if knows_language or not (name.isalpha() and name.islower())
    }
    forms = {query: form for query, form in forms.items() if len(form) >= _SHORTEST_MISSPELLING}
    if not forms:
        return []
    proposals = reading.batch.engine.similar_names(list(forms.values()), 1)
    return [
        (query, near, Route.MISSPELLING, 0)
        for (query, form), proposed in zip(forms.items(), proposals, strict=True)
        for near in sorted(proposed)
        # Another year is another thing.
        if OSA.distance(form, near, score_cutoff=1) == 1 and _DIGITS.findall(form) == _DIGITS.findall(near)
    ]


def _title_hits(
    reading: Reading, queries: Queries, wanted: Array, texts_with_word: Array
) -> tuple[Array, Array]:
    """A word that no text has is in no title either."""
    owners, count = queries.token_queries, len(queries)
    is_rare = np.bincount(owners, reading.rarity_of(texts_with_word) > _SEARCHED_RARITY, count) > 0
    is_possible = np.bincount(owners, texts_with_word == 0, count) == 0
    asking = np.flatnonzero(wanted & is_possible & (is_rare | (queries.lengths > 1)))
    words = (tuple(content_words(queries.names[query], reading.batch.language)) for query in asking.tolist())
    hits = reading.batch.engine.search_titles(
        [TitleQuery(its, "token", _TITLE_NOISE, limit=_TITLE_HITS) for its in words]
    )
    entities = np.array([hit.entity for row in hits for hit in row], np.int64)
    return np.repeat(asking, [len(row) for row in hits]), entities
