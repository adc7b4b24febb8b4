"""Candidates from every route together: a row for each query and entity."""

from dataclasses import dataclass, fields

import numpy as np

from kbpir.engines.protocol import Engine, TitleQuery
from kbpir.engines.schema import GUESSED, SENSE, Category, Evidence, Kind, is_stated
from kbpir.linking.ranker.bags import Bags
from kbpir.linking.ranker.longer_forms import ABBREVIATES, LongerForms
from kbpir.linking.ranker.queries import Queries
from kbpir.linking.ranker.reading import Reading
from kbpir.linking.ranker.rewrites import Route, rewrites
from kbpir.ragged import Array, Ragged
from kbpir.text.folding import lnrm
from kbpir.text.stopwords import content_words
from kbpir.text.tokens import name_keys

MAX_CANDIDATES = 16

_SENSES_BY_NAME, _SENSES_BY_REWRITE, _SENSES_BY_LONGER_FORM = 64, 4, 3
_TITLE_NOISE, _TITLE_HITS = 2, 5
_SHORTEST_MISSPELLING = 6
_NAMING = (Evidence.TITLE | Evidence.REDIRECT | Evidence.ALIAS).value


@dataclass(frozen=True)
class Candidates:
    """Ordered by query. The counts and evidence are those of the name as given, unless called `other`."""

    query: Array
    entity: Array
    routes: Array
    """A bit for each Route."""
    links: Array
    exact_links: Array
    """With the very spelling of the name."""
    evidence: Array
    exact_evidence: Array
    other_prior: Array
    """Its best share of the links of another spelling."""
    other_evidence: Array
    facts: Array
    """Its ENTITY."""

    def take(self, rows: Array) -> "Candidates":
        return Candidates(*(getattr(self, field.name).take(rows) for field in fields(self)))


@dataclass(frozen=True)
class NameTotals:
    """For each query, over all of its senses, kept or not."""

    links: Array
    exact_links: Array
    senses: Array


def find_candidates(reading: Reading, queries: Queries, longer: LongerForms) -> tuple[Candidates, NameTotals]:
    engine, count = reading.batch.engine, len(queries)
    own = engine.senses(queries.keys, _SENSES_BY_NAME)
    senses, rows = own.values, own.rows
    links, exact = _links(senses), senses["form"] == queries.forms[rows]
    totals = NameTotals(np.bincount(rows, links, count), np.bincount(rows, links * exact, count), own.lengths)
    is_known = np.bincount(rows, is_stated(senses), count) > 0
    is_titled = np.bincount(rows, senses["evidence"] & (_NAMING | Evidence.UNQUALIFIED.value), count) > 0

    found = _Found()
    found.add(rows, senses, Route.NAME)
    asking, keys, routes = _other_keys(reading, queries, is_known, own.lengths > 0)
    other = engine.senses(keys, _SENSES_BY_REWRITE)
    found.add_senses(asking, other, routes, is_stated(other.values) | (routes == Route.REWORDED)[other.rows])
    found.add(*_title_hits(engine, queries, ~is_titled & (queries.lengths > 1)), Route.TITLE_SEARCH)
    routes = np.where(longer.relation == ABBREVIATES, Route.ACRONYM_IN_TEXT, Route.LONGER_FORM)
    found.add_senses(longer.short, own.take(longer.long, _SENSES_BY_LONGER_FORM), routes)
    return _pruned(found.merged(engine, queries), count), totals


def _links(senses: Array) -> Array:
    return senses["links"].astype(np.float64) + senses["external_links"]


def _other_keys(
    reading: Reading, queries: Queries, is_known: Array, is_guessed: Array
) -> tuple[Array, Array, Array]:
    """Queries, other keys to look them up under, and the routes that those stand for."""
    is_english = reading.batch.language.startswith("en")
    spelled = [
        (query, spelling, route)
        for query, (name, known) in enumerate(zip(queries.names, is_known.tolist(), strict=True))
        for spelling, route in rewrites(name, known, is_english)
    ]
    spelled += _corrections(reading, queries, ~is_guessed)
    asking, spellings, routes = zip(*spelled, strict=True) if spelled else ((), (), ())
    cut, cuts = queries.cuts(np.flatnonzero(~is_known), 3)
    return (
        np.concatenate([np.array(asking, np.int64), cut, cut]),
        np.concatenate(
            [name_keys(spellings), queries.part_keys(cut, cuts, 0), queries.part_keys(cut, 0, cuts)]
        ),
        np.concatenate([np.array(routes, np.int64), np.repeat([Route.NAME_END, Route.NAME_START], len(cut))]),
    )


