"""Acronyms, and their expansion from the document by N-grams (IR paper, 3.2b)."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from kbpir.linking.batch import Batch
from kbpir.linking.papers.queries import Query
from kbpir.text.folding import lnrm
from kbpir.text.tokens import GAP_SENTENCE, SHAPE_CAPITAL


def is_acronym(name: str) -> bool:
    """One word in capitals, such as "ABC" or "U.S."."""
    return name.isupper() and len(name.split()) == 1


def expand_acronyms(batch: Batch, queries: Iterable[Query]) -> dict[Query, str]:
    """The N words in a row, stop words aside, whose capitals spell an acronym of N letters.

    That is the run that stands right before the acronym, as in "All Basotho Convention (ABC)", or else the
    first. Queries without one are left out.
    """
    tokens = batch.tokens
    initials = cache(lambda text: _initials(batch, text))
    found = {}
    for query in queries:
        letters = lnrm(query.name)
        if len(letters) < 2:
            continue
        spelled, content = initials(query.text)
        start = spelled.find(letters)
        while start >= 0:
            first, last = content[start], content[start + len(letters) - 1]
            if _in_one_sentence(batch, first, last):
                defines = last + 1 < batch.bounds[query.text + 1] and tokens.word(last + 1) == letters
                if defines or query not in found:
                    found[query] = tokens.text[tokens.starts[first] : tokens.ends[last]]
                if defines:
                    break
            start = spelled.find(letters, start + 1)
    return found


def _initials(batch: Batch, text: int) -> tuple[str, list[int]]:
    """A character for each content word of a text (its capital, folded, or a space), and their tokens."""
    tokens, first = batch.tokens, batch.bounds[text]
    content = first + np.flatnonzero(~batch.is_stop[first : batch.bounds[text + 1]])
    initials = [" "] * len(content)
    for place in np.flatnonzero(tokens.shapes[content] == SHAPE_CAPITAL).tolist():
        initials[place] = tokens.word(content[place])[0]
    return "".join(initials), content.tolist()


def _in_one_sentence(batch: Batch, first: int, last: int) -> bool:
    tokens = batch.tokens
    # A single line break may be a wrapped line.
    between = (tokens.text[tokens.ends[token] : tokens.starts[token + 1]] for token in range(first, last))
    return GAP_SENTENCE not in tokens.gaps[first + 1 : last + 1] and not any(
        "." in gap or gap.count("\n") > 1 for gap in between
    )
