"""What `usage` goes by, as 32-bit codes."""

import numpy as np

from kbpir.linking.batch import Batch
from kbpir.ragged import Array, Ragged
from kbpir.text.stopwords import is_among
from kbpir.text.tokens import GAP_SENTENCE, SHAPE_LOWER

DESCRIBING_TERMS = 16

_PLACES = (-3, -2, -1, 0, 1, 2)
_SPREAD = np.uint32(0x9E3779B1)
_PASSED_OVER = frozenset(("and", "or", "the", "a", "an"))


def _as_signs(columns: list[Array]) -> Ragged:
    """A row for each item; one value is another sign in each column."""
    table = np.column_stack(columns).astype(np.uint32) * _SPREAD + np.arange(len(columns), dtype=np.uint32)
    return Ragged(table.ravel(), np.arange(len(table) + 1) * len(columns))


def span_signs(batch: Batch, first: Array, stop: Array) -> Ragged:
    """For each span: three words on each side by place, the nearest in pairs, and their punctuation."""
    tokens, texts = batch.tokens, batch.token_texts[first]
    words, looks = [], []
    for step in _PLACES:
        place = first + step if step < 0 else stop + step
        inside = (place >= batch.bounds[texts]) & (place < batch.bounds[texts + 1])
        gap = tokens.gaps.take(place + (step < 0), mode="clip")
        words.append((tokens.terms.take(place, mode="clip") + gap) * inside)
        looks.append((tokens.shapes.take(place, mode="clip") * 4 + gap + 1).astype(np.uint32) * inside)
    pairs = [words[left] * _SPREAD + words[left + 1] for left in range(1, 4)]
    shapes = [looks[left] * 32 + looks[left + 1] for left in range(1, 4)]
    return _as_signs([*words, *pairs, *shapes, *_governing_words(batch, first, stop)])


def _governing_words(batch: Batch, first: Array, stop: Array) -> list[Array]:
    """The sentence's nearest words past other names and numbers: "born in" or "counties" for a whole list."""
    tokens = batch.tokens
    opens = tokens.gaps >= GAP_SENTENCE
    is_plain = (tokens.shapes == SHAPE_LOWER) & ~is_among(tokens.terms, _PASSED_OVER) | opens & batch.is_stop
    # The last item, which is in no sentence, stands for every place beyond either end.
    places = np.append(np.flatnonzero(is_plain), len(tokens))
    sentences, terms = np.append(np.cumsum(opens), -1), np.append(tokens.terms, np.uint32(0))

    def word(edge: Array, step: int, farthest: int = 0) -> Array:
        place = places[np.clip(places.searchsorted(edge + (step >= 0)) + step, -1, len(places) - 1)]
        is_far = (np.abs(place - edge) > farthest) & (farthest > 0)
        return (terms[place] + is_far) * (sentences[place] == sentences[edge])

    second, nearest = word(first, -2), word(first, -1, 2)
    return [
        word(first, -3),
        second,
        nearest,
        word(stop - 1, 0, 2),
        word(stop - 1, 1),
        second * _SPREAD + nearest,
    ]


def kind_signs(titles: Ragged, texts: Ragged, categories: Array) -> Ragged:
    """From the terms of each entity's title and text."""
    last = np.append(titles.values, np.uint32(0))[np.where(titles.lengths, titles.offsets[1:] - 1, -1)]
    everyone = np.arange(len(titles))
    lead = texts.take(everyone, titles.lengths + DESCRIBING_TERMS)
    lead = lead.where(np.arange(len(lead.values)) >= (lead.offsets[:-1] + titles.lengths)[lead.rows])
    marked = Ragged(~titles.values, titles.offsets)
    return _as_signs([last, categories, np.minimum(titles.lengths, 4)]).joined(marked).joined(lead)


def pattern_signs(added: Ragged, title_lengths: Array, categories: Array) -> Ragged:
    """From the terms that each title adds to the name. That it adds none is a sign too."""
    together = np.bincount(added.rows, added.values, len(added)).astype(np.int64)
    form = np.minimum(added.lengths, 3) * 2 + (title_lengths > added.lengths)
    return _as_signs([together, form, np.minimum(form, 2 + form % 2) * 16 + categories]).joined(added)
