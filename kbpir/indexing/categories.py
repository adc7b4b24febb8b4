"""A rough category for each entity, from the KB's type, the infobox or the defining sentence."""

import re

from kbpir.engines.schema import Category
from kbpir.text.names import unqualified, without_legal_form

_NOUNS = {
    Category.PERSON: """academic activist actor actress admiral archbishop architect artist astronaut
        astronomer athlete author banker biography biologist bishop botanist boxer businessman
        businesswoman chef chemist coach comedian composer conductor cricketer critic cyclist dancer
        defender designer diplomat director driver economist editor educator emperor engineer entrepreneur
        executive explorer fencer filmmaker footballer goalkeeper golfer guitarist gymnast historian human
        individual inventor journalist judge king lawyer leader linebacker linguist mathematician
        midfielder monarch musician novelist officeholder officer painter people per person philanthropist
        philosopher photographer physician physicist pianist pitcher player playwright poet politician
        presenter president priest producer professor psychologist quarterback queen racer rapper rower
        runner scholar scientist screenwriter sculptor singer skater skier soldier songwriter sportsperson
        sprinter statesman striker surgeon swimmer theologian winger wrestler writer""",
    Category.ORGANISATION: """agency airline association band bank brand brigade broadcaster business
        chain channel charity club college committee company conglomerate cooperative corporation council
        court department federation firm foundation group institute institution label league legislature
        manufacturer ministry network newspaper org organisation organization party publisher
        regiment retailer school society squadron studio subsidiary union university""",
    Category.TEAM: "team",
    Category.PLACE: """abbey airfield airport archipelago area arena borough bridge building canal capital
        castle cathedral cave city colony commune community constituency continent country county district
        empire governorate gpe ground hamlet highway island lake loc locality location monastery mountain
        municipality nation neighborhood neighbourhood ocean parish park peninsula place prefecture
        province region republic reservoir river road sea settlement stadium state street suburb territory
        town township tributary valley venue village volcano""",
    Category.WORK: """album anime book cartoon comedy documentary drama ep episode film game magazine
        manga movie musical novel opera painting play poem program programme series show single sitcom
        song soundtrack""",
    Category.EVENT: """award battle ceremony championship competition conflict cup edition election event
        festival match race season tournament war""",
    Category.CONCEPT: """alkaloid allergen alloy antibiotic compound concept condition diagnosis disease
        dish disorder drink drug element enzyme herb hormone illness infection ingredient medication
        mineral molecule nutrient pathogen phenomenon procedure protein skill species spice substance
        symptom syndrome technique term therapy topic vaccine vitamin""",
}
_CATEGORIES = {noun: category for category, nouns in _NOUNS.items() for noun in nouns.split()}
_PLURALS: dict[str, Category] = {
    re.sub("y$", "ie", noun) + "s": category
    for noun, category in _CATEGORIES.items()
    if category != Category.PERSON
}
_DEFINITION = re.compile(r" (?:is|was|are|were) (an?|the|one of(?: the)?) ((?:U\.S\.|[^.;(]){1,90})")
_ASIDE = re.compile(r" \((?:[^()]|\([^()]*\))*\)")
_PHRASE_ENDS = frozenset(
    """after as at based best by for from in known located near of on over that to under which who whose
    with""".split()
)
# Before another word these say nothing: "road haulage". Nor does any noun before a doer: "film buyer".
_ONLY_AS_HEAD = frozenset(
    f"court ground highway ocean road sea street valley {_NOUNS[Category.CONCEPT]}".split()
)
_DOER = re.compile(r"\w{3,}(?:er|[st]or|ist|yst)$")
_HEADING = re.compile(r"[^\s,.]+(?: [^\W\d][\w'-]*)+")
# Dates of birth and death read alike in most languages.
_LIFE_DATES = re.compile(r"[(;] ?(?:born |[^()]{0,40}[^\d(]\d{3,4} ?[-–—] [^()]{3,40}\d{3,4} ?\))")
_EDITION = re.compile(r"^\d{4}(?:–\d+)? | at the \d{4}")
_SPORT = re.compile("ball|soccer|rugby|cricket|hockey|sport|professional")
_CLUB = re.compile(
    r"^A?F\.?C\.? \D|. (?:[A-Z]\.?){0,2}F\.?C\b| (?:Cricket|Football|Rugby) Club$"
    r"| (?:[A-Z]\w+|\w+'s) [a-z]+ball$|[a-z] team$"
)
_NO_REGION = re.compile(r", (?:\d|Jr|Sr|Inc|Ltd|(?:Baron|Count|Duke|Earl|Lord|Prince|Princess|Viscount)\b)")
# These have dates of birth, or a noun that otherwise defines an organisation.
_NO_NAMED_KIND = re.compile(r"racehorse(?! [a-z]+er\b)|\bethnic (?:group|minority)|^group of (?!companies)")
_COMMON_SUBJECT = re.compile(r"(?:An? |The |In [^,]{1,40}, (?:an? |the )?)([^,]+?)(?: is | are | or |,)")
_VERB = re.compile(r" (?:is|are|was|were|refers|can|may|occurs|consists) ")
_PRONOUN = re.compile(r"\. (?:He|She|His|Her) ")


