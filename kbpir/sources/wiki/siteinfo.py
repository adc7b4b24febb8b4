"""What a dump's header says of its wiki."""

import codecs
import re
from pathlib import Path
from typing import Any

from lxml import etree

from kbpir.errors import InputError
from kbpir.files.streams import open_bytes
from kbpir.sources.records import Site
from kbpir.sources.wiki.chunks import PAGE_START

_HEAD_BYTES = 1 << 17
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
# Every wiki answers to the English names, besides its own.
_CANONICAL_NAMESPACES = {
    "media": -2, "special": -1, "talk": 1, "user": 2, "user talk": 3, "project": 4, "project talk": 5,
    "file": 6, "image": 6, "file talk": 7, "image talk": 7, "mediawiki": 8, "mediawiki talk": 9,
    "template": 10, "template talk": 11, "help": 12, "help talk": 13, "category": 14, "category talk": 15,
}  # fmt: skip
_BEFORE_TITLE = re.compile(r"https?://[^/]+/(?:wiki/|.*?index\.php(?:/|\?title=))|https?://.+/")


def read_site(path: Path) -> Site:
    with open_bytes(path) as file:
        head = file.read(_HEAD_BYTES).partition(PAGE_START)[0]
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError(f"{path}: the dump was saved as UTF-16; use the original file, which is UTF-8")
    parser = etree.XMLPullParser(["start"], resolve_entities=False)
    try:
        parser.feed(head)
        root: Any = next((element for _, element in parser.read_events()), None)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{path}: the dump's header is not well-formed XML ({error.msg})") from None
    if root is None or etree.QName(root).localname != "mediawiki":
        raise InputError(f"{path}: not a MediaWiki XML dump (it doesn't start with <mediawiki>)")
    namespaces = {
        element.text.strip().lower(): int(element.get("key"))
        for element in root.iter("{*}namespace")
        if element.text and re.fullmatch(r"-?[0-9]{1,9}", element.get("key", ""))
    }
    article_url = _BEFORE_TITLE.match(root.findtext(".//{*}base", "").strip())
    return Site(
        language=root.get(_XML_LANG) or root.findtext(".//{*}dbname", "").partition("wik")[0] or "en",
        article_url=article_url[0] if article_url else "",
        namespaces=_CANONICAL_NAMESPACES | namespaces,
        capital_titles=root.findtext(".//{*}case") != "case-sensitive",
    )
