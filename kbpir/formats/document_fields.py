"""From what a caller or a file gives to a checked `Document`."""

import operator
from collections.abc import Mapping, Sequence
from typing import Any

from kbpir.documents import Document, Mention
from kbpir.errors import InputError
from kbpir.formats.occurrences import first_occurrence
from kbpir.results import Link

_DOCUMENT_FIELDS = frozenset({"id", "text", "mentions"})
# A field that results have is ours to fill: in the input it is a gold label, or an earlier run's answer.
_MENTION_FIELDS = frozenset(Link.__struct_fields__) - {"extra"}


def as_document(value: str | Mapping[str, Any] | Document, number: int, place: str | None = None) -> Document:
    """`number` is the id of a document that has none. Errors start with `place`."""
    try:
        if isinstance(value, str):
            return Document(number, value)
        if isinstance(value, Document):
            return _checked(value.id, value.text, value.mentions, value.extra)
        if not isinstance(value, Mapping):
            raise InputError(f"expected a text or a mapping with 'text', not {type(value).__name__}")
        if "text" not in value:
            raise InputError(f"no field 'text'; found {', '.join(map(repr, value)) or 'none'}")
        identifier = number if value.get("id") in (None, "") else value["id"]
        return _checked(identifier, value["text"], value.get("mentions"), _others(value, _DOCUMENT_FIELDS))
    except InputError as error:
        raise InputError(f"{place or f'document {number}'}: {error}") from None


def _others(fields: Mapping[str, Any], known: frozenset[str]) -> dict[str, Any] | None:
    return None if known.issuperset(fields) else {key: fields[key] for key in fields if key not in known}


def _checked(identifier: Any, text: Any, mentions: Any, extra: dict[str, Any] | None) -> Document:
    if not isinstance(identifier, str):
        identifier = _whole_number(identifier, "'id' must be text or a whole number")
    if not isinstance(text, str):
        raise InputError(f"'text' must be text, not {_shown(text)}")
    if mentions is None:
        return Document(identifier, text, None, extra)
    if isinstance(mentions, str) or not isinstance(mentions, Sequence):
        raise InputError(f"'mentions' must be a list, not {_shown(mentions)}")
    checked: list[Mention] = []
    try:
        for mention in mentions:
            checked.append(_as_mention(mention, text))
    except InputError as error:
        raise InputError(f"mention {len(checked) + 1}: {error}") from None
    return Document(identifier, text, tuple(checked), extra)


def _as_mention(value: Any, text: str) -> Mention:
    if isinstance(value, Mention):
        return _placed(text, value.name, value.start, value.end, value.query, value.extra)
    if isinstance(value, str):
        return _placed(text, value, None, None)
    if isinstance(value, Mapping):
        query = None if value.get("query") is None else str(value["query"])
        extra = _others(value, _MENTION_FIELDS)
        return _placed(text, value.get("name"), value.get("start"), value.get("end"), query, extra)
    if isinstance(value, Sequence) and len(value) == 2:
        return _placed(text, None, *value)
    raise InputError(f"expected a name, or a start and an end, not {_shown(value)}")


def _placed(
    text: str, name: Any, start: Any, end: Any, query: str | None = None, extra: dict[str, Any] | None = None
) -> Mention:
    if name is not None and not isinstance(name, str):
        raise InputError(f"'name' must be text, not {_shown(name)}")
    if start is None and end is None:
        if name is None or not name.strip():
            raise InputError("it needs a 'name', or a 'start' and an 'end'")
        if span := first_occurrence(text, name):
            return Mention(text[span[0] : span[1]], *span, query, extra)
        return Mention(name, None, None, query, extra)
    if type(start) is not int or type(end) is not int:
        start, end = (
            _whole_number(offset, "'start' and 'end' must be whole numbers") for offset in (start, end)
        )
    if not 0 <= start < end <= len(text):
        raise InputError(f"{start} to {end} is no span of a text of {len(text)} characters")
    if name is not None and text[start:end] != name:
        raise InputError(
            f"the text from {start} to {end} is {_shown(text[start:end])}, not {_shown(name)}; "
            "offsets count characters (code points), and the end is exclusive"
        )
    return Mention(text[start:end], start, end, query, extra)


def _whole_number(value: Any, rule: str) -> int:
    """Also as pandas, NumPy and form fields hold them."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, str) and value.isdecimal() and len(value) < 20:
        return int(value)
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise InputError(f"{rule}, not {_shown(value)}")
    return operator.index(value)


def _shown(value: Any) -> str:
    shown = "null" if value is None else repr(value)
    return shown if len(shown) <= 60 else f"{shown[:57]}..."
