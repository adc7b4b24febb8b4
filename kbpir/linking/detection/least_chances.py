"""Rules for kinds of span of which the network's training has few."""

import re

import numpy as np

from kbpir.linking.detection.spans import Spans
from kbpir.linking.ranker.network import Features
from kbpir.linking.ranker.reading import NAMELIKE, Reading
from kbpir.ragged import Array

_FIRST_NAME = 0.95
_AFTER_A_SUBJECT = re.compile(
    r"['’]s (?:board|boss|chairman|chief|profits?|revenues?|sales|shares?|staff)\b"
    r"|, (?:the|an?|which|whose) [^,.\n]{3,60}(?<!ed)(?<!said)(?<!says), (?!and |but |or |then )"
    r"| (?:has )?(?:acquired|agreed|announced|bought|confirmed|denied|employs|hired|reported|said|says)\b"
)


def least_chances(reading: Reading, spans: Spans, features: Features) -> Array:
    runs_on = _runs_on(features)
    stands_alone = ~runs_on & (features["rivals/across the end"] == 0)
    is_title = _spells_a_title(features) & stands_alone
    rules = [
        _named_by_kb(features, runs_on),
        _terms_of_kb(features),
        _acting_as_subject(reading, spans, features),
        _whole_runs(features),
        is_title * _titles(spans, features),
        stands_alone * _late_capitals(spans, features),
    ]
    possessives = _possessive_names(reading, spans, features, is_title)
    return np.where(spans.is_possessive[spans.stop - 1], possessives, np.max(rules, axis=0))


def is_everyday_opener(features: Features) -> Array:
    """A KB's name that is a common word, with no capital but a sentence's first."""
    is_unmarked = (features["first/starts sentence"] > 0) & (features["first/capitalised elsewhere"] == 0)
    is_common = features["span/one word"] & (features["first/capital share"] < 0.5)
    return is_unmarked & is_common & features["known/whole name in the KB"]


def is_full_name(features: Features) -> Array:
    """Two words that are seldom anything but names, as in "Sergeant Priya Raman" and "Helen March".

    The network may spread its chance so thinly over the spans around them that it finds none.
    """
    is_pair = features["span/run"] & features["span/two words"] & (features["span/capitals"] == 1)
    for side in ("first", "last"):
        is_pair &= (features[f"{side}/capital share"] > NAMELIKE) | (features[f"{side}/date"] > 0)
    for sign in (
        "after/capital", "after/digit", "after/name", "before/digit", "before/name", "first/honorific",
        "last/stop word",
    ):  # fmt: skip
        is_pair &= features[sign] == 0
    is_pair &= (features["before/capital share"] < _FIRST_NAME) | (features["before/honorific"] > 0)
    return is_pair & (features["first/date"] * features["last/date"] == 0) & (features["span/headline"] < 0.5)


def _whole_runs(features: Features) -> Array:
    """Capitalised words in a row inside a sentence are a name, unless a part of them is likelier one."""
    is_whole = (features["span/run"] & ~features["span/one word"]) & (features["span/capitals"] == 1)
    for sign in (
        "before/capital", "after/capital", "before/name", "after/name", "first/starts sentence",
        "first/honorific", "first/date", "last/date", "rivals/across the end",
    ):  # fmt: skip
        is_whole &= features[sign] == 0
    return 0.8 * (is_whole & (features["span/headline"] < 0.5))


def _spells_a_title(features: Features) -> Array:
    """A page's title or a KB's name, with a capital."""
    has_own_page = features["known/led by its title"] & features["known/has a page"]
    is_title = features["known/spelled so"] & has_own_page | features["known/spelled so in the KB"]
    return is_title & (features["first/capital"] > 0)


