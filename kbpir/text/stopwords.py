"""Function words by language. Other languages have none; IDF keeps their common words from counting."""

from functools import cache

import numpy as np

from kbpir.ragged import Array
from kbpir.text.folding import words
from kbpir.text.tokens import word_terms

_STOP_WORDS = {
    "de": """aber als am an auch auf aus bei bis das dass dem den der des die durch ein eine einem einen einer
        eines er es für hat im in ist mit nach nicht oder sich sie sind über um und vom von war wie wird wurde
        zu zum zur""",
    "en": """a about after also an and are as at be because been before being between both but by can could
        did do does during each for from had has have he her here him his how i if in into is it its me more
        most my no nor not of on only or other our over s she should so some such t than that the their them
        then there these they this those through to too under until very was we were what when where which
        while whom whose why with would you your""",
    "es": """a al como con de del el en entre es esta este fue ha la las le lo los más no o para pero por que
        se sin son su sus un una y""",
    "fr": """à au aux avec c ce cette d dans de des du elle en est et il l la le les leur mais n ne ou par pas
        plus pour qu que qui s sa se ses son sont sur un une""",
    "it": """a ad agli ai al all alla alle anche che come con d da dai dal dall dalla degli dei del dell della
        delle dello di e ed fu gli ha i il in l la le lo ma nei nel nell nella nelle non o per più si sono su
        sua sul sulla suo tra un una uno""",
    "nl": """aan als bij dat de den der die dit door een en er het hij in is maar met naar niet of om ook op
        te tot uit van voor was werd wordt ze zich zijn""",
    "pt": """a ao aos as com como da das de do dos e em foi mais na nas no nos o os ou para pela pelo por que
        se seu sua um uma""",
}
_SIEVE_SIZE = 1 << 12


@cache
def stop_words(language: str) -> frozenset[str]:
    """Folded, as `words` gives them."""
    return frozenset(words(_STOP_WORDS.get(language.split("-")[0], "")))


def content_words(text: str, language: str) -> list[str]:
    """The folded tokens that are not stop words, or all of them for a name such as "The The"."""
    found, stop = words(text), stop_words(language)
    return [word for word in found if word not in stop] or found


@cache
def _sieve(listed: frozenset[str]) -> Array:
    """The words' terms by their low bits, in the smallest table where no two share a slot."""
    terms, size = word_terms(sorted(listed)), _SIEVE_SIZE
    while len(set((terms % size).tolist())) < len(terms):
        size *= 2
    table = np.full(size, 0xFFFFFFFF, np.uint32)
    table[terms % size] = terms
    return table


def is_among(terms: Array, listed: frozenset[str]) -> Array:
    table = _sieve(listed)
    return table.take(terms & np.uint32(len(table) - 1)) == terms


def is_stop(terms: Array, language: str) -> Array:
    return is_among(terms, stop_words(language))