def _corrections(reading: Reading, queries: Queries, wanted: Array) -> list[tuple[int, str, Route]]:
    """Only for a name with a word that no text has: the search is slow, and most unknown names are right."""
    engine, terms = reading.batch.engine, queries.tokens.terms
    checked = wanted[queries.token_queries]
    unseen = reading.word_counts(terms[checked], engine.words(terms[checked]))["texts"] == 0
    suspects = {
        query: lnrm(queries.names[query]) for query in queries.token_queries[checked][unseen].tolist()
    }
    suspects = {query: form for query, form in suspects.items() if len(form) >= _SHORTEST_MISSPELLING}
    if not suspects:
        return []
    from rapidfuzz.distance import OSA

    return [
        (query, near, Route.MISSPELLING)
        for (query, form), proposed in zip(
            suspects.items(), engine.similar_names(list(suspects.values()), 1), strict=True
        )
        for near in sorted(proposed)
        if OSA.distance(form, near, score_cutoff=1) == 1
    ]


def _title_hits(engine: Engine, queries: Queries, wanted: Array) -> tuple[Array, Array]:
    asking = np.flatnonzero(wanted)
    words = (
        tuple(content_words(queries.names[query], engine.manifest.language)) for query in asking.tolist()
    )
    searches = [
        TitleQuery(its if len(its) > 1 else (), "token", _TITLE_NOISE, limit=_TITLE_HITS) for its in words
    ]
    hits = engine.search_titles(searches)
    senses = np.zeros(sum(map(len, hits)), SENSE)
    senses["entity"] = [hit.entity for row in hits for hit in row]
    return np.repeat(asking, [len(row) for row in hits]), senses


class _Found:
    def __init__(self) -> None:
        self._parts: list[tuple[Array, Array, Array, Array]] = []

    def add(self, queries: Array, senses: Array, route: Route) -> None:
        self._parts.append((queries, senses, np.full(len(queries), route), np.zeros(len(queries))))

    def add_senses(
        self, queries: Array, senses: Ragged, routes: Array, keep: Array | slice = slice(None)
    ) -> None:
        rows, links = senses.rows, _links(senses.values)
        shares = links / (np.bincount(rows, links, len(queries))[rows] + 1)
        self._parts.append((queries[rows][keep], senses.values[keep], routes[rows][keep], shares[keep]))

    def merged(self, engine: Engine, queries: Queries) -> Candidates:
        asking, senses, routes, shares = (np.concatenate(column) for column in zip(*self._parts, strict=True))
        rows = Bags(asking, senses["entity"])
        is_own = routes == Route.NAME
        is_exact = is_own & (senses["form"] == queries.forms[asking])

        def union(bits: Array) -> Array:
            united = np.zeros(len(rows.pairs), np.uint16)
            np.bitwise_or.at(united, rows.slots, bits.astype(np.uint16))
            return united

        entity, links, evidence = rows.pairs & 0xFFFFFFFF, _links(senses), senses["evidence"]
        distinct, places = np.unique(entity, return_inverse=True)
        return Candidates(
            rows.pairs >> 32, entity, union(1 << routes), rows.total(links * is_own), rows.total(links * is_exact),
            union(evidence * is_own), union(evidence * is_exact), rows.highest(shares), union(evidence * ~is_own),
            engine.entities(distinct).take(places),
        )  # fmt: skip


def _pruned(found: Candidates, count: int) -> Candidates:
    """The most promising of each query, by a rule of thumb that only has to keep the right one in."""
    facts = found.facts
    is_false_demonym = (found.routes == 1 << Route.DEMONYM) & (facts["category"] != Category.PLACE)
    found = found.take(np.flatnonzero(~is_false_demonym))
    facts, links = found.facts, found.links + found.exact_links
    promise = (
        8 * links / (np.bincount(found.query, links, count)[found.query] + 1)
        + 0.5 * np.log1p(links)
        + 3 * (found.evidence & _NAMING > 0)
        + 1.5 * (found.evidence & (Evidence.FROM_KB - 1 - GUESSED.value) > 0)
        + 3 * (found.routes >> Route.LONGER_FORM > 0)
        + 2 * found.other_prior
        + (found.routes & 1)
        + 0.3 * np.log1p(facts["in_links"])
        + 0.1 * np.log1p(facts["mentions"])
        + 0.3 * np.log1p(np.maximum(facts["popularity"], 0))
        + (facts["kind"] <= Kind.OUTSIDE)
    )
    ranked = Ragged.grouped(np.lexsort((-promise, found.query)), found.query, count)
    return found.take(ranked.take(np.arange(count), MAX_CANDIDATES).values)
