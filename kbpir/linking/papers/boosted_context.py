"""The query of the retrieval model: the name's paragraphs, with its neighbours boosted (IR paper, 3.3)."""

import re
from functools import cache

import numpy as np

from kbpir.linking.batch import Batch
from kbpir.linking.papers.queries import Query, occurrences, windows
from kbpir.linking.papers.retrieval import OrQuery
from kbpir.ragged import Array

BOOSTED_WINDOW = 5
MAX_PARAGRAPHS = 50
"""A name's later occurrences add nothing."""
MAX_REACH = 500
"""Tokens on each side of the name, for a text that is one endless paragraph."""

_BLANK_LINE = re.compile(r"\n\s*\n")
_LINE_BREAK = re.compile(r"\n")


def boosted_contexts(batch: Batch, queries: list[Query]) -> list[OrQuery]:
    """A name that is not in its text has the text's beginning for context."""
    paragraphs = cache(lambda text: _paragraph_bounds(batch, text))
    contexts = []
    for query, places in occurrences(batch, queries).items():
        bounds = paragraphs(query.text)
        wide, near = [], []
        for place in places[:MAX_PARAGRAPHS]:
            low = bounds[bounds.searchsorted(place.start, "right") - 1]
            high = bounds[bounds.searchsorted(place.stop)]
            wide.append(range(max(low, place.start - MAX_REACH), min(high, place.stop + MAX_REACH)))
            near.append(range(max(low, place.start - BOOSTED_WINDOW), place.start))
            near.append(range(place.stop, min(high, place.stop + BOOSTED_WINDOW)))
        boosted = windows(near)
        plain = windows(wide or [range(bounds[0], min(bounds[-1], bounds[0] + 2 * MAX_REACH))])
        contexts.append(
            OrQuery(plain[~batch.is_stop[plain]], batch.tokens.terms[boosted[~batch.is_stop[boosted]]])
        )
    return contexts


def _paragraph_bounds(batch: Batch, text: int) -> Array:
    """The first token of each paragraph, and the text's end. Blank lines part them, or else line breaks."""
    written = batch.texts[text].rstrip()
    leading = len(written) - len(written.lstrip())
    separator = _BLANK_LINE if _BLANK_LINE.search(written, leading) else _LINE_BREAK
    breaks = np.array([0, *(found.end() for found in separator.finditer(written)), len(written)])
    return batch.tokens.starts.searchsorted(batch.offsets[text] + breaks)
