"""An article's wikitext turned into prose, links and names, in a fixed number of linear passes.

A pass runs only if the character that starts its markup is there: looking for one character is many times
faster than any pattern, and short pages have little markup.
"""

import re

from kbpir.sources.records import Page, Site
from kbpir.sources.wiki.blocks import strip_lists, strip_media, strip_tables
from kbpir.sources.wiki.disambiguation import is_disambiguation
from kbpir.sources.wiki.infobox import MAX_NAME_CHARACTERS, read_infobox
from kbpir.sources.wiki.inline import bold_spans, drop_empty_brackets, strip_inline
from kbpir.sources.wiki.links import find_links, resolve_links
from kbpir.sources.wiki.tags import strip_tags
from kbpir.sources.wiki.templates import replace_templates

_SPACES = re.compile("  +")
_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*+\n\s*+")
# Keeps a link that one piece leaves open from running on into the next.
_LINK_STOPPER = "\n[[\n"


def read_article(page_id: int, title: str, wikitext: str, site: Site) -> Page:
    page = Page(id=page_id, title=title)
    aside: list[str] = []
    templates: list[tuple[str, str]] = []
    text = wikitext
    if "<" in text:
        text = strip_tags(text, aside)
    if "{" in text:
        text = replace_templates(text, templates)
    page.is_disambiguation = is_disambiguation(title, text, templates)
    if templates:
        page.infobox, page.infobox_names, page.facts = read_infobox(templates, site)
        aside += [body for _, body in templates if "[" in body]
        text = text.replace(" ,", ",")
    if "[" in text and ":" in text:
        text = strip_media(text, site, aside)
    text = strip_lists(strip_tables("\n" + text, aside), aside)
    if "'" in text and "'''" in text:
        page.bold_names = _bold_names(text, site)
    page.text, page.links = resolve_links(drop_empty_brackets(_paragraphs(strip_inline(text))), site)
    if aside:
        page.links += find_links(_LINK_STOPPER.join(aside), site)
    return page


def _paragraphs(text: str) -> str:
    """A paragraph per line, with single spaces."""
    text = text.strip()
    if "\n" in text:
        text = "\n".join([part.rstrip().replace("\n", " ") for part in _PARAGRAPH_BREAK.split(text)])
    return _SPACES.sub(" ", text.replace("\t", " ").replace("\xa0", " "))


def _bold_names(text: str, site: Site) -> list[str]:
    first = next((part for part in _PARAGRAPH_BREAK.split(text, 10) if strip_inline(part).strip()), "")
    names = (resolve_links(strip_inline(span), site)[0] for span in bold_spans(first))
    tidied = (" ".join(name.split()).strip(" ,;:") for name in names)
    # A single bold letter spells out an acronym, unless it is a word of a script such as Chinese.
    return [
        name
        for name in dict.fromkeys(tidied)
        if 0 < len(name) <= MAX_NAME_CHARACTERS and (len(name) > 1 or not name.isascii())
    ]
