"""Streaming XML that never reads anything but the file itself."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from kbpir.errors import InputError
from kbpir.files.paths import label
from kbpir.files.streams import open_bytes

Element = Any


def root_tag(path: Path) -> str:
    events = _events(path, "start", None)
    return etree.QName(next(events)).localname


def elements(path: Path, tag: str) -> Iterator[Element]:
    """Each such element, complete. It is emptied when the next is asked for."""
    for element in _events(path, "end", f"{{*}}{tag}"):
        yield element
        element.clear()
        while element.getprevious() is not None and element.getparent() is not None:
            del element.getparent()[0]


def text_of(element: Element | None) -> str:
    return "" if element is None else "".join(element.itertext())


def _events(path: Path, event: str, tag: str | None) -> Iterator[Element]:
    with open_bytes(path) as file:
        try:
            for _, element in etree.iterparse(
                file, (event,), tag=tag, resolve_entities=False, remove_comments=True, remove_pis=True
            ):
                dtd = element.getroottree().docinfo.internalDTD
                if dtd is not None and dtd.entities():
                    raise InputError(f"{label(path)}: it declares XML entities, which are never expanded")
                yield element
        except etree.XMLSyntaxError as error:
            cause = " ".join(re.sub(r", line \d+, column \d+$", "", error.msg).split())
            raise InputError(
                f"{label(path)}, line {error.lineno or 1}: not well-formed XML: {cause}"
            ) from None
