"""The papers' unit of work: a name and a document. Its mentions there share one answer."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from kbpir.engines.protocol import Engine
from kbpir.linking.batch import Answer, Batch, Mentions, Method, Scored
from kbpir.linking.papers.decision import decide
from kbpir.options import LinkOptions
from kbpir.ragged import Array, find_sorted
from kbpir.text.tokens import SHAPE_LOWER, join_texts


class Query(NamedTuple):
    text: int
    """Its number in the batch."""
    name: str
    span: tuple[int, int] | None = None
    """The mention's characters in that text, for a method that answers each mention on its own."""


Scorer = Callable[[Batch, list[Query]], Sequence[Sequence[Scored]]]


def answering(engine: Engine, options: LinkOptions, score: Scorer, by_span: bool = False) -> Method:
    """The method that scores each distinct query once and takes its best candidate."""

    def link(batch: Batch, mentions: Mentions) -> list[list[Answer]]:
        asked = [
            [
                Query(text, one.name, (one.start, one.end))
                if by_span and one.start is not None and one.end is not None
                else Query(text, one.name)
                for one in given
            ]
            for text, given in enumerate(mentions)
        ]
        queries = list(dict.fromkeys(query for given in asked for query in given))
        scored = score(batch, queries) if queries else []
        answers = dict(zip(queries, decide(engine, options, scored), strict=True))
        return [[answers[query] for query in given] for given in asked]

    return link


def occurrences(batch: Batch, queries: Iterable[Query]) -> dict[Query, list[range]]:
    """The tokens of each place where a name stands in its text, in order.

    Case, accents and punctuation may differ, but a capitalised name is not found in lower case.
    """
    distinct = list(dict.fromkeys(queries))
    names, _, bounds = join_texts([query.name for query in distinct])
    keys, lengths = names.span_keys(bounds[:-1], bounds[1:]), np.diff(bounds)
    places: dict[tuple[int, int, int], list[int]] = defaultdict(list)
    for length in set(lengths[lengths > 0].tolist()):
        phrases = batch.tokens.ngram_keys(length)
        firsts = np.flatnonzero(find_sorted(np.unique(keys[lengths == length]), phrases)[1])
        firsts = firsts[batch.token_texts[firsts] == batch.token_texts[firsts + length - 1]]
        for text, key, first in zip(
            batch.token_texts[firsts].tolist(), phrases[firsts].tolist(), firsts.tolist(), strict=True
        ):
            places[text, key, length].append(first)
    shapes = batch.tokens.shapes
    return {
        query: [
            range(first, first + length)
            for first in places.get((query.text, key, length), ())
            if shapes[first] != SHAPE_LOWER or not query.name[0].isupper()
        ]
        for query, key, length in zip(distinct, keys.tolist(), lengths.tolist(), strict=True)
    }


def windows(spans: Sequence[range]) -> Array:
    """The tokens of these spans, one after another."""
    return np.concatenate([np.zeros(0, np.int64), *(np.arange(span.start, span.stop) for span in spans)])
