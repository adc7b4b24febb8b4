"""Scoring candidates by a boosted OR query, which both papers leave to Lucene. Here it is BM25."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from kbpir.engines.protocol import ContextQuery
from kbpir.linking.batch import Batch, Scored
from kbpir.linking.papers.candidate_list import Candidates
from kbpir.linking.papers.decision import fetch
from kbpir.linking.papers.term_vectors import Bag, bag_of, strongest_words
from kbpir.ragged import Array, find_sorted
from kbpir.text.postings import BM25_UNIT, idf, posting_terms, posting_weights, query_weights

BOOST = 2


class OrQuery(NamedTuple):
    """A term counts once, or `BOOST` times if it is among the boosted."""

    tokens: Array
    """Of the batch."""
    boosted_terms: Array


def retrieve(
    batch: Batch, contexts: Sequence[OrQuery], candidates: Sequence[Candidates], explain: bool
) -> list[list[Scored]]:
    engine = batch.engine
    boosted = np.unique(np.concatenate([np.zeros(0, np.uint32), *(one.boosted_terms for one in contexts)]))
    boosted_texts = engine.words(boosted)["texts"]
    queries = []
    for context, entities in zip(contexts, candidates, strict=True):
        terms = np.concatenate([context.boosted_terms, batch.tokens.terms[context.tokens]])
        texts = np.concatenate(
            [boosted_texts[boosted.searchsorted(context.boosted_terms)], batch.words["texts"][context.tokens]]
        )
        terms, firsts = np.unique(terms, return_index=True)
        boosts = np.where(firsts < len(context.boosted_terms), BOOST, 1)
        weights = query_weights(boosts * idf(texts[firsts].astype(np.int64), engine.manifest.text_count))
        queries.append(ContextQuery(terms, weights, np.array(list(entities), np.int64)))
    scores = [(found / BM25_UNIT).tolist() for found in engine.score_contexts(queries)]
    if not explain:
        return [
            [
                Scored(entity, score, routes)
                for (entity, routes), score in zip(found.items(), row, strict=True)
            ]
            for found, row in zip(candidates, scores, strict=True)
        ]

    vectors = fetch(engine.vectors, chain(*candidates))
    lengths = fetch(lambda numbers: engine.entities(numbers)["length"].tolist(), vectors)

    def words(query: ContextQuery, bag: Bag, entity: int) -> tuple[str, ...]:
        places, shared = find_sorted(bag.terms, posting_terms(vectors[entity]))
        places = places[shared]
        weights = posting_weights(vectors[entity][shared], lengths[entity], engine.manifest.average_length)
        weights *= query.weights[query.terms.searchsorted(bag.terms[places])]
        return strongest_words(batch, bag.tokens[places], weights)

    bags = (bag_of(batch, context.tokens) for context in contexts)
    return [
        [
            Scored(entity, score, routes, {"bm25": score}, words(query, bag, entity))
            for (entity, routes), score in zip(found.items(), row, strict=True)
        ]
        for found, row, query, bag in zip(candidates, scores, queries, bags, strict=True)
    ]
