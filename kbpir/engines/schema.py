"""The records of an index.

An *entity* is anything a name can mean: a KB entry, an article, a disambiguation page, or a page that is
linked to but absent. Entities are numbered by in-links, most first, then by popularity and id; so "the
first K by number" is the order of every bounded list.
"""

from enum import IntEnum, IntFlag
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from kbpir.ragged import Array

MAX_SENSES = 1000
"""Per name key, the most linked first."""
MAX_GUESSED_SENSES = 24
"""Per name key, of those that rest on guessed evidence alone."""
MAX_TERMS = 4000
"""Per entity, the first in its text."""
MAX_IN_LINKS = 2000
MAX_CONTEXTS = 32
CONTEXT_TERMS = 8
"""Content words kept around a link, half on each side."""
MAX_COUNTED_TOKENS = 6
"""Longer names are not counted in the texts."""
IN_LINK_SHUFFLE = 2654435761
"""In-links are ordered by their source times this, modulo 2**32."""


class Kind(IntEnum):
    TARGET = 0
    """Can be linked to. When any other kind wins, the answer is NIL."""
    OUTSIDE = 1
    """An article that is not in the KB."""
    DISAMBIGUATION = 2
    ABSENT = 3
    """Linked or redirected to, but not in the dump."""


class Category(IntEnum):
    UNKNOWN = 0
    PERSON = 1
    ORGANISATION = 2
    PLACE = 3
    WORK = 4
    EVENT = 5
    TEAM = 6
    CONCEPT = 7
    """A kind of thing, such as a disease. Its name needs no capital."""


class Evidence(IntFlag):
    """Why a name may mean an entity, besides being an anchor."""

    TITLE = 1
    """Its title, or its name in the KB."""
    REDIRECT = 2
    UNQUALIFIED = 4
    """A title or redirect less its "(qualifier)"."""
    DISAMBIGUATION = 8
    BOLD = 16
    INFOBOX = 32
    ALIAS = 64
    SURNAME = 128
    GIVEN_NAME = 256
    ACRONYM = 512
    SHORTENED = 1024
    """Less what follows a comma, a legal suffix, a middle name and the like."""
    REWRITTEN = 2048
    """The whole name in another order or script: "Smith, John", a transliteration."""
    INITIALS = 4096
    """As in "J. Smith"."""
    PART = 8192
    """A team's town or nickname, or the first word of a company's name."""
    FROM_KB = 32768
    """The KB says so rather than Wikipedia. Such senses are rows of their own, which an update withdraws."""


GUESSED = (
    Evidence.SURNAME
    | Evidence.GIVEN_NAME
    | Evidence.ACRONYM
    | Evidence.SHORTENED
    | Evidence.REWRITTEN
    | Evidence.INITIALS
    | Evidence.PART
)
"""Evidence that kbpir derives itself. The papers' name repository has none of it."""
NEARLY_WHOLE = Evidence.SHORTENED | Evidence.REWRITTEN
"""The guesses that keep most of a name. They come before the others."""

SENSE = np.dtype(
    [("entity", "<u4"), ("form", "<u4"), ("links", "<u4"), ("external_links", "<u4"), ("evidence", "<u2")]
)
"""One spelling (`form_code`) of a name for one entity, with the paper's w and W numerators."""

NAME = np.dtype(
    [("senses", "<u2"), ("links", "<u4"), ("linkable", "<u4"), ("lower", "<u4"), ("capitalised", "<u4")]
)
"""A name key. `senses` is 0 for an unknown one, and `links` counts it as an anchor. The rest count texts:
those with links that contain it (the denominator of link probability); those where it starts in lower case;
those where it starts with a capital, digit or caseless letter other than at the start of a sentence."""

WORD = np.dtype([("texts", "<u4"), ("lower", "<u4"), ("capitalised", "<u4")])
"""A term: how many texts hold it, hold it in lower case, and hold it capitalised inside a sentence."""

ENTITY = np.dtype(
    [
        ("kind", "u1"),
        ("category", "u1"),
        ("in_links", "<u4"),
        ("mentions", "<u4"),
        ("length", "<u4"),
        ("popularity", "<f4"),
    ]
)
"""`mentions` counts the texts that contain its title less any qualifier, a prior that needs no links.
`length` is in content words. `popularity` is the KB's own figure."""

IN_LINK = np.dtype([("source", "<u4"), ("form", "<u4"), ("start", "<i4"), ("length", "<u2")])
"""A link to an entity, in the `text` of the entity `source`; `start` is -1 outside the prose. An entity's
links are ordered by a hash of `source`, so a prefix is both a fair sample and a min-hash sketch."""


class Label(NamedTuple):
    id: str
    title: str
    type: str
    article: str
    """The title of its article, if it has one."""
    wikidata: str


class Variant(NamedTuple):
    """A stated name of an entity that has a page or an entry: what a `TitleQuery` searches."""

    entity: int
    spelling: str
    is_title: bool
    """A title, redirect, KB name or alias. The others are searched by sound only."""
    from_kb: bool
    is_target: bool


class Record(Struct, frozen=True, omit_defaults=True, array_like=True):
    """The bulky part of an entity. The first three come from the KB, the last two from its article."""

    description: str = ""
    aliases: tuple[str, ...] = ()
    facts: dict[str, str] = {}
    text: str = ""
    infobox: dict[str, str] = {}


def is_stated(senses: Array) -> Array:
    """Which SENSE rows rest on more than a guess."""
    stated = senses["evidence"] & (0xFFFF ^ (GUESSED | Evidence.FROM_KB).value)
    return (stated | senses["links"] | senses["external_links"]) > 0


def indexed_text(title: str, record: Record) -> str:
    """What an entity's term vector is made of."""
    return "\n".join(
        (title, record.description, *record.facts.values(), record.text, *record.infobox.values())
    )
