"""Results as JSON Lines: a line per document."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from kbpir.formats.outputs import Layout
from kbpir.results import Link, LinkedDocument


def render(documents: Iterable[LinkedDocument], layout: Layout) -> Iterator[str]:
    for document in documents:
        line = msgspec.json.encode(document_object(document)).decode()
        # Valid in JSON, but many line readers break at them.
        if not line.isascii():
            line = line.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")
        yield line + "\n"


def document_object(document: LinkedDocument) -> dict[str, Any]:
    """Ready for msgspec to encode."""
    return {
        "id": document.id,
        **(document.extra or {}),
        "mentions": list(map(_link_object, document.mentions)),
    }


def _link_object(link: Link) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "start": link.start,
        "end": link.end,
        "name": link.name,
        "entity": link.entity,
        "title": link.title,
        "score": link.score,
    }
    for name in ("cluster", "url", "wikidata", "query", "candidates", "fields"):
        if (value := getattr(link, name)) is not None:
            fields[name] = value
    return fields | link.extra if link.extra else fields
