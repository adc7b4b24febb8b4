"""Pairs each short name with the longer names of its document that it may stand for."""

from typing import NamedTuple

import numpy as np

from kbpir.linking.ranker.queries import Queries
from kbpir.ragged import Array, ranges
from kbpir.text.names import acronyms
from kbpir.text.tokens import SHAPE_DIGIT, name_keys

ENDS, BEGINS, ABBREVIATES = range(3)
"""How the short name relates to the longer."""

_MAX_LONGER_FORMS = 4
_MAX_CUT = 4


class LongerForms(NamedTuple):
    """Ordered by `short`."""

    short: Array
    long: Array
    relation: Array
    introduces: Array
    """Does the longer come before the short name's middle use? A headline may use the short one first."""


def find_longer_forms(queries: Queries) -> LongerForms:
    everyone = np.arange(len(queries))
    longs, cuts = queries.cuts(everyone, _MAX_CUT)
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
    wanted = queries.part_keys(everyone, queries.honorific_lengths, 0) + queries.texts.astype(np.uint64)
    low, high = keys[order].searchsorted(wanted), keys[order].searchsorted(wanted, "right")
    counts = np.minimum(high - low, _MAX_LONGER_FORMS)
    counts[queries.at_token(queries.tokens.shapes == SHAPE_DIGIT)] = 0
    found = order[ranges(low, counts)]
    short, long = np.repeat(everyone, counts), long[found]
    # "Mr Smith" tells nothing more than "Smith" does.
    proper = queries.lengths - queries.honorific_lengths
    kept = np.where(relation[found] == ABBREVIATES, ~queries.is_word[short], proper[long] > proper[short])
    short, long = short[kept], long[kept]
    starts, offsets = np.append(queries.occurrences.values[:, 0], 0), queries.occurrences.offsets
    middle = offsets[short] + queries.occurrences.lengths[short] // 2
    is_unplaced = queries.occurrence_counts == 0
    introduces = (starts[offsets[long]] <= starts[middle]) | is_unplaced[long] | is_unplaced[short]
    return LongerForms(short, long, relation[found][kept], introduces)
