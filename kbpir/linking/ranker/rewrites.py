"""Other spellings to look a name up under."""

import re
from collections.abc import Iterator
from enum import IntEnum

from kbpir.text.names import turned_round, without_legal_form


class Route(IntEnum):
    NAME = 0
    REWORDED = 1
    """With or without "the", a plural, a possessive or a legal suffix; or "Smith, John" turned round."""
    DEMONYM = 2
    NAME_END = 3
    """Less its first words, as in "Linguist Noam Chomsky"."""
    OUTER_NAMES = 4
    """Less a middle name."""
    MISSPELLING = 5
    TITLE_SEARCH = 6
    LESS_HONORIFIC = 7
    INFLECTED = 8
    """With other endings, as "geography" for "geographical": see `text.endings`."""
    LONGER_FORM = 9
    ACRONYM_IN_TEXT = 10
    ANALOGY = 11
    """Titled as other names' candidates are, such as "Bay County, Florida" beside "Gulf County, Florida"."""


_IRREGULAR_DEMONYMS = {
    "afghan": "Afghanistan", "american": "United States", "argentine": "Argentina",
    "british": "United Kingdom", "cypriot": "Cyprus",
    "czech": "Czech Republic", "danish": "Denmark", "dutch": "Netherlands",
    "english": "England", "filipino": "Philippines", "finnish": "Finland", "french": "France",
    "greek": "Greece", "irish": "Ireland", "norwegian": "Norway", "peruvian": "Peru", "polish": "Poland",
    "portuguese": "Portugal", "saudi": "Saudi Arabia", "scottish": "Scotland", "soviet": "Soviet Union",
    "spanish": "Spain", "swedish": "Sweden", "swiss": "Switzerland", "thai": "Thailand", "turkish": "Turkey",
    "welsh": "Wales",
}  # fmt: skip
_DEMONYM_ENDINGS = {
    "ian": ("ia", "", "a", "y", "e", "ium"), "an": ("a", "", "o", "any"), "ese": ("", "a", "on"), "i": ("",),
}  # fmt: skip
_DEMONYM = re.compile(r"(.{3,}?)(ian|an|ese|i)s?")
_SPELLING_PAIRS = (
    ("&", " and "), ("saint ", "st "), ("mount ", "mt "), ("isation", "ization"), ("centre", "center"),
    ("theatre", "theater"), ("labour", "labor"), ("harbour", "harbor"), ("defence", "defense"),
    ("united states ", "us "), ("united kingdom ", "uk "), ("united nations ", "un "), ("-on-", " upon "),
)  # fmt: skip
_RESPELLINGS = {one: other for pair in _SPELLING_PAIRS for one, other in (pair, pair[::-1])}
_RESPELLINGS |= {"st. ": "saint ", "mt. ": "mount ", "u.s. ": "united states ", "u.n. ": "united nations "}
_RESPELLED = re.compile("|".join(r"\b" * it.endswith(" ") + re.escape(it) for it in _RESPELLINGS))
_ABBREVIATIONS = {
    "America": "United States", "Britain": "United Kingdom", "EU": "European Union", "UK": "United Kingdom",
    "UN": "United Nations", "US": "United States", "USA": "United States",
}  # fmt: skip
_MOST_PERSONAL_NAMES = 5
_POSSESSIVE = re.compile(r" ?['’]s?$")


def respellings(lower_case: str) -> list[str]:
    return [
        lower_case[: found.start()] + _RESPELLINGS[found[0]] + lower_case[found.end() :]
        for found in _RESPELLED.finditer(lower_case)
    ]


def singular(plural: str) -> str:
    if plural.endswith("ies"):
        return plural[:-3] + "y"
    return plural[:-2] if plural.endswith(("shes", "sses")) else plural[:-1]


def rewrites(name: str, is_known: bool, is_english: bool) -> Iterator[tuple[str, Route]]:
    """A name that the index knows is not taken apart."""
    if not is_known:
        for other in (without_legal_form(name), turned_round(name)):
            if other and other != name:
                yield other, Route.REWORDED
        if 2 < len(parts := name.split()) <= _MOST_PERSONAL_NAMES:
            yield from (
                (f"{given} {parts[-1]}", Route.OUTER_NAMES)
                for given in parts[:-2]
                if given[0].isalpha() and given != given[0].lower()
            )
    if not is_english:
        return
    lower = name.lower()
    if lower.startswith("the "):
        yield name[4:], Route.REWORDED
    if (bare := _POSSESSIVE.sub("", lower)) != lower:
        yield bare, Route.REWORDED
    elif len(lower) > 3 and lower.endswith("s"):
        yield singular(lower), Route.REWORDED
    if not is_known:
        yield f"the {name}", Route.REWORDED
    yield from ((other, Route.REWORDED) for other in respellings(lower))
    if spelled_out := _ABBREVIATIONS.get(name.replace(".", "")):
        yield spelled_out, Route.REWORDED
    if country := _IRREGULAR_DEMONYMS.get(lower):
        yield country, Route.DEMONYM
    elif lower.count(" ") < 2 and (demonym := _DEMONYM.fullmatch(lower)):
        yield from ((demonym[1] + ending, Route.DEMONYM) for ending in _DEMONYM_ENDINGS[demonym[2]])
