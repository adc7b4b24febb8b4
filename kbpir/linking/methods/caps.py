"""The dictionary paper's CAPS: name AND (name OR the document's capitalised words), over all texts."""

from functools import cache
from itertools import chain

import numpy as np

from kbpir.engines.protocol import Engine, TitleQuery
from kbpir.linking.batch import Batch, Method, Scored
from kbpir.linking.papers.decision import articles_among
from kbpir.linking.papers.queries import Query, answering
from kbpir.linking.papers.retrieval import OrQuery, retrieve
from kbpir.linking.papers.term_vectors import bag_of
from kbpir.options import LinkOptions
from kbpir.ragged import Array
from kbpir.text.stopwords import content_words
from kbpir.text.tokens import GAP_SENTENCE, SHAPE_CAPITAL, word_terms

MAX_MATCHES = 200
MAX_CAPITALISED = 500


def make(engine: Engine, options: LinkOptions) -> Method:
    def score(batch: Batch, queries: list[Query]) -> list[list[Scored]]:
        words = {query.name: tuple(content_words(query.name, batch.language)) for query in queries}
        terms = {name: np.unique(word_terms(found)) for name, found in words.items() if found}
        matches = _matches(engine, words, terms)
        capitalised = cache(lambda text: _capitalised(batch, text))
        asked = [query for query in queries if matches.get(query.name)]
        # The name stands in both clauses, so it counts twice.
        contexts = [OrQuery(capitalised(query.text), terms[query.name]) for query in asked]
        found = retrieve(batch, contexts, [matches[query.name] for query in asked], options.explain)
        scored = dict(zip(asked, found, strict=True))
        return [scored.get(query, []) for query in queries]

    return answering(engine, options, score)


def _matches(
    engine: Engine, words: dict[str, tuple[str, ...]], terms: dict[str, Array]
) -> dict[str, dict[int, tuple[str, ...]]]:
    """The most linked texts that hold a name's words and, however little linked, those titled with them."""
    texts = [found.tolist() for found in engine.search_texts(list(terms.values()), MAX_MATCHES)]
    hits = engine.search_titles([TitleQuery(words[name], "token", 0) for name in terms])
    titled = [[hit.entity for hit in found] for found in hits]
    articles = articles_among(engine, chain(*texts, *titled))
    return {
        name: {entity: ("text",) for entity in by_text if entity in articles}
        | {entity: ("title",) for entity in by_title if entity in articles}
        for name, by_text, by_title in zip(terms, texts, titled, strict=True)
    }


def _capitalised(batch: Batch, text: int) -> Array:
    """A token for each of the commonest words with a capital that no start of a sentence accounts for."""
    tokens, own = batch.tokens, slice(batch.bounds[text], batch.bounds[text + 1])
    wanted = (tokens.shapes[own] == SHAPE_CAPITAL) & (tokens.gaps[own] < GAP_SENTENCE)
    bag = bag_of(batch, own.start + np.flatnonzero(wanted))
    return bag.tokens[np.argsort(-bag.counts, kind="stable")[:MAX_CAPITALISED]]
