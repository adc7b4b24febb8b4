"""Words that stand next to a name with a capital of their own: "On Tuesday Germany", "Dear Anna"."""

import numpy as np

from kbpir.linking.ranker.reading import NAMELIKE, Reading
from kbpir.ragged import Array
from kbpir.text.names import HONORIFICS
from kbpir.text.stopwords import is_among
from kbpir.text.tokens import GAP_SPACE

_WHOLE_DATES = frozenset(
    """january february march april may june july august september october november december monday tuesday
    wednesday thursday friday saturday sunday""".split()
)
DATES = _WHOLE_DATES | frozenset("jan feb mar apr jun jul aug sep sept oct nov dec".split())
# Not "by" or "from", which come before "April Jones" and "Sunday Oliseh" as well.
_BEFORE_A_DATE = frozenset("during early every in last late mid next on said since this till until".split())
# An encyclopedia has these mostly in titles of songs, so its counts would make names of them.
_OPENERS = frozenset(
    """congrats congratulations dear hello hey hi maybe please sorry today tomorrow tonight watch
    yesterday""".split()
)
_RARELY_CAPITALISED, _RAREST_OPENER = 0.13, 0.6


def stray_capitals(reading: Reading) -> Array:
    """For each token."""
    terms, opens, share = reading.tokens.terms, reading.starts_sentence, reading.capital_share
    is_date = is_among(terms, _WHOLE_DATES) & np.roll(is_among(terms, _BEFORE_A_DATE), 1) & ~opens
    is_everyday = (share < _RARELY_CAPITALISED) & ~reading.batch.is_stop & ~is_among(terms, HONORIFICS)
    is_everyday &= reading.rarity < _RAREST_OPENER
    is_everyday &= reading.seen_capitalised[reading.passage_terms.slots] == 0
    # "Ask Priya" is no name, but "Contact Energy" may be one.
    is_opener = opens & is_everyday & np.roll((share > NAMELIKE) & (reading.tokens.gaps == GAP_SPACE), -1)
    is_opener |= is_among(terms, _OPENERS) & (opens | ~reading.is_capital)
    return is_date | is_opener
