"""A base and its overlay as one engine. This is the only place where the two are merged."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from msgspec.structs import replace

from kbpir.engines.manifest import Manifest
from kbpir.engines.protocol import ContextQuery, Engine, TitleHit, TitleQuery
from kbpir.engines.schema import (
    ENTITY,
    MAX_CONTEXTS,
    MAX_IN_LINKS,
    MAX_SENSES,
    MAX_TERMS,
    NEARLY_WHOLE,
    WORD,
    Evidence,
    Kind,
    Label,
    Record,
    is_stated,
)
from kbpir.ragged import Array, Ragged, find_sorted, offsets_of

Item = TypeVar("Item")


class LayeredEngine:
    """A changed entry keeps its number, and with it the anchors and links that Wikipedia gave it.

    A deleted one loses the names that the KB gave it; what Wikipedia knows of it goes on competing, as NIL.
    """

    def __init__(self, base: Engine, overlay: Engine) -> None:
        changes = overlay.manifest.changes
        assert changes is not None
        self._base, self._overlay = base, overlay
        self._base_count = base.manifest.entity_count
        self._numbers = np.array(changes.numbers, np.int64)
        self._order = self._numbers.argsort()
        self._changed = self._numbers[self._order]
        self._deleted = np.array(changes.deleted, np.int64)
        self._withdrawn = np.union1d(self._changed, self._deleted)
        self._manifest = replace(
            base.manifest,
            generation=overlay.manifest.generation,
            entity_count=self._base_count + int((self._numbers >= self._base_count).sum()),
            target_count=changes.target_count,
            fact_names=list(dict.fromkeys(base.manifest.fact_names + overlay.manifest.fact_names)),
            changes=changes,
        )

    @property
    def manifest(self) -> Manifest:
        return self._manifest

    def _split(self, numbers: Array) -> tuple[Array, Array]:
        """Which of these the overlay holds, and its own numbers for them."""
        places, changed = find_sorted(self._changed, numbers)
        return changed, self._order[places[changed]]

    def names(self, keys: Array) -> Array:
        names, added = self._base.names(keys), self._overlay.names(keys)
        known = names["senses"] > 0
        names["senses"] += added["senses"]
        names[~known] = added[~known]
        return names

    def senses(self, keys: Array, limit: int = MAX_SENSES) -> Ragged:
        old, new = self._base.senses(keys, limit), self._overlay.senses(keys, limit)
        old = old.where(~(_from_kb(old) & find_sorted(self._withdrawn, old.values["entity"])[1]))
        new = new.where(_from_kb(new))
        new.values["entity"] = self._numbers[new.values["entity"]]
        # The overlay's rows are kept even past `limit`: a new entry has no links to earn a place by.
        both = old.joined(new)
        rows = both.values
        links = rows["links"].astype(np.int64) + rows["external_links"]
        guessed = ~is_stated(rows)
        is_weak = guessed & (rows["evidence"] & NEARLY_WHOLE.value == 0)
        return Ragged(rows[np.lexsort((rows["entity"], is_weak, guessed, -links, both.rows))], both.offsets)

    def spellings(self, keys: Array) -> list[list[str]]:
        return _unions(self._base.spellings(keys), self._overlay.spellings(keys))

    def similar_names(self, names: Sequence[str], distance: int) -> list[list[str]]:
        return _unions(
            self._base.similar_names(names, distance), self._overlay.similar_names(names, distance)
        )

    def words(self, terms: Array) -> Array:
        words, added = self._base.words(terms), self._overlay.words(terms)
        for count in WORD.fields or ():
            words[count] += added[count]
        return words

    def entities(self, numbers: Array) -> Array:
        rows, in_base = np.zeros(len(numbers), ENTITY), numbers < self._base_count
        rows[in_base] = self._base.entities(numbers[in_base])
        rows["kind"][find_sorted(self._deleted, numbers)[1]] = Kind.OUTSIDE
        changed, own = self._split(numbers)
        new = self._overlay.entities(own)
        for count in ("in_links", "mentions"):
            new[count] = np.maximum(new[count], rows[count][changed])
        rows[changed] = new
        return rows

    def labels(self, numbers: Array) -> list[Label]:
        labels = self._merged(numbers, self._base.labels, self._overlay.labels)
        kept = np.flatnonzero(self._split(numbers)[0] & (numbers < self._base_count))
        for row, old in zip(kept.tolist(), self._base.labels(numbers[kept]), strict=True):
            labels[row] = labels[row]._replace(wikidata=old.wikidata)
        for row in np.flatnonzero(find_sorted(self._deleted, numbers)[1]).tolist():
            labels[row] = labels[row]._replace(title=labels[row].article or labels[row].title)
        return labels

    def records(self, numbers: Array) -> list[Record]:
        return self._merged(numbers, self._base.records, self._overlay.records)

    def _merged(
        self,
        numbers: Array,
        from_base: Callable[[Array], list[Item]],
        from_overlay: Callable[[Array], list[Item]],
    ) -> list[Item]:
        changed, own = self._split(numbers)
        old, new = iter(from_base(numbers[~changed])), iter(from_overlay(own))
        return [next(new if is_changed else old) for is_changed in changed.tolist()]

    def numbers(self, ids: Sequence[str]) -> list[int | None]:
        withdrawn = set(self._withdrawn.tolist())
        return [
            int(self._numbers[new]) if new is not None else None if old in withdrawn else old
            for old, new in zip(self._base.numbers(ids), self._overlay.numbers(ids), strict=True)
        ]

    def vectors(self, numbers: Array, limit: int = MAX_TERMS) -> Ragged:
        changed, own = self._split(numbers)
        old = _spread(self._base.vectors(numbers[~changed], limit), ~changed)
        return old.joined(_spread(self._overlay.vectors(own, limit), changed)) if len(own) else old

    def in_links(self, numbers: Array, limit: int = MAX_IN_LINKS) -> Ragged:
        in_base = numbers < self._base_count
        return _spread(self._base.in_links(numbers[in_base], limit), in_base)

    def link_contexts(self, numbers: Array, limit: int = MAX_CONTEXTS) -> Ragged:
        in_base = numbers < self._base_count
        return _spread(self._base.link_contexts(numbers[in_base], limit), in_base)

    def search_titles(self, queries: Sequence[TitleQuery]) -> list[list[TitleHit]]:
        withdrawn, deleted = set(self._withdrawn.tolist()), set(self._deleted.tolist())
        merged = []
        for query, old, new in zip(
            queries, self._base.search_titles(queries), self._overlay.search_titles(queries), strict=True
        ):
            hits = [hit for hit in old if not (hit.from_kb and hit.entity in withdrawn)]
            hits = [hit for hit in hits if not (query.targets_only and hit.entity in deleted)]
            added = (hit._replace(entity=int(self._numbers[hit.entity])) for hit in new)
            merged.append(
                sorted(hits + [hit for hit in added if hit not in hits], key=lambda hit: hit.entity)
            )
        return merged

    def search_texts(self, queries: Sequence[Array], limit: int) -> list[Array]:
        return [
            np.union1d(np.setdiff1d(old, self._changed), self._numbers[new])
            for old, new in zip(
                self._base.search_texts(queries, limit),
                self._overlay.search_texts(queries, limit),
                strict=True,
            )
        ]

    def score_contexts(self, queries: Sequence[ContextQuery]) -> list[Array]:
        splits = [self._split(query.entities) for query in queries]
        pairs = list(zip(queries, splits, strict=True))
        old = self._base.score_contexts(
            [q._replace(entities=q.entities[~changed]) for q, (changed, _) in pairs]
        )
        new = self._overlay.score_contexts([q._replace(entities=own) for q, (_, own) in pairs])
        merged = []
        for (changed, _), old_scores, new_scores in zip(splits, old, new, strict=True):
            scores = np.zeros(len(changed), np.int64)
            scores[~changed], scores[changed] = old_scores, new_scores
            merged.append(scores)
        return merged

    def close(self) -> None:
        self._base.close()
        self._overlay.close()


def _from_kb(senses: Ragged) -> Array:
    return senses.values["evidence"] >= Evidence.FROM_KB


def _unions(old: list[list[str]], new: list[list[str]]) -> list[list[str]]:
    return [list(dict.fromkeys(first + second)) for first, second in zip(old, new, strict=True)]


def _spread(rows: Ragged, present: Array) -> Ragged:
    """With empty rows put in wherever `present` is false."""
    return Ragged(rows.values, rows.offsets[offsets_of(present)])
