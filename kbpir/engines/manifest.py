"""What an index says of itself."""

from typing import Literal

import msgspec
from msgspec import Struct

from kbpir.errors import UnusableIndexError
from kbpir.text.endings import Endings

FORMAT_VERSION = 1

LinkTo = Literal["kb", "all"]


class SourceFile(Struct, frozen=True):
    name: str
    kind: str
    size: int


class Changes(Struct, frozen=True):
    """How an overlay relates to its base."""

    base: str
    """The generation of the base."""
    numbers: list[int]
    """For each of the overlay's entities, the base entity that it replaces or a number past the base's."""
    withdrawn: list[int]
    """Base entities whose id was deleted or given again."""
    target_count: int
    """Of base and overlay together."""

    @property
    def deleted(self) -> list[int]:
        """Base entities that are no longer targets."""
        return sorted(set(self.withdrawn) - set(self.numbers))


class Manifest(Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    generation: str
    """Sixteen hexadecimal digits, different for every build."""
    built: str
    language: str
    article_url: str
    capital_titles: bool = True
    link_to: LinkTo
    free_text: bool = True
    pairs_by_name: bool = False
    """The KB names no articles, so each entry took the article that has its name as title."""
    sources: list[SourceFile]
    entity_count: int
    """Entities are numbered from 0 up to this."""
    target_count: int
    text_count: int
    """Articles and KB entries: the N of IDF."""
    average_length: float
    """Of those texts, in content words."""
    link_count: int
    present_link_count: int = 0
    """The links that lead to a page or an entry."""
    counts: dict[str, int]
    """For people: what `kbpir info` shows."""
    fact_names: list[str] = []
    """The KB's other columns."""
    skipped: dict[str, int] = {}
    faults: list[str] = []
    """The first records that could not be read, each with its cause."""
    unmatched: list[str] = []
    """The first KB titles that found no article."""
    endings: Endings = {}
    """Learnt from the links."""
    changes: Changes | None = None
    """Only in an overlay."""


class _Stamp(Struct):
    format_version: int


def check_format(content: bytes | str, location: str) -> None:
    version = msgspec.json.decode(content, type=_Stamp).format_version
    if version > FORMAT_VERSION:
        raise UnusableIndexError(
            f"{location}: the index has format {version}, newer than this kbpir reads "
            f"({FORMAT_VERSION}); upgrade kbpir"
        )


def decode_manifest(content: bytes | str, location: str) -> Manifest:
    try:
        check_format(content, location)
        return msgspec.json.decode(content, type=Manifest)
    except msgspec.DecodeError as error:
        raise damaged(location, f"manifest: {error}") from None


def damaged(location: str, cause: str) -> UnusableIndexError:
    return UnusableIndexError(f"{location}: the index is damaged ({cause}); rebuild it with `kbpir index`")
