"""A page's infobox: its kind, its facts and the names that it gives the subject."""

import re
from typing import NamedTuple

from kbpir.sources.records import Site
from kbpir.sources.wiki.blocks import strip_media
from kbpir.sources.wiki.inline import drop_empty_brackets, strip_inline
from kbpir.sources.wiki.links import resolve_links
from kbpir.sources.wiki.templates import Arguments, replace_templates, split_arguments
from kbpir.sources.wiki.titles import MEDIA_SUFFIXES

MAX_INFOBOX_CHARACTERS = 50_000
MAX_FACT_CHARACTERS = 300
MAX_NAME_CHARACTERS = 100

# mwparserfromhell takes quadratic time on unclosed markup, so it is given only so many openers.
_MAX_OPENERS = 500
_HIDDEN_TAG = "\uffff"  # Never in XML.
_NESTED = re.compile(r"\[\[[^\[\]]*+\[|\{\|")
_INFOBOX = re.compile(
    r"infobo[xk]s?|infokast|taxobox|speciesbox|^(?:chem|drug|geo)box|^ficha\b|^info/|^infotaula|^infocaseta|"
    r"^bio$|bilgi kutusu|^карточка|^картка|基礎情報|信息框|정보$|^صندوق معلومات|^جعبه اطلاعات|^thông tin"
)
_NOT_INFOBOX = re.compile(
    r"cit|sidebar|navbox|image|immagin|quot|issues|map|chart|weather|climat|persondata|personendaten|#|list"
)
_FIELD_ON_A_LINE = re.compile(r"\n *+\|[^=|\n]++=")
_MIN_FIELDS = 6
_NAME_FIELD = re.compile(
    r"(?:(?:official|native|other|full|birth|common|short|long|conventional ?long|former|trade|trading|legal|"
    r"company|club|stage|ring|pen|real|alt|alternate|alternative|show|player|nick) ?)?names?(?: other)?|"
    r"alias(?:es)?|also known as|aka|abbreviation|abbr|acronym|pseudonym|binomial|"
    r"naam|bijnaam|volledige naam|nome(?: ?completo| ?ufficiale)?|soprannom[ei]|pseudonimo|sigla|"
    r"nom(?: de naissance| complet| officiel)?|surnom|nombre(?: completo| de nacimiento| oficial)?|apodo|"
    r"spitzname|kurzname|geburtsname|namn|navn|nimi|nazwa|имя|название|прозвище|名前|名称|姓名|이름"
)
_LAYOUT_FIELD = re.compile(
    r"image|img|immagin|imagen|afbeelding|bild|photo|logo|caption|didascalia|onderschrift|signature|\bmap|"
    r"pushpin|size|width|upright|colou?r|style|\balt$|\bflag|\bseal|footnotes|module|embed|\blat|\blong?(?:[dms]|itude)\b|"
    r"coord|website|url|blank|\bref"
)
_ITEM_BREAK = re.compile(r"<(?:br|li|hr)\b[^<>]*+>|(?:^|\n)[ \t]*+[*#:;]++|\n", re.IGNORECASE)
_REMARK = re.compile(r"\([^()]*+\)")
_LABEL = re.compile(r"(?<![^;])\w++: ")
_NAME_BREAK = re.compile(r";| / |\" ?\"")
_LIST_FIELD = re.compile(r"names|nick|alias|known as|aka|bijnaam|soprannom|surnom|apodo|spitzname|прозвище")


class Infobox(NamedTuple):
    kind: str
    names: list[str]
    facts: dict[str, str]


def read_infobox(templates: list[tuple[str, str]], site: Site) -> Infobox:
    """The first infobox among a page's templates, each given as its name and body."""
    kind, body = _find_infobox(templates, site)
    names: list[str] = []
    facts = {}
    fields = _split_fields(replace_templates(body[:MAX_INFOBOX_CHARACTERS], []))
    if kind == "bio":
        # Italian Wikipedia's template for people.
        fields["Nome"] = f"{fields.get('Nome', '')} {fields.pop('Cognome', '')}"
    for key, value in fields.items():
        if not value or key.isdigit() or value.lower().endswith(MEDIA_SUFFIXES):
            continue
        field = key.lower().replace("_", " ").replace("-", " ")
        is_name = _NAME_FIELD.fullmatch(field.rstrip("0123456789 "))
        if (is_name or not _LAYOUT_FIELD.search(field)) and (items := _items_of(value, site)):
            facts[key] = ", ".join(items)[:MAX_FACT_CHARACTERS]
            if is_name:
                # Under a plain name stand titles and honours, not further names.
                names += _names_in(
                    items[:1] if field == "name" else items, is_list=bool(_LIST_FIELD.search(field))
                )
    return Infobox(kind, list(dict.fromkeys(names)), facts)


def _find_infobox(templates: list[tuple[str, str]], site: Site) -> tuple[str, str]:
    for name, body in templates:
        if _INFOBOX.search(name) and "=" in body:
            return name, body
    if site.language != "en":
        # Many wikis name an infobox after its subject alone; it is then known by its place and shape.
        for name, body in templates[:5]:
            if len(_FIELD_ON_A_LINE.findall(body)) >= _MIN_FIELDS and not _NOT_INFOBOX.search(name):
                return name, body
    return "", ""


def _split_fields(body: str) -> Arguments:
    """Pipes within a picture's caption or a table separate no fields; telling them apart takes a parser."""
    if _NESTED.search(body) and body.count("[") + body.count("{") <= _MAX_OPENERS:
        import mwparserfromhell

        # Tags shield no pipe, and unclosed ones are what the parser is slowest at.
        source = "{{" + body.replace("<", _HIDDEN_TAG) + "}}"
        parsed = mwparserfromhell.parse(source, skip_style_tags=True).nodes[0]
        if isinstance(parsed, mwparserfromhell.nodes.Template):
            return {
                str(field.name).strip(): str(field.value).strip().replace(_HIDDEN_TAG, "<")
                for field in parsed.params
            }
    return split_arguments(body)


def _items_of(value: str, site: Site) -> list[str]:
    if "{|" in value:
        return []
    if ":" in value:
        value = strip_media(value, site, [])
    text, _ = resolve_links(drop_empty_brackets(strip_inline(_ITEM_BREAK.sub("\n", value))), site)
    return [item for line in text.split("\n") if (item := " ".join(line.split()).strip(" ,"))]


def _names_in(items: list[str], is_list: bool) -> list[str]:
    """A comma separates nicknames, but belongs to a name such as "Apple Computer, Inc."."""
    text = _REMARK.sub("", ";".join(items))
    if is_list:
        text = _LABEL.sub("", text).replace(",", ";")
    names = (name.strip(' ,"“”«»') for name in _NAME_BREAK.split(text))
    return [
        " ".join(name.split())
        for name in names
        if len(name) <= MAX_NAME_CHARACTERS and any(map(str.isalpha, name)) and not name.endswith(":")
    ]
