"""Where a name that was given without offsets stands in its text."""

import re
import unicodedata
from collections.abc import Iterator

from kbpir.text.folding import is_unspaced

Span = tuple[int, int]


def first_occurrence(text: str, name: str) -> Span | None:
    """The first as a whole word, or else the first inside one."""
    first = None
    for start, end in occurrences(text, name):
        if not _is_inside_word(text, start) and not _is_inside_word(text, end):
            return start, end
        first = first or (start, end)
    return first


def occurrences(text: str, name: str) -> Iterator[Span]:
    """The name as it is written; then broken over a line, or with its accents composed the other way."""
    start = text.find(name)
    while start >= 0:
        yield start, start + len(name)
        start = text.find(name, start + 1)
    for spelling in dict.fromkeys([unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)]):
        words = spelling.split()
        if words != [name] and all(word in text for word in words):
            yield from (match.span() for match in re.finditer(r"\s+".join(map(re.escape, words)), text))


def _is_inside_word(text: str, offset: int) -> bool:
    return 0 < offset < len(text) and all(map(_joins, text[offset - 1 : offset + 1]))


def _joins(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN" and not is_unspaced(character)