def categorise(name: str, stated_type: str, text: str) -> Category:
    """`stated_type` is a KB's type or an infobox's name."""
    if stated_type and (category := _last_noun(stated_type)):
        return category
    category = _by_description(name, text)
    is_overruled = category in (Category.UNKNOWN, Category.PERSON, Category.CONCEPT)
    return Category.ORGANISATION if is_overruled and without_legal_form(name) != name else category


def _by_description(name: str, text: str) -> Category:
    plain, opening = unqualified(name), text[:500]
    lead = _ASIDE.sub("", opening)
    if plain != name and (category := _last_noun(name[len(plain) + 2 : -1])):
        return category
    if _EDITION.search(plain):
        return Category.EVENT
    if plain.startswith(("List of", "History of")):
        return Category.UNKNOWN
    has_common_subject = lead.startswith(("A ", "An ")) and not lead.startswith(plain) and _VERB.search(lead)
    if has_common_subject or f" {plain.lower()} " in lead:
        # It may be about a kind of thing, whatever nouns define it.
        is_subject = (subject := _COMMON_SUBJECT.match(lead)) and subject[1] in (plain.lower(), plain.upper())
        return Category.CONCEPT if is_subject or _is_heading(plain) else Category.UNKNOWN
    if definition := _DEFINITION.search(lead):
        if _NO_NAMED_KIND.search(definition[2]):
            return Category.UNKNOWN
        if _LIFE_DATES.search(opening, 0, opening.find(definition[0][:6])):
            return Category.PERSON
        category = _last_noun(definition[2], _PLURALS if definition[1].startswith("one") else _CATEGORIES)
    else:
        category = Category.PERSON if _LIFE_DATES.search(opening, 0, 150) else _last_noun(lead[:60])
    if category:
        return category
    if _CLUB.search(plain):
        return Category.TEAM
    if _PRONOUN.search(lead) and (" " in plain or not definition):
        return Category.PERSON
    return categorise_title(plain) if _is_heading(plain) else Category.UNKNOWN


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
    if (category := _last_noun(title)) not in (Category.PERSON, Category.UNKNOWN):
        return category
    return Category.CONCEPT if _is_heading(title) else Category.UNKNOWN


def _is_heading(name: str) -> bool:
    """Such as "Heart failure", whose capital is not its own."""
    return name[:1].isupper() and name.partition(" ")[2].islower() and bool(_HEADING.fullmatch(name))


def _last_noun(phrase: str, nouns: dict[str, Category] = _CATEGORIES) -> Category:
    """English puts the head last: a "film director" is a person."""
    category, before = Category.UNKNOWN, ""
    for word in phrase.lower().replace(",", " ").replace("-", " ").rstrip(".").split():
        if word in _PHRASE_ENDS or (category and word.endswith("ed")):
            break
        if before in _ONLY_AS_HEAD or (before in nouns and category != Category.PERSON and _DOER.match(word)):
            category = Category.UNKNOWN
        before = word
        is_club = word == "franchise" or (word in nouns and word.startswith("club"))
        category = Category.TEAM if is_club and _SPORT.search(phrase) else nouns.get(word, category)
    return category
