"""The dictionary paper's knowledge-based run: cosine between the context's and each article's TF-IDF (5)."""

from collections.abc import Iterable
from itertools import chain

from kbpir.engines.protocol import Engine
from kbpir.linking.batch import Batch, Method, Scored
from kbpir.linking.papers.decision import articles_among, fetch
from kbpir.linking.papers.dictionary import look_up
from kbpir.linking.papers.queries import Query, answering
from kbpir.linking.papers.term_vectors import strongest_words
from kbpir.linking.papers.tfidf_vectors import article_vectors, context_vectors
from kbpir.options import LinkOptions
from kbpir.ragged import find_sorted
from kbpir.text.folding import words

MAX_CANDIDATES = 100


def make(engine: Engine, options: LinkOptions) -> Method:
    def score(batch: Batch, queries: list[Query]) -> list[list[Scored]]:
        found = look_up(engine, (query.name for query in queries), options.flavour)
        kept = _long_enough(
            engine, (one.entity for one in chain(*found.values())), options.min_article_tokens
        )
        lists = {
            name: [one for one in listed if one.entity in kept][:MAX_CANDIDATES]
            for name, listed in found.items()
        }
        articles = article_vectors(engine, (one.entity for one in chain(*lists.values())))
        contexts = context_vectors(
            batch, [query for query in queries if lists[query.name]], options.tfidf_context
        )
        scored: dict[Query, list[Scored]] = {query: [] for query in queries}
        for query, context in contexts.items():
            for one in lists[query.name]:
                terms, weights = articles[one.entity]
                places, shared = find_sorted(terms, context.terms)
                if not shared.any():
                    continue
                parts = context.weights[shared] * weights[places[shared]]
                cosine, figures, shown = float(parts.sum()), None, tuple[str, ...]()
                if options.explain:
                    written = context.tokens[shared] >= 0
                    figures = {"cosine": cosine}
                    shown = strongest_words(batch, context.tokens[shared][written], parts[written])
                scored[query].append(Scored(one.entity, cosine, (one.flavour,), figures, shown))
        return list(scored.values())

    return answering(engine, options, score)


def _long_enough(engine: Engine, entities: Iterable[int], minimum: int) -> set[int]:
    """Short articles are noise (5.1). An entry that only the KB describes is kept, however short."""
    articles = articles_among(engine, entities)
    lengths = fetch(lambda numbers: engine.entities(numbers)["length"].tolist(), articles)
    # The stored length has no stop words and includes the infobox, so one near the limit settles nothing.
    records = fetch(engine.records, (entity for entity, length in lengths.items() if length < 3 * minimum))
    return articles - {entity for entity, record in records.items() if 0 < len(words(record.text)) < minimum}
