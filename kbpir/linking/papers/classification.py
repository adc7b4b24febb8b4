"""The classification approach: each candidate is a class whose one example is its text (IR paper, 3.3)."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from itertools import chain

import numpy as np

from kbpir.linking.batch import Batch, Scored
from kbpir.linking.papers.candidate_list import Candidates, Similarity
from kbpir.linking.papers.decision import fetch, softmax
from kbpir.linking.papers.queries import Query
from kbpir.linking.papers.term_vectors import bag_of, strongest_words
from kbpir.ragged import Array, Ragged, find_sorted
from kbpir.text.postings import posting_counts, posting_terms

Classifier = Callable[[Array], Callable[[Array, Array], Array]]
"""Is trained on counts by class and term. The model then takes a document's columns and counts, and gives
what each of them adds to each class's log-odds."""


def classifying(train: Classifier, explain: bool) -> Similarity:
    """A candidate scores its probability, given the whole document."""

    def similarity(batch: Batch, lists: dict[Query, Candidates]) -> list[list[Scored]]:
        vectors = fetch(batch.engine.vectors, chain(*lists.values()))
        bags = cache(lambda text: bag_of(batch, np.arange(*batch.bounds[text : text + 2].tolist())))
        sharing: dict[tuple[int, ...], list[Query]] = defaultdict(list)
        for query, candidates in lists.items():
            sharing[tuple(candidates)].append(query)

        scored: dict[Query, list[Scored]] = {query: [] for query in lists}
        for classes, queries in sharing.items():
            vocabulary, counts = _count_matrix(Ragged.of([vectors[entity] for entity in classes], np.uint32))
            model = train(counts)
            for query in queries:
                bag = bags(query.text)
                places, known = find_sorted(bag.terms, vocabulary)
                places = places[known]
                parts = model(np.flatnonzero(known), bag.counts[places])
                logits = parts.sum(axis=1)
                for row, probability in enumerate(softmax(logits).tolist()):
                    entity, figures, words = classes[row], None, tuple[str, ...]()
                    if explain:
                        figures = {"log score": float(logits[row]), "known words": float(len(places))}
                        words = strongest_words(batch, bag.tokens[places], parts[row] - parts.mean(axis=0))
                    scored[query].append(Scored(entity, probability, lists[query][entity], figures, words))
        return list(scored.values())

    return similarity


def _count_matrix(postings: Ragged) -> tuple[Array, Array]:
    vocabulary, columns = np.unique(posting_terms(postings.values), return_inverse=True)
    counts = np.zeros((len(postings), len(vocabulary)))
    counts[postings.rows, columns] = posting_counts(postings.values)
    return vocabulary, counts
