"""Merges what the routes find into a bounded list of candidates for each query."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np

from kbpir.engines.protocol import Engine
from kbpir.engines.schema import GUESSED, NEARLY_WHOLE, SENSE, Category, Evidence, Kind
from kbpir.linking.ranker.bags import Bags
from kbpir.linking.ranker.queries import Queries
from kbpir.linking.ranker.rewrites import Route
from kbpir.ragged import Array, Ragged
from kbpir.text.tokens import name_keys

MAX_CANDIDATES = 16
NAMING = (Evidence.TITLE | Evidence.REDIRECT | Evidence.ALIAS).value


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
    inflection: Array
    """How often names change their endings as this one must to be such a spelling."""
    facts: Array
    """Its ENTITY."""

    def take(self, rows: Array) -> "Candidates":
        return Candidates(*(getattr(self, field.name).take(rows) for field in fields(self)))


class OtherKeys(NamedTuple):
    """Keys to look queries up under besides their own."""

    queries: Array
    keys: Array
    routes: Array
    inflections: Array

    @classmethod
    def spelled(cls, spellings: Sequence[tuple[int, str, Route, float]]) -> "OtherKeys":
        queries, names, routes, chances = zip(*spellings, strict=True) if spellings else ((),) * 4
        return cls(
            np.array(queries, np.int64), name_keys(names), np.array(routes, np.int64), np.array(chances)
        )


def link_counts(senses: Array) -> Array:
    return senses["links"].astype(np.float64) + senses["external_links"]


class Pool:
    """The senses found so far, each with the query that it is for and its route."""

    def __init__(self) -> None:
        self._parts: list[tuple[Array, ...]] = []

    def add(self, queries: Array, senses: Array, routes: Array | Route) -> None:
        self._parts.append((queries, senses, np.full(len(queries), routes), *np.zeros((2, len(queries)))))

    def add_entities(self, queries: Array, entities: Array, routes: Array | Route) -> None:
        senses = np.zeros(len(entities), SENSE)
        senses["entity"] = entities
        self.add(queries, senses, routes)

    def add_senses(self, asked: OtherKeys, senses: Ragged, keep: Array | slice = slice(None)) -> None:
        links = link_counts(senses.values)
        shares = links / (np.bincount(senses.rows, links, len(senses))[senses.rows] + 1)
        rows = senses.rows[keep]
        self._parts.append(
            (
                asked.queries[rows],
                senses.values[keep],
                asked.routes[rows],
                shares[keep],
                asked.inflections[rows],
            )
        )

    def best(self, engine: Engine, queries: Queries) -> Candidates:
        return _pruned(self._merged(engine, queries), len(queries))

    def _merged(self, engine: Engine, queries: Queries) -> Candidates:
        asking, senses, routes, shares, inflections = (
            np.concatenate(column) for column in zip(*self._parts, strict=True)
        )
        rows = Bags(asking, senses["entity"])
        is_own = routes == Route.NAME
        is_exact = is_own & (senses["form"] == queries.forms[asking])

        def union(bits: Array) -> Array:
            united = np.zeros(len(rows.pairs), np.uint16)
            np.bitwise_or.at(united, rows.slots, bits.astype(np.uint16))
            return united

        entity, links, evidence = rows.pairs & 0xFFFFFFFF, link_counts(senses), senses["evidence"]
        distinct, places = np.unique(entity, return_inverse=True)
        return Candidates(
            query=rows.pairs >> 32,
            entity=entity,
            routes=union(1 << routes),
            links=rows.total(links * is_own),
            exact_links=rows.total(links * is_exact),
            evidence=union(evidence * is_own),
            exact_evidence=union(evidence * is_exact),
            other_prior=rows.highest(shares),
            other_evidence=union(evidence * ~is_own),
            inflection=rows.highest(inflections),
            facts=engine.entities(distinct).take(places),
        )


def _pruned(found: Candidates, count: int) -> Candidates:
    """The most promising of each query, by a rule of thumb that only has to keep the right one in."""
    facts = found.facts
    is_false_demonym = (found.routes == 1 << Route.DEMONYM) & ~np.isin(
        facts["category"], (Category.PLACE, Category.TEAM)
    )
    found = found.take(np.flatnonzero(~is_false_demonym))
    facts, links = found.facts, found.links + found.exact_links
    promise = (
        8 * links / (np.bincount(found.query, links, count)[found.query] + 1)
        + 0.5 * np.log1p(links)
        + 3 * (found.evidence & NAMING > 0)
        + 1.5 * (found.evidence & (Evidence.FROM_KB - 1 - GUESSED.value) > 0)
        + 3 * (found.routes >> Route.LONGER_FORM > 0)
        + (found.evidence & NEARLY_WHOLE.value > 0)
        + 2 * (found.other_evidence & NAMING > 0)
        + 2 * found.other_prior
        + (found.routes & 1)
        + 0.3 * np.log1p(facts["in_links"])
        + 0.1 * np.log1p(facts["mentions"])
        + 0.3 * np.log1p(np.maximum(facts["popularity"], 0))
        + (facts["kind"] <= Kind.OUTSIDE)
    )
    ranked = Ragged.grouped(np.lexsort((-promise, found.query)), found.query, count)
    return found.take(ranked.take(np.arange(count), MAX_CANDIDATES).values)
