"""The documents of TAC's corpora, which look like XML but are not."""

import html
import re
from collections.abc import Iterator

_START = re.compile(r"<doc(?:\s[^<>]*)?>", re.IGNORECASE)
_ID = re.compile(r"""<doc\s[^<>]*?\bid\s*=\s*["']?([^"'\s<>]+)|<doc(?:id|no)>\s*([^\s<]+)""", re.IGNORECASE)
_MARKUP = re.compile(
    r"<(docid|docno|doctype|datetime|postdate)\b[^<>]*>[^<]*|<[/?!]?[a-z][^<>]*>", re.IGNORECASE
)
# Posters and quoted posts stand in attributes, and queries ask for names in them.
_PROSE_ATTRIBUTE = re.compile(r'(?:author|previouspost)\s*=\s*"([^"]*)', re.IGNORECASE)
_ESCAPED_WORD = re.compile(r"&#?\w{1,8};\S*")
_ESCAPE = re.compile(r"&(?:amp;)*(#?\w{1,8};)|&(?:amp;)+")


def split_documents(raw: str) -> Iterator[tuple[str | None, str]]:
    """The id and raw text of each document in a file. A lone one is the whole file."""
    starts = [0, *[match.start() for match in _START.finditer(raw)][1:]]
    for start, end in zip(starts, [*starts[1:], len(raw)], strict=True):
        found = _ID.search(raw, start, end)
        yield found[1] or found[2] if found else None, raw[start:end]


def without_markup(raw: str) -> str:
    """Blanks stand for the markup, so every word starts at the offset it has in `raw`."""
    text = _MARKUP.sub(_blanked, raw)
    return _ESCAPED_WORD.sub(lambda word: unescaped(word[0]).ljust(len(word[0])), text)


def unescaped(text: str) -> str:
    """Also where it was escaped twice. A bare `&` stays."""
    return _ESCAPE.sub(lambda escape: html.unescape(f"&{escape[1] or 'amp;'}"), text)


def _blanked(markup: re.Match[str]) -> str:
    tag = markup[0]
    if prose := _PROSE_ATTRIBUTE.search(tag):
        return ("\n".rjust(prose.start(1)) + prose[1] + "\n").ljust(len(tag))
    return "\n".ljust(len(tag))
