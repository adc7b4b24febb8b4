"""The word, lemma and part-of-speech features of a span, under the paper's names (dictionary paper, 4)."""

from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

from kbpir.errors import KbpirError
from kbpir.linking.papers.link_spans import Span

WINDOW = 4
LEMMA_IN_SPAN = "win_cont_lem_context "

_WORDNET_PARTS = {"N": "n", "V": "v", "J": "a"}
_NGRAMS = {
    "big_{}_+1": (-1, 0),
    "big_{}_-1": (0, 1),
    "trig_{}_+1": (-2, 0),
    "trig_{}_0": (-1, 1),
    "trig_{}_-1": (0, 2),
}


class Word(NamedTuple):
    written: str
    lemma: str
    tag: str
    part: str
    """N, V or J for a noun, verb or adjective; otherwise empty."""


class SpanFeatures:
    """Tagging is slow, so only the window around the anchor is tagged in context, and other words alone."""

    def __init__(self) -> None:
        from nltk.stem import WordNetLemmatizer
        from nltk.tag import PerceptronTagger

        try:
            self._tag = PerceptronTagger().tag
            self._lemmatise = WordNetLemmatizer().lemmatize
            # WordNet loads on first use, which must not happen in two threads at once.
            self._lemmatise("links")
        except LookupError:
            raise KbpirError(
                "the svm method needs NLTK's data: "
                "python -m nltk.downloader averaged_perceptron_tagger_eng wordnet"
            ) from None
        self._word = lru_cache(1 << 19)(self._analyse)
        self._alone = lru_cache(1 << 19)(lambda written: self._word(*self._tag([written])[0]))

    def __call__(self, span: Span) -> set[str]:
        anchor = "_".join(span.anchor.split())
        left, right = span.before[-WINDOW:], span.after[:WINDOW]
        window = [self._word(*tagged) for tagged in self._tag([*left, anchor, *right])]
        middle = len(left)
        window[middle] = Word(anchor, anchor, window[middle].tag, "")
        before = [*map(self._alone, span.before[:-WINDOW]), *window[:middle]]
        after = [*window[middle + 1 :], *map(self._alone, span.after[WINDOW:])]
        return {
            f"unigram {anchor}",
            *(LEMMA_IN_SPAN + word.lemma for word in chain(before, after) if word.part),
            *(f"win_cont_lem_4w {word.lemma}" for word in window if word.part),
            *_nearest("prev", reversed(before)),
            *_nearest("post", after),
            *_ngrams(window, middle),
        }

    def _analyse(self, written: str, tag: str) -> Word:
        part = tag[0] if tag[0] in _WORDNET_PARTS and written[:1].isalpha() else ""
        # A capital inside a word marks a name, whatever the tagger makes of it.
        if tag.startswith("NNP") or written[1:] != written[1:].lower():
            return Word(written, written, tag, part)
        lemma = self._lemmatise(written.lower(), _WORDNET_PARTS[part]) if part else written.lower()
        return Word(written, lemma, tag, part)


@cache
def span_features() -> SpanFeatures:
    """One for the process, made when first needed: NLTK takes seconds to load."""
    return SpanFeatures()


def _nearest(side: str, words: Iterable[Word]) -> Iterable[str]:
    wanted = set(_WORDNET_PARTS)
    for word in words:
        if word.part in wanted:
            yield f"{side}_{word.part}_lem {word.lemma}"
            yield f"{side}_{word.part}_wf {word.written}"
            wanted.remove(word.part)
            if not wanted:
                return


def _ngrams(window: list[Word], middle: int) -> Iterable[str]:
    """An n-gram is "cont" if it has a content word besides the anchor, and "func" otherwise."""
    for name, (first, last) in _NGRAMS.items():
        if middle + first >= 0 and middle + last < len(window):
            written, lemmas, tags, parts = zip(*window[middle + first : middle + last + 1], strict=True)
            kind = "cont" if any(parts) else "func"
            yield " ".join([name.format(f"lem_{kind}"), *lemmas])
            yield " ".join([name.format(f"wf_{kind}"), *written])
            yield " ".join([name.format("pos"), *tags])
