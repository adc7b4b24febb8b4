"""MediaWiki XML dumps: `split_dump` cuts one into chunks, and `read_pages` reads a chunk in any process."""

import re
from collections.abc import Iterator

from lxml import etree

from kbpir.errors import InputError
from kbpir.sources.records import Page, Site, Skipped
from kbpir.sources.wiki.article import read_article
from kbpir.sources.wiki.chunks import MAX_PAGE_BYTES, PAGE_END, PAGE_START, Chunk, read_xml, split_dump
from kbpir.sources.wiki.redirects import redirect_target
from kbpir.sources.wiki.siteinfo import read_site
from kbpir.sources.wiki.titles import canonical_title, decode_entities, link_kind, namespace_of

__all__ = ["Chunk", "read_pages", "read_site", "split_dump"]

MAX_TEXT_CHARACTERS = 8_000_000
"""Four times what Wikipedia lets anyone save."""

_TITLE = re.compile(rb"<title>([^<]{1,1000})")
_HOLE = bytes(512)
_TOO_LARGE = "page too large"


def read_pages(chunk: Chunk, site: Site) -> Iterator[Page | Skipped]:
    # Pages are parsed without the file's DOCTYPE, so none can use an entity, from outside or within.
    parser = etree.XMLParser(
        resolve_entities=False, huge_tree=True, remove_comments=True, remove_pis=True, collect_ids=False
    )
    for xml in read_xml(chunk):
        try:
            pages = etree.fromstring(b"<pages>%b</pages>" % xml, parser)
        except etree.XMLSyntaxError:
            if _HOLE in xml:
                raise InputError(f"{chunk.path}: the dump is corrupt (part of it is zeros)") from None
            yield from _read_one_by_one(xml, parser, site)
        else:
            for page in pages.iterchildren("page"):
                yield _read_page(page, site)


def _read_one_by_one(xml: bytes, parser: etree.XMLParser, site: Site) -> Iterator[Page | Skipped]:
    for rest in xml.split(PAGE_START)[1:]:
        content, end, after = rest.partition(PAGE_END)
        try:
            yield _read_page(etree.fromstring(PAGE_START + content + end, parser), site)
        except etree.XMLSyntaxError:
            too_large = len(PAGE_START + content) > MAX_PAGE_BYTES
            yield Skipped(_title_in(content), _TOO_LARGE if too_large else "malformed XML")
        for headless in after.split(PAGE_END)[:-1]:
            yield Skipped(_title_in(headless), "malformed XML")


def _title_in(xml: bytes) -> str:
    title = _TITLE.search(xml)
    return decode_entities(title[1].decode(errors="replace")) if title else "(no title)"


def _read_page(page: etree._Element, site: Site) -> Page | Skipped:
    name = number = ""
    namespace = redirect = None
    revisions = []
    for child in page:
        match child.tag:
            case "title":
                name = child.text or ""
            case "ns":
                namespace = child.text
            case "id":
                number = child.text or ""
            case "revision":
                revisions.append(child)
            case "redirect":
                redirect = child.get("title", "")
    if namespace_of(name, site) if namespace is None else namespace.strip() != "0":
        return Skipped(name, "not in the article namespace", is_fault=False)
    title = canonical_title(name, site.capital_titles)
    if not title or not revisions:
        return Skipped(name or "(no title)", "page without a title or revision")
    revision = revisions[0] if len(revisions) == 1 else max(reversed(revisions), key=_timestamp)
    text = ""
    for child in revision:
        if child.tag == "text":
            text = child.text or ""
    if len(text) > MAX_TEXT_CHARACTERS:
        return Skipped(name, _TOO_LARGE)
    try:
        page_id = int(number or 0)
        target = redirect or redirect_target(text, is_marked=redirect is not None)
        if target is None:
            return read_article(page_id, title, text, site)
        if link_kind(target, site) != "article":
            return Skipped(name, "redirect out of the article namespace", is_fault=False)
        return Page(id=page_id, title=title, redirect=canonical_title(target, site.capital_titles) or title)
    except Exception as error:
        # One page must not end a build of hours; it is counted and named.
        return Skipped(name, f"unreadable page ({type(error).__name__})")


def _timestamp(revision: etree._Element) -> str:
    return revision.findtext("timestamp") or ""
