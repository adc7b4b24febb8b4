"""What is given to the linker."""

from typing import Any

from msgspec import Struct


class Mention(Struct, frozen=True):
    """A name to link. Where it has offsets, `text[start:end] == name`."""

    name: str
    start: int | None = None
    end: int | None = None
    query: str | None = None
    """The id of the TAC query that asks for it."""
    extra: dict[str, Any] | None = None
    """The input's other fields, passed through. Never gold labels."""


class Document(Struct, frozen=True):
    id: str | int
    text: str
    mentions: tuple[Mention, ...] | None = None
    """None asks kbpir to find them."""
    extra: dict[str, Any] | None = None
    """The input's other fields, passed through."""
