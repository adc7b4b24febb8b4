"""Pairs each short name with the longer names of its document that it may stand for."""

from typing import NamedTuple

import numpy as np

from kbpir.linking.ranker.queries import Queries
from kbpir.ragged import Array, ranges
from kbpir.text.names import acronyms
from kbpir.text.tokens import SHAPE_DIGIT, name_keys

ENDS, BEGINS, ABBREVIATES = range(3)
"""How the short name relates to the longer."""

_MAX_LONGER_FORMS = 3
_MAX_CUT = 4


class LongerForms(NamedTuple):
    """Ordered by `short`."""

    short: Array
    long: Array
    relation: Array


def find_longer_forms(queries: Queries) -> LongerForms:
    longs, cuts = queries.cuts(np.arange(len(queries)), _MAX_CUT)
    spelled = [(query, acronym) for query, name in enumerate(queries.names) for acronym in acronyms(name)]
    long = np.concatenate([longs, longs, np.array([query for query, _ in spelled], np.int64)])
    relation = np.repeat([ENDS, BEGINS, ABBREVIATES], [len(longs), len(longs), len(spelled)])
    acronym_keys = name_keys([acronym for _, acronym in spelled])
    keys = np.concatenate(
        [queries.part_keys(longs, cuts, 0), queries.part_keys(longs, 0, cuts), acronym_keys]
    )

    # Adding the text's number to a key, which is a hash, keeps texts apart.
    keys += queries.texts[long].astype(np.uint64)
    order = np.lexsort((long, relation, keys))
    wanted = queries.keys + queries.texts.astype(np.uint64)
    low, high = keys[order].searchsorted(wanted), keys[order].searchsorted(wanted, "right")
    counts = np.minimum(high - low, _MAX_LONGER_FORMS)
    starts_with_digit = np.zeros(len(queries), bool)
    worded = np.flatnonzero(queries.lengths)
    starts_with_digit[worded] = queries.tokens.shapes[queries.bounds[worded]] == SHAPE_DIGIT
    counts[starts_with_digit] = 0
    found = order[ranges(low, counts)]
    return LongerForms(np.repeat(np.arange(len(queries)), counts), long[found], relation[found])
