"""Telling a disambiguation page by its title or templates. A page_props file does it for any language."""

import re

_QUALIFIERS = tuple(
    f"({word})"
    for word in (
        "disambiguation", "Begriffsklärung", "homonymie", "desambiguación", "desambiguação", "desambiguació",
        "disambigua", "doorverwijspagina", "ujednoznacznienie", "olika betydelser", "andre betydninger",
        "flertydig", "täsmennyssivu", "rozcestník", "egyértelműsítő lap", "dezambiguizare", "anlam ayrımı",
        "disambiguasi", "định hướng", "значения", "значення", "αποσαφήνιση", "פירושונים", "توضيح",
        "ابهام‌زدایی", "曖昧さ回避", "消歧义", "消歧義", "동음이의",
    )
)  # fmt: skip
_TEMPLATES = frozenset((
    "disambig", "disambiguation", "disamb", "disambig-cleanup", "disambiguation cleanup", "dab", "dmbox",
    "hndis", "hndis-cleanup", "geodis", "numberdis", "mathdab", "schooldis", "roaddis", "hospitaldis",
    "begriffsklärung", "homonymie", "patronymie", "toponymie", "desambiguación", "desambiguação", "desambig",
    "desambiguació", "disambigua", "dp", "dpintro", "ujednoznacznienie", "förgrening", "gren", "pekerside",
    "flertydig", "täsmennyssivu", "rozcestník", "egyért", "dezambiguizare", "anlam ayrımı", "disambiguasi",
    "trang định hướng", "неоднозначность", "многозначность", "неоднозначність", "αποσαφήνιση", "פירושונים",
    "توضيح", "ابهام‌زدایی", "aimai", "曖昧さ回避", "消歧义", "消歧義", "동음이의",
))  # fmt: skip
# "Airport disambiguation" marks a page; "Italic disambiguation" only styles a title.
_TEMPLATE_FAMILY = re.compile(r"(?!italic |needs |r (?:to|from) ).* disambiguation")
_MAGIC_WORD = "__DISAMBIG__"


def is_disambiguation(title: str, wikitext: str, templates: list[tuple[str, str]]) -> bool:
    if title.endswith(_QUALIFIERS) or ("_" in wikitext and _MAGIC_WORD in wikitext):
        return True
    return bool(templates) and any(
        name in _TEMPLATES or (name.endswith("ation") and _TEMPLATE_FAMILY.fullmatch(name))
        for name, _ in templates
    )
