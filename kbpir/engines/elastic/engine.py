"""The `Engine` calls, each as one request for whatever the cache lacks."""

from collections.abc import Iterable, Sequence
from copy import copy
from typing import Any

import msgspec
import numpy as np

from kbpir.engines.elastic import queries, rows
from kbpir.engines.elastic.layout import Layout
from kbpir.engines.elastic.rows import TITLE_HIT, Rows, packed_value, signed
from kbpir.engines.manifest import Manifest
from kbpir.engines.protocol import ContextQuery, TitleHit, TitleQuery
from kbpir.engines.schema import MAX_CONTEXTS, MAX_IN_LINKS, MAX_SENSES, MAX_TERMS, Label, Record
from kbpir.engines.tables import id_hash
from kbpir.ragged import Array, Ragged
from kbpir.text.folding import lnrm

_NEAR_NAME_LIMITS = (500, 50_000, queries.MAX_HITS)

_LABEL = msgspec.msgpack.Decoder(Label)
_SPELLINGS = msgspec.msgpack.Decoder(list[str])


class ElasticEngine:
    """Reads one generation's indexes by their own names, so a swap of aliases can't mix two."""

    def __init__(self, layout: Layout, manifest: Manifest) -> None:
        # Connections of its own, so that closing it disturbs no other engine of the same store.
        self._server = copy(layout.server)
        self._rows = Rows(Layout(self._server, layout.prefix), manifest.generation)
        self.manifest = manifest

    def names(self, keys: Array) -> Array:
        return self._rows.fixed(rows.NAMES, keys)

    def senses(self, keys: Array, limit: int = MAX_SENSES) -> Ragged:
        return self._rows.ragged(rows.SENSES, keys, limit)

    def spellings(self, keys: Array) -> list[list[str]]:
        packed = self._rows.packed("names", "spellings", signed(keys))
        return [_SPELLINGS.decode(value) if value else [] for value in packed]

    def similar_names(self, names: Sequence[str], distance: int) -> list[list[str]]:
        found: dict[str, list[str]] = {}
        pending = [name for name in dict.fromkeys(names) if name]
        # A server sets memory aside for `size` hits, so only a name that fills one limit gets the next.
        for limit in _NEAR_NAME_LIMITS:
            near = self._rows.search("names", (queries.near_name(name, distance, limit) for name in pending))
            for name, hits in zip(pending, near, strict=True):
                found[name] = [lnrm(_SPELLINGS.decode(packed_value(hit, "spellings"))[0]) for hit in hits]
            pending = [name for name in pending if len(found[name]) == limit]
        return [list(found.get(name, ())) for name in names]

    def words(self, terms: Array) -> Array:
        return self._rows.fixed(rows.WORDS, terms)

    def entities(self, numbers: Array) -> Array:
        return self._rows.fixed(rows.ENTITIES, numbers)

    def labels(self, numbers: Array) -> list[Label]:
        return list(map(_LABEL.decode, self._rows.packed("entities", "label", numbers.tolist())))

    def records(self, numbers: Array) -> list[Record]:
        def fetch(missing: list[int]) -> dict[int, bytes]:
            wanted = ["key", *Record.__struct_fields__]
            hits = self._rows.hits("entities", "key", missing, stored_fields=[], _source=wanted)
            self._rows.check_found(hits, missing)
            sources = [hit.source or {} for hit in hits]
            return {source["key"]: msgspec.msgpack.encode(_record(source)) for source in sources}

        packed = self._rows.cache.get("records", numbers.tolist(), fetch)
        return [msgspec.msgpack.decode(value, type=Record) for value in packed]

    def numbers(self, ids: Sequence[str]) -> list[int | None]:
        hashes = signed(np.fromiter(map(id_hash, ids), np.uint64, len(ids)))
        hits = self._rows.hits("entities", "id_hash", list(set(hashes)), docvalue_fields=["id_hash", "key"])
        found = {hit.fields["id_hash"][0]: hit.fields["key"][0] for hit in hits}
        return [found.get(hashed) for hashed in hashes]

    def vectors(self, numbers: Array, limit: int = MAX_TERMS) -> Ragged:
        return self._rows.ragged(rows.VECTORS, numbers, limit)

    def in_links(self, numbers: Array, limit: int = MAX_IN_LINKS) -> Ragged:
        return self._rows.ragged(rows.IN_LINKS, numbers, limit)

    def link_contexts(self, numbers: Array, limit: int = MAX_CONTEXTS) -> Ragged:
        return self._rows.ragged(rows.CONTEXTS, numbers, min(limit, MAX_CONTEXTS))

    def search_titles(self, titles: Sequence[TitleQuery]) -> list[list[TitleHit]]:
        def fetch(missing: list[TitleQuery]) -> dict[TitleQuery, bytes]:
            asked = [query for query in missing if 0 < len(query.words) <= queries.MAX_TITLE_WORDS]
            return {
                query: b"".join(packed_value(hit, f"by_{queries.title_field(query)}") for hit in hits)
                for query, hits in zip(
                    asked, self._rows.search("variants", map(queries.title, asked)), strict=True
                )
            }

        return [
            [
                TitleHit(entity, count - len(query.words), from_kb)
                for entity, count, from_kb in np.frombuffer(packed, TITLE_HIT).tolist()
            ]
            for query, packed in zip(titles, self._rows.cache.get("titles", titles, fetch), strict=True)
        ]

    def search_texts(self, texts: Sequence[Array], limit: int) -> list[Array]:
        features = self._features(texts)
        named = [[features[term] for term in terms.tolist()] for terms in texts]
        asked = [row for row, names in enumerate(named) if names and all(names)]
        found = self._rows.search("entities", (queries.holding_all(named[row], limit) for row in asked))
        hits = dict(zip(asked, found, strict=True))
        return [
            np.array([hit.fields["key"][0] for hit in hits.get(row, ())], np.int64)
            for row in range(len(texts))
        ]

    def score_contexts(self, contexts: Sequence[ContextQuery]) -> list[Array]:
        features = self._features(query.terms for query in contexts if len(query.entities))
        totals = [dict.fromkeys(query.entities.tolist(), 0) for query in contexts]
        owners: list[dict[int, int]] = []

        def bodies() -> Iterable[queries.Body]:
            for query, total in zip(contexts, totals, strict=True):
                pairs = zip(query.terms.tolist(), query.weights.tolist(), strict=True) if total else ()
                known = [(features[term], weight) for term, weight in pairs if features[term]]
                for body in queries.boosted_or(known, list(total)):
                    owners.append(total)
                    yield body

        for hits, total in zip(self._rows.search("entities", bodies()), owners, strict=True):
            for hit in hits:
                total[hit.fields["key"][0]] += round(hit.score or 0)
        return [
            np.array([total[entity] for entity in query.entities.tolist()], np.int64)
            for query, total in zip(contexts, totals, strict=True)
        ]

    def _features(self, groups: Iterable[Array]) -> dict[int, str]:
        """What each term is called in `terms`; empty for a term that no text has."""
        terms = np.unique(np.concatenate([np.zeros(0, np.uint32), *groups])).tolist()
        return dict(zip(terms, map(bytes.decode, self._rows.packed("words", "word", terms)), strict=True))

    def close(self) -> None:
        self._server.close()


def _record(source: dict[str, Any]) -> Record:
    facts, infobox = (
        {one["name"]: one["value"] for one in source.get(key, ())} for key in ("facts", "infobox")
    )
    aliases = tuple(source.get("aliases", ()))
    return Record(source.get("description", ""), aliases, facts, source.get("text", ""), infobox)
