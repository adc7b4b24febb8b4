"""Redirects in dumps older than 2012, which don't name a redirect's target outside its wikitext."""

import re

_REDIRECT = re.compile(r"\s*+[#＃]([^\W\d][^\[\]\n:]{0,30}+)[\s:]*+\[\[([^\[\]|\n]++)(?:\|[^\[\]]*+)?\]\]")
# How the magic word starts in each language. Any other "#word [[link]]" is an item of a numbered list.
_WORDS = (
    "redir", "weiterleitung", "doorverwijzing", "rinvi", "patrz", "przekieruj", "tam", "omdirigering",
    "ohjaus", "uudelleenohjaus", "přesměruj", "presmeruj", "átirányítás", "yönlendir", "alih", "đổi", "suuna",
    "preusmjeri", "preusmeritev", "peradresavimas", "pāradresācija", "tilvísun", "birzuzendu", "aanstuur",
    "alidirekti", "перенапр", "пренасочване", "виж", "преусмери", "ανακατευθυνση", "הפניה", "تحويل", "تغییر",
    "転送", "リダイレクト", "重定向", "넘겨주기", "เปลี่ยนทาง",
)  # fmt: skip


def redirect_target(wikitext: str, is_marked: bool) -> str | None:
    """`is_marked` says that the dump calls the page a redirect, so that any magic word will do."""
    match = _REDIRECT.match(wikitext)
    return match[2] if match and (is_marked or match[1].casefold().startswith(_WORDS)) else None
