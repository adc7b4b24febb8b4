"""Training texts such as "the Ohio and Wabash rivers", made from families of titles with one class noun.

Writers do this all the time, but the mosaic's pages have too few cases of each noun to learn from.
"""

import re
from collections import defaultdict
from random import Random
from typing import NamedTuple

import numpy as np

from kbpir.engines.protocol import Engine
from kbpir.engines.schema import Category, Kind
from kbpir.text.tokens import word_terms
from kbpir.training.labelled import Labelled
from kbpir.training.variations import as_enumeration

_NAME = r"(?P<name>[^\W\da-z][\w.'-]+(?: [^\W\da-z][\w.'-]+)?)"
_TITLES = (
    re.compile(rf"{_NAME} (?P<noun>[A-Za-z][a-z]{{3,}})(?:, .+| \(.+\))?"),
    re.compile(rf"(?:\w+ )?(?P<noun>[A-Za-z][a-z]{{3,}}) of {_NAME}"),
)
_PHRASES = (
    ("the {} of ", ""), ("the {} of ", ""), ("", " {}"), ("the ", " {}"), ("these {}: ", ""),
    ("several {}, including ", ""), ("{} such as ", ""),
)  # fmt: skip
_OPENINGS = (
    "It includes ",
    "It covers ",
    "They are found in ",
    "It was shared by ",
    "He visited ",
    "It borders ",
)
# "The cities of Leeds and York" are not "City of Leeds" and "York City".
_PLAINLY_NAMED = frozenset("city town village state country island company group".split())
_NAMED_BY_CLASS = (Category.PLACE, Category.ORGANISATION)
_SMALLEST_FAMILY, _LEAST_LOWER_CASE_SHARE, _LEAD_CHARACTERS = 8, 0.15, 500


class _Family(NamedTuple):
    plural: str
    members: list[tuple[str, int]]
    """Each short name with its entity."""


class ClassLists:
    def __init__(self, wiki: Engine) -> None:
        self._wiki, numbers = wiki, np.arange(wiki.manifest.entity_count)
        numbers = numbers[wiki.entities(numbers)["category"] != Category.PERSON]
        families: dict[tuple[str, str, str], list[tuple[str, int]]] = defaultdict(list)
        for number, label in zip(numbers.tolist(), wiki.labels(numbers), strict=True):
            if found := next(filter(None, (it.fullmatch(label.title) for it in _TITLES)), None):
                before, name, after = label.title.partition(found["name"])
                families[found["noun"].lower(), before, after].append((name, number))
        large = {
            key: members
            for key, members in families.items()
            if len(members) >= _SMALLEST_FAMILY and key[0] not in _PLAINLY_NAMED and self._is_class(members)
        }
        words = wiki.words(word_terms([noun for noun, _, _ in large]))
        plurals = wiki.words(word_terms([_plural(noun) for noun, _, _ in large]))
        # "Smith" ends many titles too.
        is_noun = (words["lower"] > _LEAST_LOWER_CASE_SHARE * words["texts"]) & (plurals["lower"] > 20)
        self._families = [
            _Family(_plural(noun), members)
            for ((noun, _, _), members), kept in zip(large.items(), is_noun.tolist(), strict=True)
            if kept
        ]
        self._weights = [len(family.members) ** 0.7 for family in self._families]

    def _is_class(self, members: list[tuple[str, int]]) -> bool:
        facts = self._wiki.entities(np.array([number for _, number in members]))
        is_named = np.isin(facts["category"], _NAMED_BY_CLASS)
        return bool(is_named.sum() > max(0.6 * np.sum(is_named | (facts["kind"] == Kind.TARGET)), 1))

    def texts(self, count: int, random: Random) -> list[Labelled]:
        return [
            self._text(family, random) for family in random.choices(self._families, self._weights, k=count)
        ]

    def _text(self, family: _Family, random: Random) -> Labelled:
        """After the lead of one more of the family, which stands in for a text on the subject."""
        *listed, (_, subject) = random.sample(family.members, random.randint(3, _SMALLEST_FAMILY))
        lead = self._wiki.records(np.array([subject]))[0].text[:_LEAD_CHARACTERS].rpartition(". ")[0]
        before, after = (part.format(family.plural) for part in random.choice(_PHRASES))
        names = as_enumeration(listed, random)
        names = names._replace(text=f"{names.text[:-1]}{after}.")
        return Labelled(f"{lead}. {random.choice(_OPENINGS)}{before}".lstrip(". "), [], []).followed_by(names)


def _plural(noun: str) -> str:
    if noun.endswith("y") and noun[-2] not in "aeou":
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "ch", "sh")) else "s")
