"""Bags of words, of documents and of candidates."""

from typing import NamedTuple

import numpy as np

from kbpir.linking.batch import Batch
from kbpir.ragged import Array

_SHOWN_WORDS = 8


class Bag(NamedTuple):
    terms: Array
    """Distinct and sorted."""
    counts: Array
    tokens: Array
    """A token of the batch that spells each term."""


def bag_of(batch: Batch, tokens: Array) -> Bag:
    """Stop words are left out."""
    content = tokens[~batch.is_stop[tokens]]
    terms, firsts, counts = np.unique(batch.tokens.terms[content], return_index=True, return_counts=True)
    return Bag(terms, counts, content[firsts])


def strongest(contributions: Array) -> Array:
    """The places of the few that add most."""
    order = np.argsort(-contributions, kind="stable")[:_SHOWN_WORDS]
    return order[contributions[order] > 0]


def strongest_words(batch: Batch, tokens: Array, contributions: Array) -> tuple[str, ...]:
    """The words that did most for a candidate, as the document writes them."""
    return tuple(map(batch.tokens.written, tokens[strongest(contributions)].tolist()))
