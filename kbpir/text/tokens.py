"""The tokeniser. It works on arrays of code points and makes no Python object per token.

A *key* is a 64-bit polynomial hash of a name's LNRM form. Prefix sums give the key of any run of tokens in
constant time, so every phrase of a text can be tried against the dictionary at once.
A *term* is the top 28 bits of a single token's key.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from kbpir.ragged import Array, offsets_of
from kbpir.text.folding import fold_character, form_code, is_unspaced, lnrm

TERM_BITS = 28

# What stands before a token; the strongest one counts.
GAP_SPACE, GAP_PUNCTUATION, GAP_SENTENCE, GAP_LINE = range(4)
# What a token starts with. SHAPE_CASELESS is a letter of a script that has no capitals.
SHAPE_LOWER, SHAPE_CAPITAL, SHAPE_DIGIT, SHAPE_CASELESS = range(4)

# A character's class is a gap, or _SHAPE plus a shape, or one of the last two.
_SHAPE, _UNSPACED, _ACCENT, _UNSEEN = 4, 8, 9, 255
_STEM_LETTERS = 4
_MODULUS = 1 << 64
_BASE = 0x9E3779B97F4A7C15
_INVERSE = pow(_BASE, -1, _MODULUS)
_MIXER = np.uint64(0xD6E8FEB86659FD93)


class _Alphabet:
    """Tables by code point, filled as characters are met: filling all of Unicode would take seconds."""

    def __init__(self) -> None:
        self.classes = np.full(0x110000, _UNSEEN, np.uint8)
        self.widths = np.zeros(0x110000, np.uint8)
        self.values = np.zeros(0x110000, np.uint64)
        self._powers = (np.ones(1, np.uint64), np.ones(1, np.uint64))

    def classify(self, codes: Array) -> Array:
        classes = self.classes.take(codes)
        if classes.max(initial=0) != _UNSEEN:
            return classes
        for code in set(codes[classes == _UNSEEN].tolist()):
            folded = fold_character(chr(code))
            letters = reversed(folded or "")
            value = sum(ord(letter) * pow(_INVERSE, back, _MODULUS) for back, letter in enumerate(letters))
            self.widths[code], self.values[code] = len(folded or ""), value % _MODULUS
            self.classes[code] = _class_of(chr(code), folded)
        return self.classes.take(codes)

    def powers(self, highest: int) -> tuple[Array, Array]:
        """Powers of the base and of its inverse."""
        powers = self._powers
        if len(powers[0]) <= highest:
            size = highest + highest // 4 + 1
            self._powers = powers = (_powers_of(_BASE, size), _powers_of(_INVERSE, size))
        return powers


def _powers_of(base: int, size: int) -> Array:
    factors = np.full(size, base, np.uint64)
    factors[0] = 1
    return np.cumprod(factors, out=factors)


def _class_of(character: str, folded: str | None) -> int:
    if folded is None:
        if character in "\n\r\x0b\x0c\x85\u2028\u2029":
            return GAP_LINE
        if character in ".!?…。！？।؟":
            return GAP_SENTENCE
        return GAP_SPACE if character.isspace() else GAP_PUNCTUATION
    if not folded:
        return _ACCENT
    if is_unspaced(character):
        return _UNSPACED
    if character.isupper() or character.istitle():
        return _SHAPE + SHAPE_CAPITAL
    if character.isnumeric():
        return _SHAPE + SHAPE_DIGIT
    return _SHAPE + (SHAPE_LOWER if character.islower() else SHAPE_CASELESS)


_ALPHABET = _Alphabet()


def _token_bounds(classes: Array) -> tuple[Array, Array]:
    inside = np.zeros(len(classes) + 2, bool)
    np.greater_equal(classes, _SHAPE, out=inside[1:-1])
    if classes.max(initial=0) < _UNSPACED:
        edges = np.flatnonzero(inside[1:] != inside[:-1])
        return edges[::2].copy(), edges[1::2].copy()
    alone = np.zeros(len(classes) + 2, bool)
    np.equal(classes, _UNSPACED, out=alone[1:-1])
    cut = (inside[1:] != inside[:-1]) | alone[1:] | alone[:-1]
    return np.flatnonzero(cut & inside[1:]), np.flatnonzero(cut & inside[:-1])


def _mixed(keys: Array) -> Array:
    keys ^= keys >> np.uint64(32)
    keys *= _MIXER
    return keys


class Tokens:
    """The runs of letters and digits in a text. Token `i` is `text[starts[i]:ends[i]]`."""

    def __init__(self, text: str) -> None:
        self.text = text
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.intp)
        self.codes = codes
        self._classes = _ALPHABET.classify(codes)
        starts, ends = _token_bounds(self._classes)
        places = np.cumsum(_ALPHABET.widths.take(codes), dtype=np.intp)
        powers, inverses = _ALPHABET.powers(int(places[-1]) if text else 0)
        sums = _ALPHABET.values.take(codes)
        sums *= powers.take(places)
        np.cumsum(sums, out=sums)
        # Characters between tokens add nothing, so one token's sum starts where the last one's ended.
        reached = np.concatenate([[0], places.take(ends - 1)])
        spelled = reached[1:] != reached[:-1]
        if not spelled.all():
            starts, ends, reached = starts[spelled], ends[spelled], reached[np.append(True, spelled)]
        self.starts, self.ends = starts, ends
        self._sums = np.concatenate([np.zeros(1, np.uint64), sums.take(ends - 1)])
        self._reached, self._shifts = reached, inverses.take(reached)

    def __len__(self) -> int:
        return len(self.starts)

    def span_keys(self, first: Array | slice, stop: Array | slice) -> Array:
        """The name key of tokens `first` up to, but not including, `stop`; 0 where there are none."""
        return _mixed((self._sums[stop] - self._sums[first]) * self._shifts[first])

    def terms_with(self, tokens: Array, letter: str) -> Array:
        """The terms that these tokens would have with one more letter."""
        places = self._reached[tokens + 1] - self._reached[tokens] + 1
        added = _ALPHABET.powers(int(places.max(initial=0)))[0][places] * np.uint64(ord(letter))
        return terms_of(_mixed((self._sums[tokens + 1] - self._sums[tokens]) * self._shifts[tokens] + added))

    def ngram_keys(self, length: int) -> Array:
        """The name key of the `length` tokens that start at each token."""
        return self.span_keys(slice(0, max(len(self) + 1 - length, 0)), slice(length, None))

    @cached_property
    def terms(self) -> Array:
        return terms_of(self.ngram_keys(1))

    @cached_property
    def stems(self) -> Array:
        """Like `terms`, of the first few letters alone."""
        places = self.starts[:, None] + np.arange(_STEM_LETTERS)
        letters = _ALPHABET.values.take(self.codes.take(places, mode="clip")) * (places < self.ends[:, None])
        return terms_of(letters @ _ALPHABET.powers(_STEM_LETTERS)[0][1 : _STEM_LETTERS + 1] * _MIXER)

    @cached_property
    def shapes(self) -> Array:
        return np.minimum(self._classes.take(self.starts) - _SHAPE, SHAPE_CASELESS)

    @cached_property
    def all_capitals(self) -> Array:
        """Tokens that start with a capital and have no lower-case letter."""
        lower = offsets_of(self._classes == _SHAPE + SHAPE_LOWER)
        return (self.shapes == SHAPE_CAPITAL) & (lower[self.ends] == lower[self.starts])

    @cached_property
    def inner_capitals(self) -> Array:
        """Tokens such as "eBay", whose second letter is their first capital."""
        second = self._classes.take(self.starts + 1, mode="clip")
        return (self.shapes == SHAPE_LOWER) & (second == _SHAPE + SHAPE_CAPITAL)

    @cached_property
    def gaps(self) -> Array:
        """What stands before each token; the text's start counts as a line break."""
        marks = np.flatnonzero((self._classes > GAP_SPACE) & (self._classes < _SHAPE))
        gaps = np.zeros(len(self) + 1, np.uint8)
        np.maximum.at(gaps, self.starts.searchsorted(marks), self._classes[marks])
        gaps[0] = GAP_LINE
        return gaps[:-1]

    @cached_property
    def gap_widths(self) -> Array:
        """The characters before each token, back to the last; not above 0 for the first."""
        return self.starts - np.roll(self.ends, 1)

    def covering(self, starts: Array, ends: Array) -> tuple[Array, Array]:
        """The `first` and `stop` of the tokens that touch each span of characters."""
        first = self.ends.searchsorted(starts, "right")
        return first, np.maximum(first, self.starts.searchsorted(ends))

    def written(self, index: int) -> str:
        return self.text[self.starts[index] : self.ends[index]]

    def word(self, index: int) -> str:
        return lnrm(self.written(index))


def join_texts(texts: Sequence[str]) -> tuple[Tokens, Array, Array]:
    """Tokenise many texts at once. Also returns where each starts, in characters and in tokens.

    Both have one more item than there are texts.
    """
    tokens = Tokens("\n".join(texts))
    offsets = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    return tokens, offsets, tokens.starts.searchsorted(offsets)


def name_keys(names: Sequence[str]) -> Array:
    """The key that each name is filed under. A name of punctuation alone, such as "!!!", has its own."""
    tokens, _, bounds = join_texts(names)
    keys = tokens.span_keys(bounds[:-1], bounds[1:])
    for row in np.flatnonzero(bounds[:-1] == bounds[1:]).tolist():
        keys[row] = form_code(names[row])
    return keys


def word_terms(words: Sequence[str]) -> Array:
    return terms_of(name_keys(words))


def terms_of(keys: Array) -> Array:
    return (keys >> np.uint64(64 - TERM_BITS)).astype(np.uint32)
