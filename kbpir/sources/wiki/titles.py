"""MediaWiki's rules for titles: which spellings name the same page, and which name no article."""

import html
import re
import unicodedata
from html.entities import html5
from typing import Literal
from urllib.parse import unquote

from kbpir.sources.records import Site

Kind = Literal["article", "file", "hidden", "elsewhere"]

_FILE_NAMESPACE, _CATEGORY_NAMESPACE = 6, 14
_ARTICLE_URL = re.compile(
    r"\s*(?:https?://[^/\s]+|(?://)?[\w.-]+\.wikipedia\.org)/"
    r"(?:(?:wiki|zh(?:-\w+)?)/(.*?)(?:\?\w+=.*)?|(?:w/)?index\.php\?(?:[^&]*&)*?title=([^&]*).*)",
    re.IGNORECASE | re.DOTALL,
)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|([A-Za-z][A-Za-z0-9]{1,31}));")
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")
# Capitals are left out so that "Re:Zero" and "CSI: Miami" stay articles.
_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(?:-[a-z]+){0,2}|simple")
_OTHER_PROJECTS = frozenset(
    "b c d m n q s v w arxiv bugzilla commons doi foundation hdl imdbname imdbtitle incubator iso639-3 "
    "mediawikiwiki meta mw phab species voy wikia wikibooks wikidata wikimedia wikinews wikipedia wikiquote "
    "wikisource wikispecies wikiversity wikivoyage wikt wiktionary wmf wp http https".split()
)
MEDIA_SUFFIXES = (".jpg", ".jpeg", ".png", ".svg", ".gif", ".tif", ".tiff", ".webp", ".ogg", ".ogv", ".webm")


def canonical_title(raw: str, capital_titles: bool = True) -> str:
    """The title that a link target or an article's URL stands for: "caf%C3%A9_noir#Use" gives "Café noir"."""
    if "/" in raw and (url := _ARTICLE_URL.fullmatch(raw)):
        raw = url[1] if url[1] is not None else url[2].replace("+", " ")
    if "%" in raw:
        raw = unquote(raw)
    if "&" in raw:
        raw = decode_entities(raw)
    if "#" in raw:
        raw = raw[: raw.index("#")]
    if not raw.isascii():
        raw = unicodedata.normalize("NFC", _DIRECTION_MARKS.sub("", raw))
    title = " ".join(raw.replace("_", " ").split())
    if title[:1] == ":":
        title = title.lstrip(": ")
    # Title case leaves Georgian alone, as MediaWiki does; "ß" has no capital of one letter.
    if capital_titles and title[:1].islower() and len(capital := title[0].title()) == 1:
        return capital + title[1:]
    return title


def decode_entities(text: str) -> str:
    """Unlike a browser, MediaWiki decodes only what ends in a semicolon: "R&notes" stays as it is."""
    return _ENTITY.sub(_character_of, text)


def _character_of(entity: re.Match[str]) -> str:
    character = html5.get(entity[0][1:], entity[0]) if entity[1] else html.unescape(entity[0])
    return " " if character.isspace() else character


def namespace_of(title: str, site: Site) -> int:
    prefix, colon, _ = title.partition(":")
    return site.namespaces.get(prefix.replace("_", " ").strip().lower(), 0) if colon else 0


def link_kind(target: str, site: Site) -> Kind:
    """What `[[target]]` does. A category or language link is hidden, unless a colon comes first."""
    target = target.strip()
    is_shown = target.startswith(":")
    target = target.lstrip(": ")
    prefix, colon, _ = target.partition(":")
    if not colon:
        return "article"
    namespace = namespace_of(target, site)
    # A dump doesn't list a namespace's aliases, such as "Bild" for "Datei".
    if namespace == _FILE_NAMESPACE or (not namespace and target.lower().endswith(MEDIA_SUFFIXES)):
        return "elsewhere" if is_shown else "file"
    if namespace:
        return "hidden" if namespace == _CATEGORY_NAMESPACE and not is_shown else "elsewhere"
    if prefix.lower() in _OTHER_PROJECTS:
        return "elsewhere"
    if _LANGUAGE_CODE.fullmatch(prefix):
        return "elsewhere" if is_shown else "hidden"
    return "article"
