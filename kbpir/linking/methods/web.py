"""The dictionary paper's GOOG: inverse ranks from a search of Wikipedia on the web (2.4).

No other method sends anything to a third party. This one sends the names, and nothing of the text.
"""

from itertools import chain

from kbpir.engines.protocol import Engine
from kbpir.engines.schema import Evidence
from kbpir.linking.batch import NIL, Batch, Method, Scored
from kbpir.linking.papers.dictionary import senses_of
from kbpir.linking.papers.queries import Query, answering
from kbpir.linking.papers.web_search import WebSearch, default_endpoint
from kbpir.options import LinkOptions
from kbpir.text.folding import form_code

# Who owns a title: the article itself, the target of a redirect, or the KB's entry of that name.
_CLAIMS = ((Evidence.TITLE, False), (Evidence.REDIRECT, False), (Evidence.TITLE, True))


def make(engine: Engine, options: LinkOptions) -> Method:
    search = WebSearch(options.web_endpoint or default_endpoint(engine.manifest))

    def score(batch: Batch, queries: list[Query]) -> list[list[Scored]]:
        results = search.titles(query.name for query in queries)
        entities = _entities_titled(engine, list(dict.fromkeys(chain(*results.values()))))
        scored = {}
        for name, titles in results.items():
            ranks: dict[int, int] = {}
            for rank, title in enumerate(titles, 1):
                ranks.setdefault(entities[title], rank)
            scored[name] = [
                Scored(entity, 1 / rank, ("web search",), {"rank": float(rank)} if options.explain else None)
                for entity, rank in ranks.items()
            ]
        return [scored[query.name] for query in queries]

    return answering(engine, options, score)


def _entities_titled(engine: Engine, titles: list[str]) -> dict[str, int]:
    """NIL for a page that the index does not know."""
    entities = {}
    for title, senses in zip(titles, senses_of(engine, titles), strict=True):
        exact = [sense for sense in senses if sense.form == form_code(title)]
        claims = (
            sense.entity
            for evidence, from_kb in _CLAIMS
            for sense in exact
            if sense.evidence & evidence and bool(sense.evidence & Evidence.FROM_KB) == from_kb
        )
        entities[title] = next(claims, NIL)
    return entities
