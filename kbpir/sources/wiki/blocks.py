"""Wikitext that stands apart from the prose: tables, pictures, categories, lists and headings.

Each function returns the text without them and adds them to `aside`, where their links still count.
"""

import re

from kbpir.sources.records import Site
from kbpir.sources.wiki.nesting import HTML_TABLES, TABLES, outermost
from kbpir.sources.wiki.titles import link_kind

_MAX_CAPTION_PARAGRAPHS = 3
_PREFIXED_LINK = re.compile(r"\[\[([^\[\]|:\n]*+:[^\[\]|\n]*+)")
# Three closing brackets end an external link and the caption that it stands in.
_LINK_MARKS = re.compile(r"\[\[|\]\](?:\](?!\]))?|\n\n")
# Rows are here too, for a table that a template opens or closes.
_LINES_APART = re.compile(r"(\n[ \t]*+(?:[*#:;|=]|!(?:[ \[']|\w++=)|\{\||----).*+)")


def strip_tables(text: str, aside: list[str]) -> str:
    for sign, marks in (("{", TABLES), ("<", HTML_TABLES)):
        if sign in text:
            kept = []
            position = 0
            for start, end in outermost(text, marks):
                kept.append(text[position:start])
                aside.append(text[start:end])
                position = end
            text = "\n\n".join([*kept, text[position:]])
    return text


def strip_media(text: str, site: Site, aside: list[str]) -> str:
    """Pictures with their captions, and the links that a page doesn't show: categories and languages."""
    kept = []
    position = searched = 0
    while link := _PREFIXED_LINK.search(text, searched):
        searched = link.end()
        if link_kind(link[1], site) in ("file", "hidden"):
            kept.append(text[position : link.start()])
            position = searched = _end_of_link(text, searched)
            aside.append(text[link.end() : position])
    kept.append(text[position:])
    return "".join(kept)


def _end_of_link(text: str, inside: int) -> int:
    """A link that is not closed within a few paragraphs ends with its first."""
    depth = 1
    breaks = []
    for mark in _LINK_MARKS.finditer(text, inside):
        if mark[0] == "\n\n":
            breaks.append(mark.start())
            if len(breaks) == _MAX_CAPTION_PARAGRAPHS:
                break
        else:
            depth += 1 if mark[0] == "[[" else -1
            if not depth:
                return mark.end()
    return breaks[0] if breaks else len(text)


def strip_lists(text: str, aside: list[str]) -> str:
    parts = _LINES_APART.split(text)
    aside += parts[1::2]
    return "\n".join(parts[::2])
