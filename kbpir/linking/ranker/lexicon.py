"""What the model knows of a language, for indexes with too little text to tell.

That is how common words are, how they are capitalised, and which words stand in and around the names of
each kind of thing.
"""

from dataclasses import dataclass

import numpy as np

from kbpir.engines.schema import WORD, Category
from kbpir.linking.batch import Batch
from kbpir.linking.ranker.usage import Usage
from kbpir.ragged import Array, find_sorted
from kbpir.text.tokens import terms_of

CUE_STEPS = 16
"""Cue weights are log-likelihood ratios times this, in a byte."""
NAME_CUES = 3
"""The first cues of a span come from the name itself, the others from its neighbours."""


@dataclass(frozen=True)
class Lexicon:
    language: str
    word_count: float
    """Content words in the texts that it was counted from."""
    terms: Array
    words: Array
    cues: Array
    cue_weights: Array
    """A row per cue and a column per Category."""
    usage: Usage

    @classmethod
    def empty(cls) -> "Lexicon":
        nothing, cue_weights = np.zeros(0, np.uint32), np.zeros((0, len(Category)), np.int8)
        return cls("", 0, nothing, np.zeros(0, WORD), nothing, cue_weights, Usage.empty())

    def is_of(self, language: str) -> bool:
        return self.language == language.split("-")[0]

    def category_evidence(self, cues: Array) -> Array:
        """For rows of cues: each cue's log-likelihood ratio for each category."""
        places, known = find_sorted(self.cues, cues.ravel())
        evidence = np.zeros((cues.size, len(Category)), np.float32)
        evidence[known] = self.cue_weights[places[known]]
        return evidence.reshape(*cues.shape, len(Category)) / CUE_STEPS


def span_cues(batch: Batch, first: Array, stop: Array) -> Array:
    """A row per span of tokens: its whole name, first word and last word, then two neighbours each side."""
    tokens, texts = batch.tokens, batch.token_texts[first]
    terms, single = tokens.terms, stop - first == 1
    cues = [
        terms_of(tokens.span_keys(first, stop)),
        terms[first] + single,
        terms[stop - 1] + single,
    ]
    # A neighbour counts together with the punctuation between it and the name.
    for place, gap in ((first - 1, first), (first - 2, first - 1), (stop, stop), (stop + 1, stop + 1)):
        inside = (place >= batch.bounds[texts]) & (place < batch.bounds[texts + 1])
        cues.append((terms.take(place, mode="clip") + tokens.gaps.take(gap, mode="clip")) * inside)
    return np.column_stack(cues) << np.uint32(3) | np.arange(len(cues), dtype=np.uint32)
