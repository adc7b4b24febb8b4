"""The spans worth scoring: phrases that the index knows, and runs of words that look like a name."""

import re
from dataclasses import dataclass

import numpy as np

from kbpir.linking.detection.stray_capitals import stray_capitals
from kbpir.linking.ranker.reading import Reading
from kbpir.ragged import Array, offsets_of, ranges
from kbpir.text.names import PARTICLES
from kbpir.text.stopwords import is_among
from kbpir.text.tokens import GAP_LINE, GAP_SENTENCE, GAP_SPACE, SHAPE_CAPITAL, SHAPE_CASELESS, SHAPE_DIGIT

_LONGEST, _LONGEST_LOWER_CASE = 10, 5
_CONNECTORS = frozenset(("of", "for", "the", "and", "on", "upon", "s", "y", "d", "l", "und", *PARTICLES))
_ABBREVIATIONS = frozenset("capt col dr ft gen gov lt mr mrs ms mt prof rep rev sen sgt st".split())
# An encyclopedia has these only as acronyms, if at all, so its counts would make names of them.
_CHAT_WORDS = frozenset(
    """af aint btw cant cuz didnt doesnt dont ftw fyi gonna haha hahaha hes idk im imo isnt ive lmao lol omg
    pls plz rofl rt shes smh tbh thats theyre thx ugh ur wanna wont wtf ya yall youre""".split()
)
_PRONOUNS, _POSSESSIVE = frozenset(("us",)), frozenset("s")
_CARELESS = 0.3
_ADDRESS = re.compile(r"(?<![\w.+-])(?:\w{2,8}://|www\.|[\w.+-]{1,64}@(?=\w))[!-~]+", re.ASCII)
_JOINERS = np.array([ord(character) for character in "-‐‑–'’&"])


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
    continues_initials: Array
    is_stray: Array
    """For each token: see `stray_capitals`."""
    has_late_capital: Array
    """For each token: does it open the likes of "eBay" or "al-Qaeda"?"""
    is_possessive: Array
    """For each token: is it the "s" of a possessive?"""


def propose_spans(reading: Reading) -> Spans:
    batch, tokens = reading.batch, reading.tokens
    is_careless = reading.carelessness[reading.passages] > _CARELESS
    is_ruled_out = is_among(tokens.terms, _CHAT_WORDS) & ~reading.is_capital
    # Whoever uses capitals for more than "I" writes "US".
    is_long = tokens.ends - tokens.starts > 1
    has_capitals = np.bincount(reading.passages, reading.is_capital & is_long)[reading.passages] > 0
    is_ruled_out |= is_among(tokens.terms, _PRONOUNS) & ~reading.is_capital & has_capitals
    is_ruled_out[_address_tokens(reading)] = True
    lacks_capital = (reading.capital_share > np.where(is_careless, 0.3, 0.8)) & is_long
    namelike = reading.is_capital | (lacks_capital & ~batch.is_stop)
    namelike &= (tokens.shapes != SHAPE_CASELESS) & ~is_ruled_out
    is_possessive = _possessives(reading)
    joined, is_connector = _joins(reading, is_possessive), is_among(tokens.terms, _CONNECTORS)
    joined &= ~np.append(is_ruled_out, False) & ~np.append(False, is_ruled_out)

    # A KB may spell its names in any way, and careless text may hide any name.
    anywhere = is_careless | ("KB entries" in batch.engine.manifest.counts) | (tokens.shapes >= SHAPE_DIGIT)
    has_late_capital = is_among(tokens.terms, PARTICLES) & np.roll(reading.is_capital, -1) & joined[1:]
    has_late_capital = has_late_capital & ~reading.is_capital | tokens.inner_capitals
    longest = np.where(
        namelike, _LONGEST, _LONGEST_LOWER_CASE * (anywhere & ~batch.is_stop | has_late_capital)
    )
    is_dotted = _continues_initials(reading)
    starts = np.flatnonzero(longest * ~(is_ruled_out | is_dotted[:-1]))
    limits = np.append(np.flatnonzero(_line_breaks(reading)[0] | is_ruled_out), len(tokens))
    counts = np.minimum(longest[starts], limits[limits.searchsorted(starts, "right")] - starts)
    first, stop = np.repeat(starts, counts), ranges(starts + 1, counts)
    can_end = ~batch.is_stop | reading.is_capital | is_dotted[:-1] | is_possessive
    is_whole = can_end[stop - 1] & ~is_dotted[stop]
    first, stop = first[is_whole], stop[is_whole]

    keys = tokens.span_keys(first, stop)
    distinct, places = np.unique(keys, return_inverse=True)
    names = batch.engine.names(distinct).take(places)
    is_stray = stray_capitals(reading) & namelike
    # "Sunday Times" and "Dear John" are left whole where the index knows them.
    known = np.flatnonzero((names["senses"] > 0) & (stop - first > 1) & namelike[stop - 1])
    is_stray[ranges(first[known], (stop - first)[known])] = False
    namelike &= ~is_stray
    joined &= ~np.append(is_stray, False) & ~np.append(False, is_stray)
    is_digit = tokens.shapes == SHAPE_DIGIT
    breaks = offsets_of(~joined[:-1] | ~(namelike | is_connector | is_digit))
    is_run = (breaks[stop] == breaks[first + 1]) & namelike[first] & (namelike | is_digit)[stop - 1]
    is_number = (stop - first == 1) & is_digit[first] & (tokens.ends[first] - tokens.starts[first] < 2)
    keep = ((names["senses"] > 0) | is_run) & ~is_number
    return Spans(
        first[keep],
        stop[keep],
        keys[keep],
        names[keep],
        is_run[keep],
        namelike,
        joined,
        is_connector,
        is_dotted,
        is_stray,
        has_late_capital,
        is_possessive,
    )


