"""An index as it would be without some pages, so that those pages can be trained on as if they were new."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from kbpir.engines.manifest import Manifest
from kbpir.engines.protocol import Engine, TitleHit, TitleQuery
from kbpir.engines.schema import (
    IN_LINK,
    MAX_CONTEXTS,
    MAX_IN_LINKS,
    MAX_SENSES,
    MAX_TERMS,
    WORD,
    Category,
    Evidence,
    Kind,
)
from kbpir.indexing.analysis import Analysis
from kbpir.indexing.categories import categorise_title
from kbpir.indexing.dictionary import absent_page_name
from kbpir.indexing.name_counts import COUNTS, count_phrases, phrase_of
from kbpir.linking.ranker.bags import Bags
from kbpir.ragged import Array, Ragged, find_sorted
from kbpir.text.names import unqualified
from kbpir.text.tokens import name_keys, terms_of
from kbpir.training.pages import LinkingPage

_SENSES_CHECKED = 32
_FAMOUS_ENTITIES, _NEGLECTED_LINKS = 1000, 0.05


class Scenario(NamedTuple):
    """How the index is made to differ besides, so that one model meets many kinds of index."""

    seed: int = 0
    masked: float = 0.0
    """The share of entities that it has never heard of."""
    demoted: float = 0.0
    """The share that lose their article and are only linked to, as in a sample of a wiki."""
    forgotten: float = 0.0
    """The share of absent pages that nobody links to, as in a whole wiki."""
    links: float = 1.0
    """The share of links that are kept."""
    neglected: float = 0.0
    """The share of entities that lose nearly all their links, as on a subject that is barely covered."""
    foreign: bool = False
    """It stands for another language, in which only some people and concepts get a category."""


class HeldOutEngine:
    def __init__(self, engine: Engine, pages: Sequence[LinkingPage], scenario: Scenario) -> None:
        self._engine, self._scenario = engine, scenario
        pages = sorted(pages, key=lambda page: page.entity)
        self._pages = np.array([page.entity for page in pages], np.int64)
        self._unknown = self._pages[[not page.lead for page in pages]]
        leads = Analysis([f"{page.title}\n{page.lead}" for page in pages], engine.manifest.language)
        # One more, so that it can be indexed when no page is held out.
        self._lead_terms = np.append(leads.vectors().lengths, 0)
        links = np.concatenate([np.zeros(0, IN_LINK), *(page.links for page in pages)])
        targets = np.concatenate([np.zeros(0, np.int64), *(page.targets for page in pages)])
        self._targets, self._anchors = np.sort(targets), Bags(targets, links["form"])
        texts = [page.prose.text if len(page.links) else page.lead for page in pages]
        self._phrases, self._counts = count_phrases(texts, np.ones(len(texts), bool), lambda keys: keys > 0)
        # What the scenario leaves alone.
        self.spellings, self.similar_names, self.labels = (
            engine.spellings,
            engine.similar_names,
            engine.labels,
        )
        self.records, self.numbers, self.close = engine.records, engine.numbers, engine.close
        self.search_texts, self.score_contexts = engine.search_texts, engine.score_contexts

    @property
    def manifest(self) -> Manifest:
        whole, scenario = self._engine.manifest, self._scenario
        present = whole.present_link_count * (1 - scenario.demoted)
        absent = (whole.link_count - whole.present_link_count) * (1 - scenario.forgotten)
        return replace(
            whole,
            link_count=int((whole.present_link_count + absent) * scenario.links),
            present_link_count=int(present * scenario.links),
        )

    def _draws(self, numbers: Array, purpose: int) -> Array:
        """A number from 0 to 1 that is always the same for one entity, purpose and scenario."""
        mixed = numbers.astype(np.uint64) + np.uint64((8 * self._scenario.seed + purpose) << 32)
        for _ in range(2):
            mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
        return (mixed >> np.uint64(11)) / 2**53

    def _thinned(self, counts: Array, numbers: Array) -> Array:
        return (np.maximum(counts, 0) * self._scenario.links + self._draws(numbers, 0)).astype(np.uint32)

    def _thinned_links(self, counts: Array, entities: Array) -> Array:
        is_neglected = (self._draws(entities, 4) < self._scenario.neglected) & (entities >= _FAMOUS_ENTITIES)
        return self._thinned(counts * np.where(is_neglected, _NEGLECTED_LINKS, 1), entities)

    def is_forgotten(self, numbers: Array) -> Array:
        is_absent = self._engine.entities(np.maximum(numbers, 0))["kind"] == Kind.ABSENT
        return (numbers >= 0) & is_absent & (self._draws(numbers, 1) < self._scenario.forgotten)

    def _is_gone(self, numbers: Array) -> Array:
        is_masked = self._draws(numbers, 2) < self._scenario.masked
        return is_masked | find_sorted(self._unknown, numbers)[1] | self.is_forgotten(numbers)

    def _is_demoted(self, numbers: Array) -> Array:
        return self._draws(numbers, 3) < self._scenario.demoted

    def _in_link_counts(self, numbers: Array, counts: Array) -> Array:
        own = self._targets.searchsorted(numbers, "right") - self._targets.searchsorted(numbers)
        return self._thinned_links(counts - own, numbers)

    def _own_counts(self, keys: Array) -> dict[str, Array]:
        places, known = find_sorted(self._phrases, phrase_of(keys))
        counts = np.zeros((len(keys), len(COUNTS)), np.int64)
        counts[known] = self._counts[places[known]]
        return dict(zip(COUNTS, counts.T, strict=True))

    def names(self, keys: Array) -> Array:
        names, own = self._engine.names(keys), self._own_counts(keys)
        for count in ("lower", "capitalised"):
            names[count] = np.maximum(names[count] - own[count], 0)
        names["linkable"] = self._thinned(names["linkable"] - own["linkable"], keys)
        known = np.flatnonzero(names["senses"])
        senses = self.senses(keys[known], _SENSES_CHECKED)
        names["senses"][known] = senses.lengths
        names["links"][known] = np.bincount(senses.rows, senses.values["links"], len(known))
        names[names["senses"] == 0] = 0
        return names

    def senses(self, keys: Array, limit: int = MAX_SENSES) -> Ragged:
        senses = self._engine.senses(keys, limit)
        rows, numbers = senses.values, senses.values["entity"]
        own = self._anchors.get(self._anchors.total(), numbers, rows["form"]) * (rows["links"] > 0)
        rows["links"] = self._thinned_links(rows["links"] - own, numbers)
        demoted = self._is_demoted(numbers)
        titled = rows["evidence"][demoted] & (Evidence.TITLE | Evidence.UNQUALIFIED).value > 0
        rows["evidence"][demoted] = titled * Evidence.SHORTENED.value
        facts = self._engine.entities(numbers)
        is_unheard_of = (demoted | (facts["kind"] == Kind.ABSENT)) & (
            self._in_link_counts(numbers, facts["in_links"]) == 0
        )
        has_evidence = (rows["links"] | rows["external_links"] | rows["evidence"]) > 0
        left = senses.where(has_evidence & ~is_unheard_of & ~self._is_gone(numbers))
        return Ragged(
            left.values[np.lexsort((-left.values["links"].astype(np.int64), left.rows))], left.offsets
        )

    def words(self, terms: Array) -> Array:
        words = self._engine.words(terms)
        places, known = find_sorted(terms_of(self._phrases), terms)
        for count in WORD.fields or ():
            own = self._counts[places[known], COUNTS.index(count)]
            words[count][known] -= np.minimum(own, words[count][known])
        return words

    def entities(self, numbers: Array) -> Array:
        rows = self._engine.entities(numbers)
        rows["in_links"] = self._in_link_counts(numbers, rows["in_links"])
        labels = zip(self._engine.labels(numbers), (rows["kind"] == Kind.ABSENT).tolist(), strict=True)
        titles = name_keys([(absent_page_name if absent else unqualified)(it.title) for it, absent in labels])
        rows["mentions"] = np.maximum(rows["mentions"] - self._own_counts(titles)["texts"], 0)
        places, is_own = find_sorted(self._pages, numbers)
        rows["length"][is_own] = np.minimum(rows["length"], self._lead_terms[places])[is_own]
        demoted = self._is_demoted(numbers)
        rows["kind"][demoted], rows["length"][demoted] = Kind.ABSENT, 0
        rows["category"][demoted] = [categorise_title(it.title) for it in self.labels(numbers[demoted])]
        if self._scenario.foreign:
            is_told = np.isin(rows["category"], (Category.PERSON, Category.CONCEPT))
            rows["category"] *= is_told & (self._draws(numbers, 5) < 0.5)
        return rows

    def vectors(self, numbers: Array, limit: int = MAX_TERMS) -> Ragged:
        places, is_own = find_sorted(self._pages, numbers)
        limits = np.where(is_own, self._lead_terms[places], limit) * ~self._is_demoted(numbers)
        return self._engine.vectors(numbers, limit).take(np.arange(len(numbers)), limits)

    def in_links(self, numbers: Array, limit: int = MAX_IN_LINKS) -> Ragged:
        return self._others(self._engine.in_links(numbers, limit), numbers, limit)

    def link_contexts(self, numbers: Array, limit: int = MAX_CONTEXTS) -> Ragged:
        return self._others(self._engine.link_contexts(numbers, limit), numbers, min(limit, MAX_CONTEXTS))

    def _others(self, rows: Ragged, numbers: Array, limit: int) -> Ragged:
        """Of rows that stand for in-links, those that come from other pages."""
        sources = self._engine.in_links(numbers, limit).values["source"]
        others = rows.where(~find_sorted(self._pages, sources)[1])
        kept = self._in_link_counts(numbers, self._engine.entities(numbers)["in_links"])
        return others.take(np.arange(len(numbers)), kept)

    def search_titles(self, queries: Sequence[TitleQuery]) -> list[list[TitleHit]]:
        found = self._engine.search_titles(queries)
        numbers = np.array([hit.entity for hits in found for hit in hits], np.int64)
        lost = set(numbers[self._is_gone(numbers) | self._is_demoted(numbers)].tolist())
        return [[hit for hit in hits if hit.entity not in lost] for hits in found]
