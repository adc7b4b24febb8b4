"""What the readers hand to indexing."""

from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

SourceKind = Literal["dump", "tac-kb", "table", "page-props", "anchors"]


class Source(Struct, frozen=True):
    path: Path
    kind: SourceKind


class Columns(Struct, frozen=True, kw_only=True):
    """Which of a user's columns hold what. Left empty, each is the column of its own name."""

    id: str | None = None
    name: tuple[str, ...] = ()
    """Several are joined by a space."""
    aliases: tuple[str, ...] = ()
    description: tuple[str, ...] = ()
    type: str | None = None
    wikipedia: str | None = None
    popularity: str | None = None
    sheet: str | None = None
    encoding: str | None = None


class Entry(Struct, frozen=True, kw_only=True):
    """An entry of a knowledge base."""

    id: str
    name: str
    aliases: tuple[str, ...] = ()
    description: str = ""
    type: str = ""
    wikipedia: str = ""
    """The title of its article, with spaces."""
    popularity: float = 0.0
    facts: dict[str, str] = {}
    place: str = ""
    """Where it was read, for messages: "kb.csv, row 7"."""


class Site(Struct, frozen=True):
    """What a dump says of its wiki."""

    language: str
    article_url: str
    """What an article's URL starts with, such as "https://en.wikipedia.org/wiki/"; empty if unknown."""
    namespaces: dict[str, int]
    """Lower-cased names and aliases."""
    capital_titles: bool


class WikiLink(NamedTuple):
    """A link to an article. `page.text[start:end] == anchor`; both are -1 for a link outside the prose."""

    target: str
    anchor: str
    start: int
    end: int


class Page(Struct, kw_only=True):
    """A page of the article namespace. Its title, redirect and link targets are canonical."""

    id: int
    title: str
    redirect: str | None = None
    is_disambiguation: bool = False
    text: str = ""
    """Clean prose, a paragraph per line."""
    links: list[WikiLink] = []
    bold_names: list[str] = []
    infobox: str = ""
    """The name of its infobox template."""
    infobox_names: list[str] = []
    facts: dict[str, str] = {}


class Skipped(Struct, frozen=True):
    """A record that was not indexed."""

    name: str
    reason: str
    """The same words for all of a kind, since they are counted by it."""
    is_fault: bool = True
    """False for what is left out on purpose, such as another namespace's pages."""
