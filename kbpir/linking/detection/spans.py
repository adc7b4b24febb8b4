"""The spans worth scoring: phrases that the index knows, and runs of words that look like a name."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from kbpir.linking.ranker.reading import Reading
from kbpir.ragged import Array, find_sorted, offsets_of, ranges
from kbpir.text.names import PARTICLES
from kbpir.text.tokens import GAP_LINE, GAP_SENTENCE, GAP_SPACE, SHAPE_CASELESS, SHAPE_DIGIT, word_terms

_LONGEST, _LONGEST_LOWER_CASE = 10, 5
_CONNECTORS = frozenset(("of", "for", "the", "and", "on", "upon", "s", "y", "d", "l", "und", *PARTICLES))
_ABBREVIATIONS = frozenset("capt col dr ft gen gov lt mr mrs ms mt prof rep rev sen sgt st".split())
_JOINERS = np.array([ord(character) for character in "-‐‑–'’&"])


@cache
def _terms(words: frozenset[str]) -> Array:
    return np.sort(word_terms(list(words)))


def is_among(terms: Array, words: frozenset[str]) -> Array:
    return find_sorted(_terms(words), terms)[1]


@dataclass(frozen=True)
class Spans:
    first: Array
    stop: Array
    keys: Array
    names: Array
    """The index's NAME for each."""
    is_run: Array
    """Made of name-like words and the small words between them, with no punctuation that parts names."""
    namelike: Array
    """For each token."""
    joined: Array
    """For each token and the end: could a name run on into it from the token before?"""
    is_connector: Array


def propose_spans(reading: Reading) -> Spans:
    batch, tokens = reading.batch, reading.tokens
    careless = reading.carelessness[reading.passages]
    needed_share = np.where(careless > 0.3, 0.3, 0.8)
    namelike = reading.is_capital | ((reading.capital_share > needed_share) & ~batch.is_stop)
    namelike &= tokens.shapes != SHAPE_CASELESS
    joined, is_connector = _joins(reading), is_among(tokens.terms, _CONNECTORS)

    # A KB may spell its names in any way, and careless text may hide any name.
    anywhere = (
        (careless > 0.3) | ("KB entries" in batch.engine.manifest.counts) | (tokens.shapes >= SHAPE_DIGIT)
    )
    longest = np.where(namelike, _LONGEST, _LONGEST_LOWER_CASE * (anywhere & ~batch.is_stop))
    line_ends = np.append(np.flatnonzero(_parts_names(reading)), len(tokens))
    starts = np.flatnonzero(longest)
    counts = np.minimum(longest[starts], line_ends[line_ends.searchsorted(starts, "right")] - starts)
    first, stop = np.repeat(starts, counts), ranges(starts + 1, counts)
    can_end = ~batch.is_stop[stop - 1] | reading.is_capital[stop - 1] | (tokens.gaps[stop - 1] != GAP_SPACE)
    first, stop = first[can_end], stop[can_end]

    keys = tokens.span_keys(first, stop)
    distinct, places = np.unique(keys, return_inverse=True)
    names = batch.engine.names(distinct).take(places)
    is_digit = tokens.shapes == SHAPE_DIGIT
    breaks = offsets_of(~joined[:-1] | ~(namelike | is_connector | is_digit))
    is_run = (breaks[stop] == breaks[first + 1]) & namelike[first] & (namelike | is_digit)[stop - 1]
    is_number = (stop - first == 1) & is_digit[first] & (tokens.ends[first] - tokens.starts[first] < 2)
    keep = ((names["senses"] > 0) | is_run) & ~is_number
    return Spans(
        first[keep], stop[keep], keys[keep], names[keep], is_run[keep], namelike, joined, is_connector
    )


def _gap_widths(reading: Reading) -> Array:
    tokens = reading.tokens
    return tokens.starts - np.roll(tokens.ends, 1)


def _parts_names(reading: Reading) -> Array:
    """A name may be wrapped onto the next line, but only from a line long enough to have been wrapped."""
    tokens = reading.tokens
    breaks = np.flatnonzero(tokens.gaps == GAP_LINE)
    line_lengths = np.diff(tokens.starts[breaks], prepend=0)
    last = np.roll(tokens.ends, 1)[breaks]
    spacing = _gap_widths(reading)[breaks] - (tokens.codes.take(last, mode="clip") == ord("\r"))
    is_wrapped = (spacing == 1) & (line_lengths >= 60) & (line_lengths <= 82)
    parts = np.zeros(len(tokens) + 1, bool)
    parts[breaks[~is_wrapped]] = True
    parts[reading.batch.bounds] = True
    return parts[:-1]


def _joins(reading: Reading) -> Array:
    tokens, widths = reading.tokens, _gap_widths(reading)
    before, further = (tokens.codes.take(tokens.starts - back, mode="clip") for back in (1, 2))
    is_abbreviation = (tokens.ends - tokens.starts == 1) | is_among(tokens.terms, _ABBREVIATIONS)
    joined = (
        ((tokens.gaps == GAP_SPACE) & (widths <= 2) & (before != ord("\t")))
        | ((tokens.gaps == GAP_LINE) & ~_parts_names(reading))
        | ((widths == 1) & np.isin(before, _JOINERS))
        | ((widths == 3) & (further == ord("&")))
        | ((tokens.gaps == GAP_SENTENCE) & (widths <= 2) & np.roll(is_abbreviation, 1))
    )
    joined = np.append(joined, False)
    joined[reading.batch.bounds] = False
    return joined
