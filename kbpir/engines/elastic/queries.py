"""The bodies of the engine's searches. Names reach the server only as values, never as query syntax."""

from collections.abc import Iterator, Sequence
from typing import Any

from kbpir.engines.protocol import TitleQuery

Body = dict[str, Any]

MAX_CLAUSES = 1000
"""OpenSearch allows 1,024 in a query, and Elasticsearch at least as many."""
MAX_HITS = 10_000_000
"""The `max_result_window` of index_mappings/."""
MAX_TITLE_WORDS = 255

_LARGEST_FEATURE = 220
_EXACT_FLOATS = 1 << 24
"""Scores are 32-bit floats, which hold every integer up to this."""
_LONGEST_FUZZY = 64
"""Beyond this an automaton may be refused as too complex, and few names are that long."""

_BARE = {"stored_fields": "_none_", "track_total_hits": False}


def by_values(field: str, values: Sequence[int]) -> Body:
    return _BARE | {"query": {"terms": {field: values}}, "size": len(values), "sort": ["_doc"]}


def title_field(query: TitleQuery) -> str:
    return "sounds" if query.mode == "phonetic" else "words"


def title(query: TitleQuery) -> Body:
    text, size, field = " ".join(query.words), len(query.words), title_field(query)
    filters: list[Body] = [
        {"match_phrase": {field: text}}
        if query.mode == "phrase"
        else {"match": {field: {"query": text, "operator": "and"}}},
        {"range": {f"{field}_count": {"gte": size, "lte": min(size + query.noise, MAX_TITLE_WORDS)}}},
    ]
    if query.targets_only:
        filters.append({"term": {"is_target": True}})
    return _first(filters, query.limit) | {"docvalue_fields": [f"packed.by_{field}"]}


def holding_all(features: Sequence[str], limit: int) -> Body:
    """Of a name with more than MAX_CLAUSES distinct words, only that many are required."""
    clauses = [_feature(name, 1) for name in features[:MAX_CLAUSES]]
    return _first(clauses, limit) | {"docvalue_fields": ["key"]}


def near_name(form: str, distance: int, limit: int) -> Body:
    # Without this rewrite, a fuzzy query stops at its best 50 terms.
    clause: Body = {"fuzzy": {"lnrm": {"value": form, "fuzziness": distance, "rewrite": "constant_score"}}}
    if len(form) > _LONGEST_FUZZY:
        clause = {"range": {"letters": {"gte": len(form) - distance, "lte": len(form) + distance}}}
    return _first([clause], limit) | {"docvalue_fields": ["packed.spellings"]}


def boosted_or(features: Sequence[tuple[str, int]], entities: Sequence[int]) -> Iterator[Body]:
    """Searches whose scores add up to the query's, each within the clause limit and exact."""
    clauses: list[Body] = []
    highest = 0
    for name, weight in features:
        if clauses and (len(clauses) == MAX_CLAUSES or highest + weight * _LARGEST_FEATURE > _EXACT_FLOATS):
            yield _scored(clauses, entities)
            clauses, highest = [], 0
        clauses.append(_feature(name, weight))
        highest += weight * _LARGEST_FEATURE
    if clauses:
        yield _scored(clauses, entities)


def _scored(clauses: list[Body], entities: Sequence[int]) -> Body:
    query = {"bool": {"filter": [{"terms": {"key": entities}}], "should": clauses}}
    return _BARE | {"query": query, "size": len(entities), "docvalue_fields": ["key"]}


def _feature(name: str, weight: int) -> Body:
    return {"rank_feature": {"field": f"terms.{name}", "linear": {}, "boost": weight}}


def _first(filters: list[Body], limit: int) -> Body:
    return _BARE | {"query": {"bool": {"filter": filters}}, "sort": ["key"], "size": min(limit, MAX_HITS)}
