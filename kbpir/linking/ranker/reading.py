"""What is known of each token of a batch before any name is looked up."""

from functools import cached_property

import numpy as np

from kbpir.engines.schema import WORD
from kbpir.linking.batch import Batch
from kbpir.linking.ranker.bags import Bags
from kbpir.linking.ranker.lexicon import Lexicon
from kbpir.linking.ranker.rewrites import singular
from kbpir.ragged import Array, find_sorted, offsets_of
from kbpir.text.tokens import GAP_SENTENCE, SHAPE_CAPITAL, SHAPE_CASELESS, SHAPE_LOWER, word_terms

NAMELIKE = 0.65
"""A word with a higher `capital_share` is mostly part of names."""

_PASSAGE_TOKENS = 2000
_UNKNOWN_WORD_CAPITAL_SHARE = 0.7


def capital_share(counts: dict[str, Array]) -> Array:
    return (counts["capitalised"] + _UNKNOWN_WORD_CAPITAL_SHARE) / (
        counts["lower"] + counts["capitalised"] + 1
    )


class Reading:
    def __init__(self, batch: Batch, lexicon: Lexicon) -> None:
        manifest = batch.engine.manifest
        self.batch, self.tokens = batch, batch.tokens
        self.lexicon = lexicon if lexicon.is_of(manifest.language) else Lexicon.empty()
        own_words = manifest.text_count * manifest.average_length
        # The lexicon tops a small index's counts up to its own size.
        self._lexicon_share = max(1 - own_words / max(self.lexicon.word_count, 1), 0)
        self.word_count = max(own_words + self._lexicon_share * self.lexicon.word_count, 1)
        self.is_capital = self.tokens.shapes == SHAPE_CAPITAL
        self.starts_sentence = self.tokens.gaps >= GAP_SENTENCE

        # A long text is cut into passages, each the context of the names in it.
        lengths, texts = np.diff(batch.bounds), batch.token_texts
        counts = np.maximum(np.rint(lengths / _PASSAGE_TOKENS).astype(np.int64), 1)
        self.first_passages = offsets_of(counts)
        places = np.arange(len(self.tokens)) - batch.bounds[texts]
        self.passages = self.first_passages[texts] + places * counts[texts] // lengths[texts]
        self.passage_count = int(self.first_passages[-1])
        self.passage_lengths = np.bincount(self.passages[~batch.is_stop], minlength=self.passage_count)

    def word_counts(self, terms: Array, words: Array) -> dict[str, Array]:
        """The fields of the index's WORDs for these terms, with the lexicon's added."""
        counts = {field: words[field].astype(np.float32) for field in WORD.fields or ()}
        if self._lexicon_share > 0.01:
            places, known = find_sorted(self.lexicon.terms, terms)
            for field, count in counts.items():
                count[known] += self._lexicon_share * self.lexicon.words[field][places[known]]
        return counts

    @cached_property
    def _counts(self) -> dict[str, Array]:
        return self.word_counts(self.tokens.terms, self.batch.words)

    @cached_property
    def rates(self) -> Array:
        """The chance that a word of running text is this one."""
        return (self._counts["texts"] + 1) / np.float32(self.word_count)

    @cached_property
    def rarity(self) -> Array:
        return self.rarity_of(self._counts["texts"])

    def rarity_of(self, texts_with_word: Array) -> Array:
        """From 0 for the commonest words to 1 for those under one in ten million."""
        rates = (texts_with_word + 1) / np.float32(self.word_count)
        return np.clip(np.log(rates * 100) / np.log(np.float32(1e-5)), 0, 1)

    @cached_property
    def capital_share(self) -> Array:
        """How often the word is capitalised inside a sentence."""
        share = capital_share(self._counts)
        is_cased = (self.tokens.shapes == SHAPE_LOWER) | self.is_capital
        return np.where(is_cased, share, 0.5 * (self.tokens.shapes == SHAPE_CASELESS)).astype(np.float32)

    @cached_property
    def passage_terms(self) -> Bags:
        """With a slot for each token."""
        return Bags(self.passages, self.tokens.terms)

    def find_words(self, passages: Array, terms: Array) -> tuple[Array, Array]:
        """Which of these terms their passage has, in either number; and where in `passage_terms`."""
        forms, slots, _ = self._word_forms
        hits, found = forms.matches(passages, terms)
        return hits, slots[found]

    def uses_of(self, passages: Array, terms: Array) -> Array:
        """How often each passage has each term, in either number."""
        forms, _, counts = self._word_forms
        return forms.get(counts, passages, terms)

    @cached_property
    def _word_forms(self) -> tuple[Bags, Array, Array]:
        """`passage_terms` with the English singular or plural of each; the one that each is of; its count."""
        tokens, terms = self.tokens, self.passage_terms
        is_word = (tokens.ends - tokens.starts > 2) & ~self.batch.is_stop
        is_plural = is_word & (tokens.codes[tokens.ends - 1] == ord("s"))
        numbers = np.arange(1, len(tokens) + 1)
        is_singular = is_word & ~is_plural & (tokens.shapes == SHAPE_LOWER)
        examples = (terms.highest(numbers * it) for it in (is_plural, is_singular))
        plurals, singulars = (it[it > 0] - 1 for it in examples)
        _, firsts, places = np.unique(tokens.terms[plurals], return_index=True, return_inverse=True)
        shortened = word_terms([singular(tokens.word(token)) for token in plurals[firsts].tolist()])[places]
        # A word's own form comes last, so that it stands for itself where a passage has both.
        origins = np.concatenate([terms.slots[plurals], terms.slots[singulars], np.arange(len(terms.pairs))])
        spelled = np.concatenate(
            [shortened, tokens.terms_with(singulars, "s"), terms.pairs.astype(np.uint32)]
        )
        forms = Bags(terms.pairs[origins] >> 32, spelled)
        return forms, origins[forms.highest(np.arange(len(origins)))], forms.total(terms.total()[origins])

    @cached_property
    def seen_capitalised(self) -> Array:
        """For each of `passage_terms`: how often it has a capital inside a sentence."""
        return self.passage_terms.total(self.is_capital & ~self.starts_sentence)

    @cached_property
    def seen_lower(self) -> Array:
        return self.passage_terms.total(self.tokens.shapes == SHAPE_LOWER)

    @cached_property
    def carelessness(self) -> Array:
        """For each passage: the share of words that call for a capital but have none."""
        wanted = (self.capital_share > 0.85) | self.starts_sentence
        missing = wanted & (self.tokens.shapes == SHAPE_LOWER)
        given = wanted & self.is_capital
        missed, kept = (
            np.bincount(self.passages[it], minlength=self.passage_count) for it in (missing, given)
        )
        return missed / np.maximum(missed + kept, 1)
