"""From texts to term vectors, word counts and the words around links."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from kbpir.engines.schema import CONTEXT_TERMS, MAX_TERMS
from kbpir.ragged import Array, Ragged, run_starts
from kbpir.text.postings import pack_postings
from kbpir.text.stopwords import is_stop
from kbpir.text.tokens import GAP_SENTENCE, SHAPE_LOWER, TERM_BITS, Tokens, join_texts

LOWER, CAPITALISED = 1, 2
TEXT_BITS = 11
"""Enough to number the texts of one group."""

_GROUP_CHARACTERS = 100_000
_PLACE_BITS = 20


def text_groups(texts: Sequence[str]) -> Iterator[slice]:
    """Runs of texts small enough that their arrays stay in the processor's cache."""
    first = size = 0
    for stop, text in enumerate(texts, 1):
        size += len(text)
        if size >= _GROUP_CHARACTERS or stop - first == 1 << TEXT_BITS or stop == len(texts):
            yield slice(first, stop)
            first, size = stop, 0


def case_flags(tokens: Tokens) -> Array:
    """LOWER or CAPITALISED for each token; neither for a capital that starts a sentence."""
    return np.where(tokens.shapes == SHAPE_LOWER, LOWER, CAPITALISED * (tokens.gaps < GAP_SENTENCE))


class Analysis:
    """One of the `text_groups`."""

    def __init__(self, texts: Sequence[str], language: str) -> None:
        self._tokens, self._offsets, self._bounds = join_texts(texts)
        self._content = np.flatnonzero(~is_stop(self._tokens.terms, language))
        self._content_bounds = self._content.searchsorted(self._bounds)
        self._language = language
        self.lengths = np.diff(self._content_bounds)

    @cached_property
    def _distinct(self) -> tuple[Array, Array, Array, Array, Array]:
        """For each distinct term of each text: the text, the term, its first place, its count, its cases."""
        tokens = self._tokens
        texts = np.repeat(np.arange(len(self.lengths)), np.diff(self._bounds))
        places = np.minimum(np.arange(len(tokens)), (1 << _PLACE_BITS) - 1)
        # One sort of packed integers is several times quicker than an argsort and its gathers.
        packed = np.sort(
            ((texts << TERM_BITS | tokens.terms) << _PLACE_BITS | places) << 2 | case_flags(tokens)
        )
        starts = run_starts(packed >> (_PLACE_BITS + 2))
        first = packed[starts] >> 2
        return (
            first >> (_PLACE_BITS + TERM_BITS),
            (first >> _PLACE_BITS & (1 << TERM_BITS) - 1).astype(np.uint32),
            first & (1 << _PLACE_BITS) - 1,
            np.diff(starts, append=len(packed)),
            np.bitwise_or.reduceat(packed, starts) & 3,
        )

    def vectors(self) -> Ragged:
        texts, terms, places, counts, _ = self._distinct
        packed = (texts << _PLACE_BITS | places) << 32 | pack_postings(terms, counts)
        packed = np.sort(packed[~is_stop(terms, self._language)])
        whole = Ragged.grouped(packed.astype(np.uint32), packed >> (_PLACE_BITS + 32), len(self.lengths))
        return (
            whole
            if whole.lengths.max(initial=0) <= MAX_TERMS
            else whole.take(np.arange(len(whole)), MAX_TERMS)
        )

    def cased_terms(self) -> Array:
        """Each distinct term of each text, above its two case flags."""
        _, terms, _, _, cases = self._distinct
        return terms << np.uint32(2) | cases.astype(np.uint32)

    def contexts(self, texts: Array, starts: Array, ends: Array) -> Array:
        """The content terms on either side of spans of characters, each within its own text."""
        first, stop = self._tokens.covering(self._offsets[texts] + starts, self._offsets[texts] + ends)
        side = np.arange(CONTEXT_TERMS // 2)
        before = self._content.searchsorted(first)[:, None] - 1 - side[::-1]
        places = np.hstack([before, self._content.searchsorted(stop)[:, None] + side])
        inside = (places >= self._content_bounds[texts, None]) & (
            places < self._content_bounds[texts + 1, None]
        )
        contexts = np.zeros(places.shape, np.uint32)
        contexts[inside] = self._tokens.terms[self._content[places[inside]]]
        return contexts


def count_cases(cased: Array) -> tuple[Array, Array, Array, Array]:
    """The distinct values above the case flags, with how often each occurs: at all, LOWER and CAPITALISED."""
    cased = np.sort(cased)
    starts = run_starts(cased >> 2)
    lower, capitalised = (np.add.reduceat(cased & flag, starts) // flag for flag in (LOWER, CAPITALISED))
    return cased[starts] >> 2, np.diff(starts, append=len(cased)), lower, capitalised
