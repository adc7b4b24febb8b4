"""The text that a reader of an HTML page sees."""

import re
from collections.abc import Mapping

from lxml import etree

_UNSEEN = frozenset({"script", "style", "template", "noscript", "svg", "iframe", "select", "button", "nav"})
_INLINE = frozenset({
    "a", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em", "font", "i", "ins",
    "kbd", "mark", "nobr", "q", "s", "samp", "small", "span", "strong", "sub", "sup", "time", "tt", "u",
    "var", "wbr",
})  # fmt: skip
_CHARSET = re.compile(rb"""<(?:meta[^<>]*charset|\?xml[^<>]*encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
# What browsers take these labels to mean. A label that could be read as ASCII is not in UTF-16.
_MEANT = {
    "iso-8859-1": "cp1252",
    "latin1": "cp1252",
    "us-ascii": "cp1252",
    "gb2312": "gbk",
    "utf-16": "utf-8",
}
_SPACES = re.compile(r"[ \t\r\n\f]+")


def declared_encoding(head: bytes) -> str | None:
    found = _CHARSET.search(head)
    return _MEANT.get(name := found[1].decode().lower(), name) if found else None


def page_text(html: str) -> str:
    """A line per block, without scripts, menus and hidden parts."""
    parser = etree.HTMLParser(target=_Text(), huge_tree=True)  # type: ignore[arg-type]
    parser.feed(html or " ")
    return str(parser.close())


class _Text:
    """A parser target. Building no tree, it has no limit on depth for unclosed tags to reach."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._unseen_depth = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag not in _INLINE:
            self._pieces.append("\n")
        if self._unseen_depth or tag in _UNSEEN or "hidden" in attributes:
            self._unseen_depth += 1

    def end(self, tag: str) -> None:
        if self._unseen_depth:
            self._unseen_depth -= 1
        elif tag not in _INLINE:
            self._pieces.append("\n")

    def data(self, text: str) -> None:
        if not self._unseen_depth:
            self._pieces.append(_SPACES.sub(" ", text))

    def close(self) -> str:
        lines = (_SPACES.sub(" ", line).strip() for line in "".join(self._pieces).split("\n"))
        return "\n".join(filter(None, lines))
