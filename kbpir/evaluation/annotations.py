"""Gold labels and a run's answers, in one shape."""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from msgspec import Struct

from kbpir.errors import InputError
from kbpir.formats.document_fields import as_document
from kbpir.results import Link, LinkedDocument


class Annotation(Struct, frozen=True, kw_only=True):
    """A mention with its label. `entity` is None for NIL, and only a NIL has a `cluster`."""

    document: str
    start: int | None = None
    end: int | None = None
    name: str = ""
    query: str | None = None
    entity: str | None
    title: str | None = None
    cluster: str | None = None
    type: str | None = None
    score: float | None = None
    candidates: tuple[str | None, ...] | None = None
    """Their ids, best first; None for a page outside the KB."""
    candidate_titles: tuple[str | None, ...] = ()

    @property
    def group(self) -> tuple[str | None, str | None]:
        """What it refers to. NILs that name no cluster are all one, as in TAC's scorers."""
        return self.entity, self.cluster


class Annotations(Struct, frozen=True):
    mentions: list[Annotation]
    texts: dict[str, str]
    """Every document by id; the text is empty where it is not known."""


class _Candidate(Struct):
    entity: str | int | None
    title: str | None = None


class _Mention(Struct):
    entity: str | int | None
    start: int | None = None
    end: int | None = None
    name: str | None = None
    query: str | int | None = None
    title: str | None = None
    cluster: str | int | None = None
    type: Any = None
    score: float | None = None
    candidates: list[_Candidate] | None = None


class _Document(Struct):
    mentions: list[_Mention]
    id: str | int | None = None
    text: str | None = None


def annotate(documents: Iterable[LinkedDocument | Mapping[str, Any]]) -> Annotations:
    """From the linker's results, or from objects as JSON Lines holds them."""
    return annotate_placed((f"document {number}", one) for number, one in enumerate(documents, 1))


def annotate_placed(documents: Iterable[tuple[str, LinkedDocument | Mapping[str, Any]]]) -> Annotations:
    """Each document comes with its place, for messages."""
    found = Annotations([], {})
    queries: set[str | None] = set()
    for number, (place, document) in enumerate(documents, 1):
        if isinstance(document, LinkedDocument):
            identifier, text = str(document.id), document.text
            mentions = [_annotation(identifier, link) for link in document.mentions]
        else:
            identifier, text, mentions = _parse(document, number, place)
        # Each TAC query is a line of its own, so one document can have many.
        if identifier in found.texts and not (mentions and all(one.query for one in mentions)):
            raise InputError(f"{place}: the document {identifier!r} comes a second time")
        for query in filter(None, (one.query for one in mentions)):
            if query in queries:
                raise InputError(f"{place}: the query {query!r} comes a second time")
            queries.add(query)
        found.texts[identifier] = text
        found.mentions.extend(mentions)
    return found


def _parse(values: Mapping[str, Any], number: int, place: str) -> tuple[str, str, list[Annotation]]:
    try:
        document = msgspec.convert(values, _Document, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{place}: not a labelled document: {error}") from None
    if document.text is not None:
        # Names and spans are placed, and checked, exactly as `link` does it.
        for mention, placed in zip(
            document.mentions, as_document(values, number, place).mentions or (), strict=True
        ):
            mention.start, mention.end, mention.name = placed.start, placed.end, placed.name
    for position, mention in enumerate(document.mentions, 1):
        if (mention.start is None) != (mention.end is None) or not (
            mention.end or mention.name or mention.query
        ):
            raise InputError(f"{place}: mention {position}: it needs a 'name', or a 'start' and an 'end'")
    identifier = _text(document.id) or str(number)
    return identifier, document.text or "", [_annotation(identifier, one) for one in document.mentions]


def _annotation(document: str, mention: Link | _Mention) -> Annotation:
    entity = _text(mention.entity)
    # A candidate without even a title stands for NIL itself, and takes no rank.
    listed = [one for one in mention.candidates or () if one.entity is not None or one.title]
    return Annotation(
        document=document,
        start=mention.start,
        end=mention.end,
        name=mention.name or "",
        query=_text(mention.query),
        entity=entity,
        title=mention.title,
        cluster=_text(mention.cluster) if entity is None else None,
        type=_text(mention.type) if isinstance(mention, _Mention) else None,
        score=mention.score,
        candidates=None if mention.candidates is None else tuple(_text(one.entity) for one in listed),
        candidate_titles=tuple(one.title for one in listed),
    )


def _text(value: object) -> str | None:
    return None if value in (None, "") else str(value)