def _address_tokens(reading: Reading) -> Array:
    """Those of URLs and e-mail addresses."""
    text = reading.tokens.text
    found = _ADDRESS.finditer(text) if "://" in text or "@" in text or "www." in text else ()
    first, stop = reading.tokens.covering(*np.array([it.span() for it in found], np.int64).reshape(-1, 2).T)
    return ranges(first, stop - first)


def _continues_initials(reading: Reading) -> Array:
    """For each token and the end: is it a later letter of the likes of "U.S."?"""
    tokens = reading.tokens
    is_letter = (tokens.ends - tokens.starts == 1) & (tokens.shapes <= SHAPE_CAPITAL)
    after_stop = (tokens.codes.take(tokens.starts - 1, mode="clip") == ord(".")) & (tokens.gap_widths == 1)
    return np.append(is_letter & np.roll(is_letter, 1) & after_stop, False)


def _line_breaks(reading: Reading) -> tuple[Array, Array]:
    """The tokens after a blank line or a text's start, which no name crosses, and those after a wrapped line.

    Only a known name may cross any other line break.
    """
    tokens = reading.tokens
    breaks = np.flatnonzero(tokens.gaps == GAP_LINE)
    line_lengths = np.diff(tokens.starts[breaks], prepend=0)
    last = np.roll(tokens.ends, 1)[breaks]
    is_single = tokens.gap_widths[breaks] - (tokens.codes.take(last, mode="clip") == ord("\r")) == 1
    parts, wraps = np.zeros((2, len(tokens) + 1), bool)
    parts[breaks[~is_single]] = parts[reading.batch.bounds] = True
    wraps[breaks[is_single & (line_lengths >= 60) & (line_lengths <= 82)]] = True
    return parts[:-1], wraps[:-1]


def _possessives(reading: Reading) -> Array:
    tokens = reading.tokens
    is_possessive = is_among(tokens.terms, _POSSESSIVE)
    before = tokens.codes.take(tokens.starts[is_possessive] - 1, mode="clip")
    is_possessive[is_possessive] = (before == ord("'")) | (before == ord("’"))
    return is_possessive & (tokens.gap_widths == 1)


def _joins(reading: Reading, is_possessive: Array) -> Array:
    tokens, widths = reading.tokens, reading.tokens.gap_widths
    before, further = (tokens.codes.take(tokens.starts - back, mode="clip") for back in (1, 2))
    is_initial = (tokens.ends - tokens.starts == 1) & ~is_possessive
    is_abbreviation = is_initial | is_among(tokens.terms, _ABBREVIATIONS)
    joined = (
        ((tokens.gaps == GAP_SPACE) & (widths <= 2) & (before != ord("\t")))
        | ((tokens.gaps == GAP_LINE) & _line_breaks(reading)[1])
        | ((widths == 1) & np.isin(before, _JOINERS))
        | ((widths == 3) & (further == ord("&")))
        | ((tokens.gaps == GAP_SENTENCE) & (widths <= 2) & np.roll(is_abbreviation, 1))
    )
    joined = np.append(joined, False)
    joined[reading.batch.bounds] = False
    return joined
