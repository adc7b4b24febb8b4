"""Rules for kinds of span of which the network's training has few."""

import re

import numpy as np

from kbpir.linking.batch import Batch
from kbpir.linking.detection.spans import Spans
from kbpir.linking.ranker.network import Features
from kbpir.linking.ranker.reading import NAMELIKE
from kbpir.ragged import Array

_AFTER_A_SUBJECT = re.compile(
    r"['’]s (?:board|boss|chairman|chief|profits?|revenues?|sales|shares?|staff)\b"
    r"|, (?:the|an?|which|whose) [^,.\n]{3,60}(?<!ed)(?<!said)(?<!says), (?!and |but |or |then )"
    r"| (?:has )?(?:acquired|agreed|announced|bought|confirmed|denied|employs|hired|reported|said|says)\b"
)


def least_chances(batch: Batch, spans: Spans, features: Features) -> Array:
    rules = (_named_by_kb(features), _terms_of_kb(features), _whole_runs(features))
    return np.max([*rules, _acting_as_subject(batch, spans, features)], axis=0)


def is_everyday_opener(features: Features) -> Array:
    """A KB's name that is a common word, with no capital but a sentence's first. Only a rule finds it."""
    is_unmarked = (features["first/starts sentence"] > 0) & (features["first/capitalised elsewhere"] == 0)
    is_common = features["span/one word"] & (features["first/capital share"] < 0.5)
    return is_unmarked & is_common & features["known/whole name in the KB"]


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


def _terms_of_kb(features: Features) -> Array:
    """A concept's name counts in any case, and so does one that the KB has in lower case. Not so "time"."""
    rarity = np.maximum(features["first/rarity"], features["last/rarity"])
    is_term = features["known/term of the KB"] & (rarity > 0.4)
    return 0.5 * (is_term | features["known/in lower case in the KB"] & (rarity > 0.5))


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
