"""Names that nobody stated but that writers use: surnames, acronyms, shortened and reordered forms."""

from collections.abc import Iterator

from unidecode import unidecode

from kbpir.engines.schema import Category, Evidence
from kbpir.text.folding import lnrm
from kbpir.text.names import PARTICLES, personal_parts, turned_round, without_legal_form

Guess = tuple[str, int]

_SURNAME, _GIVEN_NAME, _ACRONYM = int(Evidence.SURNAME), int(Evidence.GIVEN_NAME), int(Evidence.ACRONYM)
_SHORTENED, _REWRITTEN, _INITIALS = int(Evidence.SHORTENED), int(Evidence.REWRITTEN), int(Evidence.INITIALS)
_MAYBE_PERSON = (Category.PERSON, Category.UNKNOWN)


def guess_names(name: str, category: Category, from_kb: bool) -> Iterator[Guess]:
    """`name` has no qualifier. A KB gets more guesses, having no anchors to show how its names are used."""
    if not name.isascii() and name[0] < "\u2e80" and lnrm(plain := unidecode(name)) != lnrm(name):
        yield plain, _REWRITTEN
    if " " not in name:
        return
    if category != Category.PERSON and (short := without_legal_form(name)) != name:
        yield short, _SHORTENED
        name, category = short, Category.ORGANISATION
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
    if category != Category.PERSON:
        yield from _acronym(name)
    if from_kb and " & " in name:
        yield name.replace(" & ", " and "), _REWRITTEN


def _personal_names(parts: list[str], is_person: bool, from_kb: bool) -> Iterator[Guess]:
    first, last = parts[0], parts[-1]
    yield last, _SURNAME
    if len(parts) > 2 and parts[-2].lower() in PARTICLES:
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


def _acronym(name: str) -> Iterator[Guess]:
    parts = name.replace("-", " ").split()
    if 3 <= len(parts) <= 9 and parts[0][0].isupper() and parts[-1][0].isupper() and "," not in name:
        initials = "".join([part[0] for part in parts if part[0].isupper()])
        if len(initials) >= 3:
            yield initials, _ACRONYM
