"""Streaming XML that never reads anything but the file itself."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any

from lxml import etree

from kbpir.errors import InputError
from kbpir.files.paths import label
from kbpir.files.streams import open_bytes

Element = Any

_PARSERS_ADVICE = re.compile(r", (use|try) XML_PARSE_HUGE.*|, line \d+, column \d+$", re.DOTALL)


def root_tag(path: Path) -> str:
    with open_bytes(path) as file:
        return etree.QName(next(_events(file, label(path), "start", None))).localname


def elements(path: Path, tag: str) -> Iterator[Element]:
    """Each such element, complete. It is emptied when the next is asked for."""
    with open_bytes(path) as file:
        yield from stream_elements(file, label(path), tag)


def stream_elements(file: IO[bytes], name: str, tag: str) -> Iterator[Element]:
    for element in _events(file, name, "end", f"{{*}}{tag}"):
        yield element
        element.clear()
        while element.getprevious() is not None:
            del element.getparent()[0]


def text_of(element: Element | None) -> str:
    return "" if element is None else "".join(element.itertext())


def _events(file: IO[bytes], name: str, event: str, tag: str | None) -> Iterator[Element]:
    events = etree.iterparse(
        file, (event,), tag=tag, resolve_entities=False, remove_comments=True, remove_pis=True
    )
    try:
        for _, first in islice(events, 1):
            dtd = first.getroottree().docinfo.internalDTD
            if dtd is not None and dtd.entities():
                raise InputError(f"{name}: it declares XML entities, which are never expanded")
            yield first
        yield from (element for _, element in events)
    except etree.XMLSyntaxError as error:
        cause = " ".join(_PARSERS_ADVICE.sub("", error.msg).split())
        raise InputError(f"{name}, line {error.lineno or 1}: unreadable XML: {cause}") from None
