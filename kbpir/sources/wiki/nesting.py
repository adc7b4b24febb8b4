"""Matching the two ends of markup that nests, in one pass."""

import re

# In each pattern, group 1 marks an opener and group 2 a closer; a match with neither is a whole pair.
TEMPLATES = re.compile(r"\{\{(?:[^{}]*+\}\}|())|\}\}()")
TABLES = re.compile(r"\n[ \t:]*+(?:\{\|()|\|\}())")
HTML_TABLES = re.compile(r"<(?:table\b()|/table>())", re.IGNORECASE)


def outermost(text: str, marks: re.Pattern[str]) -> list[tuple[int, int]]:
    """The spans of the pairs that lie in no other pair. An end without a partner is passed over."""
    spans: list[tuple[int, int]] = []
    opened: list[tuple[int, int]] = []
    for mark in marks.finditer(text):
        if mark.lastindex is None:
            spans.append(mark.span())
        elif mark.lastindex == 1:
            opened.append((mark.start(), len(spans)))
        elif opened:
            start, inner = opened.pop()
            spans[inner:] = [(start, mark.end())]
    return spans
