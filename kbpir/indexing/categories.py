"""A rough category for each entity, from the KB's type, the infobox or the defining sentence."""

import re

from kbpir.engines.schema import Category
from kbpir.text.names import unqualified, without_legal_form

_NOUNS = {
    Category.PERSON: """activist actor actress architect artist astronaut athlete author biography bishop
        boxer businessman businesswoman coach comedian composer conductor cricketer cyclist diplomat
        director driver economist emperor engineer entrepreneur executive filmmaker footballer golfer
        guitarist historian human individual journalist judge king lawyer leader mathematician monarch
        musician novelist officeholder officer painter people per person philosopher physician physicist
        player playwright poet politician president priest producer professor queen rapper rower runner
        scholar scientist screenwriter singer skater soldier songwriter sportsperson sprinter statesman
        swimmer wrestler writer""",
    Category.ORGANISATION: """agency airline association band bank brand business chain channel charity
        club college committee company conglomerate cooperative corporation council department federation
        firm foundation group institute institution label league manufacturer network newspaper
        org organisation organization party publisher retailer school society studio subsidiary union
        university""",
    Category.TEAM: "team",
    Category.PLACE: """airport area arena borough bridge building capital castle city commune community
        constituency continent country county district gpe island lake loc location mountain municipality
        nation neighborhood neighbourhood park place prefecture province region republic river settlement
        stadium state suburb territory town township venue village""",
    Category.WORK: """album anime book comedy documentary drama ep episode film game magazine manga movie
        musical novel opera play poem program programme series show single sitcom song soundtrack""",
    Category.EVENT: """award battle ceremony championship competition conflict cup edition election event
        festival match race season tournament war""",
}
_CATEGORIES = {noun: category for category, nouns in _NOUNS.items() for noun in nouns.split()}
_DEFINITION = re.compile(r" (?:is|was|are|were) (?:an?|the|one of the) ([^.;(]{1,90})")
_PHRASE_ENDS = frozenset(
    """as at based best by for from in known located of on that to which who whose with""".split()
)
# Dates of birth and death read alike in most languages.
_LIFE_DATES = re.compile(r"[(;] ?(?:born |[^()]{0,40}[^\d(]\d{3,4} ?[-–—] [^()]{3,40}\d{3,4} ?\))")
_EDITION = re.compile(r"^\d{4}(?:–\d+)? | at the \d{4}")
_SPORT = re.compile("ball|soccer|rugby|cricket|hockey|sport|professional")
_CLUB = re.compile(
    r"^A?F\.?C\.? \D|. (?:[A-Z]\.?){0,2}F\.?C\b| [a-z]+ball$| (?:Cricket|Football|Rugby) Club$"
)
_NO_REGION = re.compile(r", (?:\d|Jr|Sr|Inc|Ltd|(?:Baron|Count|Duke|Earl|Lord|Prince|Princess|Viscount)\b)")
# These have dates of birth, or a noun that otherwise defines an organisation.
_NO_NAMED_KIND = re.compile(r"racehorse(?! [a-z]+er\b)|\bethnic (?:group|minority)|^group of (?!companies)")
_PRONOUN = re.compile(r"\. (?:He|She|His|Her) ")


def categorise(name: str, stated_type: str, text: str) -> Category:
    """`stated_type` is a KB's type or an infobox's name."""
    if stated_type and (category := _last_noun(stated_type)):
        return category
    plain, lead = unqualified(name), text[:400]
    if plain != name and (category := _last_noun(name[len(plain) + 2 : -1])):
        return category
    if _EDITION.search(plain):
        return Category.EVENT
    if (
        lead.startswith(("A ", "An "))
        or plain.startswith(("List of", "History of"))
        or f" {plain.lower()} " in lead
    ):
        # It is about a kind of thing, whatever nouns define it.
        return Category.UNKNOWN
    if definition := _DEFINITION.search(lead):
        if _NO_NAMED_KIND.search(definition[1]):
            return Category.UNKNOWN
        if _LIFE_DATES.search(lead, 0, definition.start()):
            return Category.PERSON
        category = _last_noun(definition[1])
    else:
        category = Category.PERSON if _LIFE_DATES.search(lead, 0, 150) else _last_noun(lead[:60])
    if category:
        return category
    if _PRONOUN.search(lead) and (" " in plain or not definition):
        return Category.PERSON
    return Category.ORGANISATION if without_legal_form(name) != name else Category.UNKNOWN


def categorise_title(title: str) -> Category:
    """For a page that is only linked to. Nobody's name tells that they are a person."""
    plain = unqualified(title)
    if plain != title:
        return _last_noun(title[len(plain) + 2 : -1])
    if title[:1].isdigit():
        return Category.EVENT if _EDITION.match(title) else Category.UNKNOWN
    if _CLUB.search(title):
        return Category.TEAM
    if ", " in title:
        return Category.UNKNOWN if _NO_REGION.search(title) else Category.PLACE
    category = _last_noun(title)
    return Category.UNKNOWN if category == Category.PERSON else category


def _last_noun(phrase: str) -> Category:
    """English puts the head last: a "film director" is a person."""
    category = Category.UNKNOWN
    for word in phrase.lower().replace(",", " ").replace("-", " ").split():
        if word in _PHRASE_ENDS or (category and word.endswith("ed")):
            break
        is_sports_club = word in ("club", "franchise") and _SPORT.search(phrase)
        category = Category.TEAM if is_sports_club else _CATEGORIES.get(word, category)
    return category
