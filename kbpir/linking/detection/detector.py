"""Chooses among the spans, and turns them into mentions."""

import re

import numpy as np

from kbpir.documents import Mention
from kbpir.linking.batch import Batch
from kbpir.linking.detection.least_chances import is_everyday_opener, is_full_name, least_chances
from kbpir.linking.detection.span_features import span_features
from kbpir.linking.detection.spans import Spans, propose_spans
from kbpir.linking.ranker.model import Model
from kbpir.linking.ranker.reading import Reading
from kbpir.ragged import Array, ranges

_LEAST_CHANCE, _LEAST_JOINT_CHANCE = 0.15, 0.45
_DOUBTFUL_CHANCE, _SURE_CHANCE = 0.25, 0.7
_KEEPS_ITS_STOP = re.compile(r"(?:\b\w\.\w|\b(?:Inc|Corp|Co|Bros|Jr|Sr))$")
_SIGNS = re.compile(r"\+\+|#(?!\w)")


def detect_mentions(batch: Batch, model: Model) -> list[list[Mention]]:
    if not len(batch.tokens):
        return [[] for _ in batch.texts]
    reading = batch.shared(Reading, model.lexicon)
    spans = propose_spans(reading)
    features = span_features(reading, spans)
    chances = 1 / (1 + np.exp(-np.clip(model.detector.scores(features), -30, 30)))
    # Only a rule finds these.
    chances[is_everyday_opener(features) | spans.is_stray[spans.first]] = 0
    chances[spans.is_possessive[spans.stop - 1]] = 0
    chances = np.maximum(chances, least_chances(reading, spans, features))
    last_resorts = np.append(np.flatnonzero(is_full_name(features)), _short_forms(batch, spans, chances))
    return _as_mentions(batch, spans, chances, last_resorts)


def _short_forms(batch: Batch, spans: Spans, chances: Array) -> Array:
    """The doubtful spans that are a sure one of their text less its first word, as "De Gaulle" is."""
    sure = np.flatnonzero((chances > _SURE_CHANCE) & (spans.stop - spans.first > 1))
    doubtful = np.flatnonzero((chances > _DOUBTFUL_CHANCE) & (chances <= _LEAST_JOINT_CHANCE))
    # Adding the text's number to a key, which is a hash, keeps texts apart.
    texts = batch.token_texts[spans.first].astype(np.uint64)
    ends = batch.tokens.span_keys(spans.first[sure] + 1, spans.stop[sure]) + texts[sure]
    return doubtful[np.isin(spans.keys[doubtful] + texts[doubtful], ends)]


def _as_mentions(batch: Batch, spans: Spans, chances: Array, last_resorts: Array) -> list[list[Mention]]:
    """The best span wins each stretch of text, and `last_resorts` take what is left.

    In "Chancellor Angela Merkel" several spans share the chance that there is a name, so theirs add up.
    """
    sizes = spans.stop - spans.first
    covered = np.bincount(ranges(spans.first, sizes), np.repeat(chances, sizes), len(batch.tokens))
    likely = np.flatnonzero(chances > _LEAST_CHANCE)
    likely = likely[
        np.minimum(covered[spans.first[likely]], covered[spans.stop[likely] - 1]) > _LEAST_JOINT_CHANCE
    ]
    likely = np.append(likely[np.lexsort((-sizes[likely], -chances[likely]))], last_resorts)
    taken, chosen = bytearray(len(batch.tokens)), []
    for span, first, stop in zip(
        likely.tolist(), spans.first[likely].tolist(), spans.stop[likely].tolist(), strict=True
    ):
        if taken.find(1, first, stop) < 0:
            taken[first:stop] = b"\x01" * (stop - first)
            chosen.append(span)
    chosen.sort()
    texts = batch.token_texts[spans.first[chosen]]
    starts = batch.tokens.starts[spans.first[chosen]] - batch.offsets[texts]
    ends = batch.tokens.ends[spans.stop[chosen] - 1] - batch.offsets[texts]
    found: list[list[Mention]] = [[] for _ in batch.texts]
    for number, start, end in zip(texts.tolist(), starts.tolist(), ends.tolist(), strict=True):
        text = batch.texts[number]
        if text[end : end + 1] in ".)+#":
            end = _end_with_punctuation(text, start, end)
        found[number].append(Mention(text[start:end], start, end))
    return found


def _end_with_punctuation(text: str, start: int, end: int) -> int:
    """As in "U.S.", "Acme (UK)" and "C++"."""
    name, following = text[start:end], text[end : end + 1]
    if following == ".":
        return end + bool(_KEEPS_ITS_STOP.search(name))
    if following == ")":
        return end + (name.count("(") > name.count(")"))
    signs = _SIGNS.match(text, end)
    return signs.end() if signs else end
