"""Names that stand side by side, in an enumeration or a table of results, are mostly of one kind."""

import numpy as np

from kbpir.linking.ranker.queries import Queries
from kbpir.linking.ranker.reading import Reading
from kbpir.ragged import Array, ranges
from kbpir.text.stopwords import is_among
from kbpir.text.tokens import GAP_LINE, GAP_SENTENCE, SHAPE_DIGIT

_JOINING_WORDS = frozenset(("and", "or", "the", "v", "vs", "versus", "beat"))


def find_lists(reading: Reading, queries: Queries) -> Array:
    """For each query, the number of the longest list that it stands in. A name alone is a list of one."""
    tokens, (first, stop), owners = reading.tokens, queries.occurrences.values.T, queries.occurrences.rows
    is_digit = tokens.shapes == SHAPE_DIGIT
    is_listed = is_digit | is_among(tokens.terms, _JOINING_WORDS)
    is_listed[ranges(first, stop - first)] = True
    ends_sentence = (tokens.gaps == GAP_SENTENCE) & ~is_digit & ~np.roll(is_digit, 1)
    ends_sentence |= (tokens.gaps == GAP_LINE) & (
        tokens.codes.take(np.roll(tokens.ends, 1), mode="clip") == ord(".")
    )
    ends_sentence[ranges(first + 1, stop - first - 1)] = False
    runs = np.cumsum(~is_listed | ends_sentence | (np.diff(reading.passages, prepend=-1) > 0))[first]
    longest = np.arange(len(queries)) + len(tokens) + 1
    order = np.lexsort((runs, np.bincount(runs)[runs]))
    longest[owners[order]] = runs[order]
    return np.unique(longest, return_inverse=True)[1]
