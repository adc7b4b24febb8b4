"""Chooses among the spans, and turns them into mentions."""

import re

import numpy as np

from kbpir.documents import Mention
from kbpir.linking.batch import Batch
from kbpir.linking.detection.span_features import span_features
from kbpir.linking.detection.spans import Spans, propose_spans
from kbpir.linking.ranker.model import Model
from kbpir.linking.ranker.network import Features
from kbpir.linking.ranker.reading import NAMELIKE, Reading
from kbpir.ragged import Array, ranges

_LEAST_CHANCE, _LEAST_JOINT_CHANCE = 0.15, 0.45
_KEEPS_ITS_STOP = re.compile(r"(?:\b\w\.\w|\b(?:Inc|Corp|Co|Bros|Jr|Sr))$")
_AFTER_A_SUBJECT = re.compile(
    r"['’]s (?:board|boss|chairman|chief|profits?|revenues?|sales|shares?|staff)\b"
    r"|, (?:the|an?|which|whose) [^,.\n]{3,60}(?<!ed)(?<!said)(?<!says), (?!and |but |or |then )"
    r"| (?:has )?(?:acquired|agreed|announced|bought|confirmed|denied|employs|hired|reported|said|says)\b"
)
_SIGNS = re.compile(r"\+\+|#(?!\w)")


def detect_mentions(batch: Batch, model: Model) -> list[list[Mention]]:
    if not len(batch.tokens):
        return [[] for _ in batch.texts]
    reading = batch.shared(Reading, model.lexicon)
    spans = propose_spans(reading)
    features = span_features(reading, spans)
    chances = 1 / (1 + np.exp(-np.clip(model.detector.scores(features), -30, 30)))
    floors = (_named_by_kb(features), _acting_as_subject(batch, spans, features), _whole_runs(features))
    return _as_mentions(batch, spans, np.max([chances, *floors], axis=0))


def _whole_runs(features: Features) -> Array:
    """Capitalised words in a row inside a sentence are a name, unless a part of them is likelier one."""
    is_whole = (features["span/run"] & ~features["span/one word"]) & (features["span/capitals"] == 1)
    for sign in (
        "before/capital", "after/capital", "before/name", "after/name", "first/starts sentence",
        "first/honorific", "first/date", "last/date",
    ):  # fmt: skip
        is_whole &= features[sign] == 0
    return 0.8 * (is_whole & (features["span/headline"] < 0.5))


def _acting_as_subject(batch: Batch, spans: Spans, features: Features) -> Array:
    """A capital says nothing at the start of a sentence, but in "Harvest said" the next words do."""
    opens = features["first/starts sentence"] * features["first/capital"] > 0
    doubtful = np.flatnonzero(opens & features["span/one word"] & features["known/whole name in the KB"])
    ends, least = batch.tokens.ends[spans.first[doubtful]].tolist(), np.zeros(len(opens))
    least[doubtful] = [0.5 * bool(_AFTER_A_SUBJECT.match(batch.tokens.text, end)) for end in ends]
    return least


def _named_by_kb(features: Features) -> Array:
    """The least chance of a span that spells a KB's name, which its owner expects to be found.

    A capitalised name of several words is sure unless it runs on into a longer one, and one word is likely
    where its capital has no other reason. The KB's very spelling counts in lower case too, unless it is one
    everyday word.
    """
    is_phrase, is_capitalised = (
        ~features["span/one word"],
        features["first/capital"] * features["last/capital"] > 0,
    )
    runs_on = np.zeros(len(is_phrase), bool)
    for side in ("before", "after"):
        says_nothing = (features["span/headline"] > 0.5) | (features[f"{side}/starts sentence"] > 0)
        is_name = ~says_nothing | (features[f"{side}/capital share"] > NAMELIKE)
        is_apart = features[f"{side}/honorific"] + features[f"{side}/stop word"] > 0
        runs_on |= (features[f"{side}/capital"] > 0) & is_name & ~is_apart
    is_alone = features["known/whole name in the KB"] & (features["first/capital"] > 0) & ~runs_on
    is_sure = is_alone & is_phrase & (is_capitalised | features["known/spelled so in the KB"])
    is_capital_meant = (features["first/starts sentence"] == 0) & (features["span/headline"] <= 0.5)
    is_capital_meant |= features["first/capitalised elsewhere"] > features["first/lower case elsewhere"]
    is_likely = (
        is_alone
        & ~is_phrase
        & is_capital_meant
        & (features["first/date"] + features["first/stop word"] + features["first/honorific"] == 0)
    )
    is_distinctive = is_phrase | (features["first/rarity"] > 0.5)
    is_likely |= features["known/spelled so in the KB"] & is_distinctive & ~is_capitalised
    return np.maximum(0.99 * is_sure, 0.5 * is_likely)


def _as_mentions(batch: Batch, spans: Spans, chances: Array) -> list[list[Mention]]:
    """The best span wins each stretch of text.

    In "Chancellor Angela Merkel" several spans share the chance that there is a name, so theirs add up.
    """
    sizes = spans.stop - spans.first
    covered = np.bincount(ranges(spans.first, sizes), np.repeat(chances, sizes), len(batch.tokens))
    likely = np.flatnonzero(chances > _LEAST_CHANCE)
    likely = likely[
        np.minimum(covered[spans.first[likely]], covered[spans.stop[likely] - 1]) > _LEAST_JOINT_CHANCE
    ]
    likely = likely[np.lexsort((-sizes[likely], -chances[likely]))]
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
