"""Names that nobody stated but that writers use: surnames, acronyms, shortened and reordered forms."""

import re
from collections.abc import Iterator

from unidecode import unidecode

from kbpir.engines.schema import Category, Evidence
from kbpir.text.folding import lnrm
from kbpir.text.names import (
    PARTICLES,
    personal_parts,
    turned_round,
    with_other_legal_form,
    without_legal_form,
)

Guess = tuple[str, int]

_SURNAME, _GIVEN_NAME, _ACRONYM = int(Evidence.SURNAME), int(Evidence.GIVEN_NAME), int(Evidence.ACRONYM)
_SHORTENED, _REWRITTEN, _INITIALS = int(Evidence.SHORTENED), int(Evidence.REWRITTEN), int(Evidence.INITIALS)
# "Pachomius the Great", "Catherine of Aragon".
_STYLED = re.compile(r"(\w+) (?:the (Great|Elder|Younger|Apostle)$|the |of )")
_INSTITUTION = re.compile(r"(University|College) of (\w+(?: \w+)?)|(\w+(?: \w+)?) (University|College)")
_MINISTRY = re.compile(r"(.+ |)(Department|Ministry) of (?:the )?(\w+(?: \w+)?)")
_CAMPUS = re.compile(r"(University of [\w ]{1,40}?)(?:, | at |–)([\w ]{1,40})")
_PEERAGE = re.compile(r", (?:\d\w+ )?((?:Baron|Count|Duke|Duchess|Earl|Marquis|Marquess|Viscount) .+)")
_GENERIC_END = re.compile(
    r"(.+) (?:University|Group|Holdings?|International|Industries|Technologies|Party|F\.?C\.?|language|City)"
)
# The capitalised words of "Boston Red Sox", "FC Porto" or "Wales national rugby team".
_TEAM = re.compile(r"(?:[A-Z.]{2,6} )?((?:[^\W\da-z][^\WA-Z][\w.'-]* ?){1,4})")
_SPORT_CLUB = re.compile(r" (?:Baseball|Basketball|Cricket|Football|Hockey|Rugby|Soccer) .*")
_PART = int(Evidence.PART)
_MAYBE_COMPANY = (Category.ORGANISATION, Category.UNKNOWN)
_MAYBE_PERSON = (Category.PERSON, Category.UNKNOWN)


def guess_names(name: str, category: Category, from_kb: bool) -> Iterator[Guess]:
    """`name` has no qualifier. A KB gets more guesses, having no anchors to show how its names are used."""
    if not name.isascii() and name[0] < "\u2e80" and lnrm(plain := unidecode(name)) != lnrm(name):
        yield plain, _REWRITTEN
    if " " not in name:
        return
    if category == Category.TEAM and (team := _TEAM.match(name)):
        parts = _SPORT_CLUB.sub("", team[1]).split()
        for cut in range(max(len(parts) - 2, 1), len(parts) + 1):
            yield from ((" ".join(side), _PART) for side in (parts[:cut], parts[cut:]) if side)
    if category != Category.PERSON and (short := without_legal_form(name)) != name:
        yield short, _SHORTENED
        if from_kb and (respelled := with_other_legal_form(name)):
            yield respelled, _REWRITTEN
        name, category = short, Category.ORGANISATION
    if from_kb and (campus := _CAMPUS.fullmatch(name)):
        yield from _campus_names(campus[1], campus[2])
    if category in _MAYBE_PERSON and (peerage := _PEERAGE.search(name)):
        yield peerage[1], _SHORTENED
    if "," in name:
        turned = turned_round(name) if from_kb and category in _MAYBE_PERSON else None
        if turned:
            yield turned, _REWRITTEN
        if category != Category.PERSON or not turned:
            yield name.partition(",")[0], _SHORTENED
        name = turned or name
    if name.startswith("The "):
        name = name[4:]
        yield name, _SHORTENED
    elif category in _MAYBE_PERSON and (parts := personal_parts(name)):
        yield from _personal_names(parts, category == Category.PERSON, from_kb)
    if (styled := _STYLED.match(name)) and (category == Category.PERSON or styled[2]):
        yield styled[1], _SURNAME
    if category != Category.PERSON:
        yield from _acronym(name, from_kb)
    if from_kb and (institution := _INSTITUTION.fullmatch(name)):
        kind, place, before, after = institution.groups()
        yield f"{place} {kind}" if kind else f"{after} of {before}", _REWRITTEN
    if from_kb and (ministry := _MINISTRY.fullmatch(name)):
        yield f"{ministry[1]}{ministry[3]} {ministry[2]}", _REWRITTEN
    if from_kb and category in _MAYBE_COMPANY and " " in name and name[0].isupper():
        yield name.partition(" ")[0], _PART
    if from_kb and (head := _GENERIC_END.fullmatch(name)):
        yield head[1], _SHORTENED
    if from_kb and " & " in name:
        yield name.replace(" & ", " and "), _REWRITTEN


def _campus_names(university: str, town: str) -> Iterator[Guess]:
    initials, town_initials = ("".join(filter(str.isupper, words)) for words in (university, town))
    yield from ((f"{head} {town}", _REWRITTEN) for head in (university, initials))
    yield initials + town_initials, _ACRONYM
    yield university, _PART


def _personal_names(parts: list[str], is_person: bool, from_kb: bool) -> Iterator[Guess]:
    first, last = parts[0], parts[-1]
    yield last, _SURNAME
    if len(parts) > 2 and parts[-2].lower() in PARTICLES:
        if is_person:
            yield f"{first} {last}", _SHORTENED
        last = f"{parts[-2]} {last}"
        yield last, _SURNAME
    elif len(parts) > 2 and (is_person or len(parts[1].rstrip(".")) == 1):
        yield f"{first} {last}", _SHORTENED
    if is_person:
        yield first, _GIVEN_NAME
    if from_kb:
        yield f"{last}, {first}", _REWRITTEN
        yield f"{first[0]}. {last}", _INITIALS
        if len(parts) == 3 and last == parts[-1]:
            yield f"{first[0]}. {parts[1][0]}. {last}", _INITIALS
            yield f"{first} {parts[1][0]}. {last}", _SHORTENED


def _acronym(name: str, from_kb: bool) -> Iterator[Guess]:
    parts = name.replace("-", " ").split()
    shortest = 2 if from_kb else 3
    if shortest <= len(parts) <= 9 and parts[0][0].isupper() and parts[-1][0].isupper():
        initials = "".join([part[0] for part in parts if part[0].isupper()])
        if len(initials) >= shortest:
            yield initials, _ACRONYM
