"""TF-IDF vectors of unit length, for articles and for four amounts of context (dictionary paper, 5.2)."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from kbpir.engines.protocol import Engine
from kbpir.linking.batch import Batch
from kbpir.linking.papers.decision import fetch
from kbpir.linking.papers.queries import Query, occurrences, windows
from kbpir.options import TfidfContext
from kbpir.ragged import Array, Ragged
from kbpir.text.postings import idf, posting_counts, posting_terms
from kbpir.text.stopwords import is_stop
from kbpir.text.tokens import Tokens

_REACH = {"last": 25, "all": 25, "wide": 500}


class Context(NamedTuple):
    terms: Array
    weights: Array
    tokens: Array
    """A token of the batch that spells each term; -1 for the words of a name that stands alone."""


def article_vectors(engine: Engine, entities: Iterable[int]) -> dict[int, tuple[Array, Array]]:
    """Sorted terms, and their weights."""

    def weigh(numbers: Array) -> Iterable[tuple[Array, Array]]:
        postings = Ragged.of([np.sort(row) for row in engine.vectors(numbers)], np.uint32)
        terms = Ragged(posting_terms(postings.values), postings.offsets)
        return zip(terms, _unit_weights(engine, terms, posting_counts(postings.values)), strict=True)

    return fetch(weigh, entities)


def context_vectors(batch: Batch, queries: Sequence[Query], amount: TfidfContext) -> dict[Query, Context]:
    """A name that is not in its text stands alone."""
    terms, counts, tokens = [], [], []
    for query, places in occurrences(batch, queries).items():
        if amount == "mention" or not places:
            found = Tokens(query.name).terms
            spelled = np.full(len(found), -1)
        else:
            low, high, reach = batch.bounds[query.text], batch.bounds[query.text + 1], _REACH[amount]
            chosen = places if amount == "all" else places[-1:]
            spelled = windows(
                [range(max(low, at.start - reach), min(high, at.stop + reach)) for at in chosen]
            )
            found = batch.tokens.terms[spelled]
        content = ~is_stop(found, batch.language)
        distinct, firsts, repeats = np.unique(found[content], return_index=True, return_counts=True)
        terms.append(distinct)
        counts.append(repeats)
        tokens.append(spelled[content][firsts])
    weights = _unit_weights(batch.engine, Ragged.of(terms, np.uint32), Ragged.of(counts, np.int64).values)
    return dict(zip(queries, map(Context, terms, weights, tokens), strict=True))


def _unit_weights(engine: Engine, terms: Ragged, counts: Array) -> Ragged:
    distinct, places = np.unique(terms.values, return_inverse=True)
    texts = engine.words(distinct)["texts"].astype(np.int64)
    weights = counts * idf(texts, engine.manifest.text_count)[places]
    rows = terms.rows
    return Ragged(weights / np.sqrt(np.bincount(rows, weights**2))[rows], terms.offsets)
