"""For each NIL, the query of its document that names the same thing most fully."""

import numpy as np

from kbpir.linking.ranker.longer_forms import ABBREVIATES, BEGINS, LongerForms
from kbpir.linking.ranker.network import Features
from kbpir.linking.ranker.reading import NAMELIKE
from kbpir.ragged import Array, run_starts

_RARE = 0.8


def fullest_queries(longer: LongerForms, is_nil: Array, by_query: Features) -> Array:
    """A surname, first name or acronym joins a longer NIL, unless all they share is a common first word."""
    short, long, relation, introduces = longer
    first, last = (by_query[f"name/{end} word capitalised"] > NAMELIKE for end in ("first", "last"))
    is_person = by_query["type/name of person"] > 0
    is_rare = by_query["name/first word rarity"] > _RARE
    is_part = np.where(
        relation == BEGINS,
        (first & last)[short] & (is_person[long] | is_rare[short]),
        first[long] | is_person[long],
    )
    # An editor links each thing once, so two such links are to two things.
    is_part &= is_person[long] | (by_query["name/concepts asked for"][short] == 0)
    same = (relation == ABBREVIATES) | (is_part & (introduces | is_person[long]))
    pairs = np.flatnonzero(same & is_nil[short] & is_nil[long])
    pairs = pairs[run_starts(short[pairs])]
    fullest = np.arange(len(is_nil))
    fullest[short[pairs]] = long[pairs]
    return fullest[fullest]
