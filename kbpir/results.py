"""What the linker returns."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct


class Candidate(Struct, frozen=True):
    """One reading of a name. `entity` is None for a page outside the KB, and `title` too for plain NIL."""

    entity: str | None
    title: str | None
    score: float
    routes: tuple[str, ...] = ()
    """How it was found, such as "anchor" or "acronym"."""
    evidence: dict[str, float] | None = None
    """The figures behind the score, with `explain`."""
    context_words: tuple[str, ...] = ()
    """The document's words that counted for it, strongest first, with `explain`."""


class Link(Struct, frozen=True):
    """The answer for one mention. `entity` is None for NIL, and `score` is the confidence in either."""

    start: int | None
    end: int | None
    name: str
    entity: str | None
    title: str | None
    score: float
    cluster: str | None = None
    url: str | None = None
    wikidata: str | None = None
    query: str | None = None
    candidates: tuple[Candidate, ...] | None = None
    """Best first, the winner included, with `top` or `explain`."""
    fields: dict[str, str] | None = None
    """The KB's columns that the `fields` option asks for."""
    extra: dict[str, Any] | None = None


class LinkedDocument(Struct, frozen=True):
    id: str | int
    text: str
    mentions: tuple[Link, ...]
    extra: dict[str, Any] | None = None

    def __iter__(self) -> Iterator[Link]:
        return iter(self.mentions)


class KbEntry(Struct, frozen=True):
    """An entry that can be linked to."""

    id: str
    title: str
    type: str
    description: str
    aliases: tuple[str, ...]
    facts: dict[str, str]
    url: str | None
    wikidata: str | None