def _runs_on(features: Features) -> Array:
    """Does the word before or after it seem to be part of the same name?"""
    runs_on = np.zeros(len(features["span/words"]), bool)
    for side in ("before", "after"):
        says_nothing = (features["span/headline"] > 0.5) | (features[f"{side}/starts sentence"] > 0)
        is_name = ~says_nothing | (features[f"{side}/capital share"] > NAMELIKE)
        is_apart = features[f"{side}/honorific"] + features[f"{side}/stop word"] > 0
        runs_on |= (features[f"{side}/capital"] > 0) & is_name & ~is_apart
    return runs_on


def _titles(spans: Spans, features: Features) -> Array:
    """Long ones, whose parts are names too ("The Lord of the Rings"), and the likes of "AT&T"."""
    is_long = (spans.stop - spans.first > 3) & (features["last/capital"] > 0)
    # A town and its region are two names.
    is_long &= ~(features["known/place"] & features["span/parted"])
    is_shouted = features["first/all capitals"] * features["last/all capitals"] > 0
    is_abbreviation = is_shouted & (features["span/punctuated"] * features["first/stop word"] > 0)
    return np.maximum(0.98 * is_long, 0.5 * is_abbreviation)


def _possessive_names(reading: Reading, spans: Spans, features: Features, is_title: Array) -> Array:
    """ "McDonald's" is a name of its own, unless the passage also has a plain "McDonald".

    A wiki has many such titles, so there it must not seem to own the next word, as in "McDonald's goal".
    """
    words, is_plain = reading.passage_terms, reading.is_capital & ~np.roll(spans.is_possessive, -1)
    is_name = spans.is_possessive[spans.stop - 1] & is_title
    is_name &= (words.total(is_plain)[words.slots[spans.first]] == 0) | ~features["span/two words"]
    may_own = features["after/joined"] & (features["after/stop word"] == 0)
    doubtful = np.flatnonzero(is_name & may_own & ~features["known/spelled so in the KB"])
    is_name[doubtful] = _are_subjects(reading, spans, doubtful)
    return is_name & (features["before/honorific"] == 0)


def _are_subjects(reading: Reading, spans: Spans, rows: Array) -> Array:
    ends = reading.tokens.ends[spans.stop[rows] - 1].tolist()
    return np.array([bool(_AFTER_A_SUBJECT.match(reading.tokens.text, end)) for end in ends], bool)


def _late_capitals(spans: Spans, features: Features) -> Array:
    """A name such as "eBay" counts as a lower-case word in the index, whose links know better."""
    is_name = features["span/one word"] | (features["last/capital"] > 0) & features["known/title"]
    is_name &= spans.has_late_capital[spans.first] & (features["known/link probability"] > 0.5)
    return 0.98 * is_name


def _acting_as_subject(reading: Reading, spans: Spans, features: Features) -> Array:
    """A capital says nothing at the start of a sentence, but in "Harvest said" the next words do."""
    opens = features["first/starts sentence"] * features["first/capital"] > 0
    doubtful = np.flatnonzero(opens & features["span/one word"] & features["known/whole name in the KB"])
    least = np.zeros(len(opens))
    least[doubtful] = 0.5 * _are_subjects(reading, spans, doubtful)
    return least


def _terms_of_kb(features: Features) -> Array:
    """A concept's name counts in any case, and so does one that the KB has in lower case. Not so "time"."""
    rarity = np.maximum(features["first/rarity"], features["last/rarity"])
    is_term = features["known/term of the KB"] & (rarity > 0.4)
    return 0.5 * (is_term | features["known/in lower case in the KB"] & (rarity > 0.5))


def _named_by_kb(features: Features, runs_on: Array) -> Array:
    """The least chance of a span that spells a KB's name, which its owner expects to be found.

    A capitalised name of several words is sure unless it runs on into a longer one, and one word is likely
    where its capital has no other reason. The KB's very spelling counts in lower case too, unless it is one
    everyday word.
    """
    is_phrase, is_capitalised = (
        ~features["span/one word"],
        features["first/capital"] * features["last/capital"] > 0,
    )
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
