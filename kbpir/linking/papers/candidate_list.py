"""Candidate list generation: the two flowcharts (IR paper, 3.2, figures 4 and 5)."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain

from kbpir.engines.protocol import Engine, TitleQuery
from kbpir.linking.batch import Batch, Method, Scored
from kbpir.linking.papers.acronyms import expand_acronyms, is_acronym
from kbpir.linking.papers.decision import articles_among
from kbpir.linking.papers.queries import Query, answering
from kbpir.linking.papers.repository import variations
from kbpir.options import LinkOptions
from kbpir.text.phonetics import metaphone_codes
from kbpir.text.stopwords import content_words

MAX_CANDIDATES = 50

Candidates = dict[int, tuple[str, ...]]
"""Entities, each with the searches that found it."""
Similarity = Callable[[Batch, dict[Query, Candidates]], Iterable[list[Scored]]]


def ranking_candidates(engine: Engine, options: LinkOptions, similarity: Similarity) -> Method:
    """The paper's algorithm with one of its similarity scores, which a lone candidate is spared (3.3)."""

    def score(batch: Batch, queries: list[Query]) -> list[list[Scored]]:
        lists = candidate_lists(batch, queries, options)
        contested = {query: found for query, found in lists.items() if len(found) > 1}
        scored = dict(zip(contested, similarity(batch, contested), strict=True)) if contested else {}
        return [
            scored.get(query) or [Scored(entity, 1.0, routes) for entity, routes in lists[query].items()]
            for query in queries
        ]

    return answering(engine, options, score)


def candidate_lists(batch: Batch, queries: Sequence[Query], options: LinkOptions) -> dict[Query, Candidates]:
    """Each step of the flowcharts is taken for the whole batch at once."""
    engine = batch.engine
    expansions = expand_acronyms(batch, (query for query in queries if is_acronym(query.name)))
    names = list(dict.fromkeys(query.name for query in queries if query not in expansions))

    plain = [name for name in names if not is_acronym(name)]
    in_kb = _search_titles(engine, chain(plain, expansions.values()), options, targets_only=True)
    by_name: dict[str, Candidates] = {
        name: dict.fromkeys(in_kb[name], ("KB title",)) for name in plain if in_kb[name]
    }

    varied = variations(engine, (name for name in names if name not in by_name))
    by_name |= _search_variations(engine, {name: found for name, found in varied.items() if found}, options)
    by_name |= _search_sounds(engine, [name for name in plain if name not in by_name])
    return {
        query: dict.fromkeys(in_kb[expansions[query]], ("acronym in document",))
        if query in expansions
        else by_name.get(query.name, {})
        for query in queries
    }


def _search_variations(
    engine: Engine, varied: dict[str, dict[int, str]], options: LinkOptions
) -> dict[str, Candidates]:
    """Each name and its variations, in the titles of the KB and of Wikipedia."""
    titles = chain(varied, *(found.values() for found in varied.values()))
    hits = _search_titles(engine, titles, options, targets_only=False)
    articles = articles_among(engine, chain(*varied.values(), *hits.values()))
    lists = {}
    for name, found in varied.items():
        searches: dict[str, Iterable[int]] = {
            "repository": found,
            "title": hits[name],
            "variation": dict.fromkeys(
                hit for entity, title in found.items() for hit in hits[title] if hit != entity
            ),
        }
        candidates: Candidates = {}
        for route, entities in searches.items():
            for entity in entities:
                if entity in articles and (entity in candidates or len(candidates) < MAX_CANDIDATES):
                    candidates[entity] = (*candidates.get(entity, ()), route)
        lists[name] = candidates
    return lists


def _search_titles(
    engine: Engine, names: Iterable[str], options: LinkOptions, targets_only: bool
) -> dict[str, list[int]]:
    """Titles without noise are asked for apart, so that a crowd of noisy ones can't push them out."""
    searches = {}
    for name in dict.fromkeys(names):
        words = tuple(content_words(name, engine.manifest.language))
        searches[name] = [
            TitleQuery(words, options.search, noise, targets_only, MAX_CANDIDATES)
            for noise in (sorted({0, options.noise}) if words else ())
        ]
    return _execute(engine, searches)


def _search_sounds(engine: Engine, names: Sequence[str]) -> dict[str, Candidates]:
    """A misspelling has as many words as the right name, so this search allows no noise."""
    codes = {name: tuple(metaphone_codes(name, engine.manifest.language)) for name in names}
    searches = {
        name: [TitleQuery(words, "phonetic", 0, True, MAX_CANDIDATES)]
        for name, words in codes.items()
        if words
    }
    return {name: dict.fromkeys(found, ("metaphone",)) for name, found in _execute(engine, searches).items()}


def _execute(engine: Engine, searches: dict[str, list[TitleQuery]]) -> dict[str, list[int]]:
    distinct = list(dict.fromkeys(chain.from_iterable(searches.values())))
    hits = dict(zip(distinct, engine.search_titles(distinct), strict=True)) if distinct else {}
    return {
        name: list(dict.fromkeys(hit.entity for query in queries for hit in hits[query]))[:MAX_CANDIDATES]
        for name, queries in searches.items()
    }
