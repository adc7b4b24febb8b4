"""The names in a document, which the dictionary paper gets from an NER system (3)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kbpir.errors import InputError
from kbpir.linking.batch import Batch
from kbpir.options import Chunker
from kbpir.text.folding import words
from kbpir.text.tokens import GAP_SENTENCE, SHAPE_CAPITAL

_PREPOSITIONS = ("of", "for")
_PARTICLES = frozenset(words("al bin da de del della der di du la le van von"))
_ABBREVIATIONS = frozenset(["st", "mt", "ft"])
_PROPER_RATIO = 50
_SPACY_NUMBERS = frozenset(["CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"])
_SPACY_PIECE = 100_000


class Chunk(NamedTuple):
    first: int
    stop: int
    """Tokens of the batch."""
    name: str


ChunkFinder = Callable[[Batch, int], list[Chunk]]
"""The chunks of one text, in order and apart."""


def chunk_finder(chunker: Chunker, language: str) -> ChunkFinder:
    return capitalised_runs if chunker == "builtin" else _spacy_entities(language)


def capitalised_runs(batch: Batch, text: int) -> list[Chunk]:
    """Capitalised words in a row, or joined by a particle as in "Bank of England"."""
    tokens, low, high = batch.tokens, batch.bounds[text], batch.bounds[text + 1]
    runs: list[list[int]] = []
    for token in (low + np.flatnonzero(tokens.shapes[low:high] == SHAPE_CAPITAL)).tolist():
        if runs and _continues(batch, runs[-1][1] - 1, token):
            runs[-1][1] = token + 1
        elif not _is_common_opener(batch, token):
            runs.append([token, token + 1])
    return [_chunk(batch, first, stop) for first, stop in runs]


def _continues(batch: Batch, last: int, token: int) -> bool:
    tokens = batch.tokens
    gap = tokens.text[tokens.ends[last] : tokens.starts[token]]
    if token - last > 3 or gap.count("\n") > 1:
        return False
    if token - last > 1:
        between = gap.replace("-", " ").split()
        if between[0] in _PREPOSITIONS:
            return between[1:] in ([], ["the"]) and not _is_proper(batch, last)
        return _PARTICLES.issuperset(between)
    if gap.strip() == ".":
        return tokens.ends[last] - tokens.starts[last] == 1 or tokens.word(last) in _ABBREVIATIONS
    return gap.strip() in ("", "&") or gap in ("-", "'", "’")


def _is_proper(batch: Batch, token: int) -> bool:
    """The index hardly has it in lower case. A name goes on after "Bank of", but not after "Abbott of"."""
    word = batch.words[token]
    return word["capitalised"] > _PROPER_RATIO * int(word["lower"])


def _is_common_opener(batch: Batch, token: int) -> bool:
    """A word that owes its capital to the start of a sentence, as "Comedian" in "Comedian Bud Abbott"."""
    if batch.tokens.all_capitals[token] and batch.tokens.written(token) not in ("A", "I"):
        return False
    word = batch.words[token]
    return batch.is_stop[token] or (
        batch.tokens.gaps[token] >= GAP_SENTENCE and word["lower"] > word["capitalised"]
    )


def _spacy_entities(language: str) -> ChunkFinder:
    model = "en_core_web_sm" if language == "en" else f"{language}_core_news_sm"
    try:
        import spacy

        recognise = spacy.load(model, exclude=["parser", "tagger", "lemmatizer", "attribute_ruler"])
    except (ImportError, OSError):
        raise InputError(
            "--chunker spacy needs spaCy and its model; in kbpir's folder, run: "
            f"pip install '.[spacy]' && spacy download {model}"
        ) from None

    def find(batch: Batch, text: int) -> list[Chunk]:
        written = batch.texts[text]
        spans = [
            (start + entity.start_char, start + entity.end_char)
            for start in range(0, len(written), _SPACY_PIECE)
            for entity in recognise(written[start : start + _SPACY_PIECE]).ents
            if entity.label_ not in _SPACY_NUMBERS
        ]
        chunks = []
        for first, stop in zip(
            *batch.tokens.covering(*(batch.offsets[text] + np.reshape(spans, (-1, 2)).T)), strict=True
        ):
            # spaCy's entities take in a leading "the" and a trailing "'s".
            first += stop - first > 1 and batch.is_stop[first]
            stop -= stop - first > 1 and batch.tokens.written(stop - 1) == "s"
            if first < stop:
                chunks.append(_chunk(batch, int(first), int(stop)))
        return chunks

    return find


def _chunk(batch: Batch, first: int, stop: int) -> Chunk:
    tokens = batch.tokens
    return Chunk(first, stop, " ".join(tokens.text[tokens.starts[first] : tokens.ends[stop - 1]].split()))
