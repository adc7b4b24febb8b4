"""Links: `[[target]]`, `[[target|label]]` and the letters that trail them."""

import re

from kbpir.sources.records import Site, WikiLink
from kbpir.sources.wiki.inline import strip_inline
from kbpir.sources.wiki.templates import replace_templates
from kbpir.sources.wiki.titles import canonical_title, decode_entities, link_kind

# Small letters of the cased scripts, and the letters of those that are written with spaces but no case.
_TRAIL = "".join(filter(str.islower, map(chr, range(0x61, 0x588)))).translate({0xAA: "", 0xB5: "", 0xBA: ""})
_TRAIL += "\u05d0-\u05ea\u0621-\u065f\u0671-\u06d3\u0900-\u0963\u0971-\u0d7f\u10d0-\u10fa"
_LINK = re.compile(
    r"\[\[([^\[\]|\n<>{}]{1,500}+)"  # The target.
    r"(?:\|([^\[\]]*+(?:\[[^\[\]]*+\][^\[\]]*+)*))?"  # The label, which may hold single brackets.
    rf"\]\]([{_TRAIL}]*+)"
)
_QUALIFIER = re.compile(r" ?\([^()]*\)$|, .*")
_LABEL_MARKUP = re.compile(r"[<{\n&]|''|  ")


def resolve_links(text: str, site: Site) -> tuple[str, list[WikiLink]]:
    """Turn text whose only markup is links and entities into what a reader sees, and those links."""
    has_entities = "&" in text
    if "[" not in text and "]" not in text:
        return decode_entities(text) if has_entities else text, []
    parts = _LINK.split(text)
    between = parts[::4]
    leftover = "".join(between)
    if "[" in leftover or "]" in leftover:
        between = [part.replace("[[", "").replace("]]", "") for part in between]
    if has_entities:
        between = [decode_entities(part) if "&" in part else part for part in between]
    shown = [between[0]]
    position = len(between[0])
    links = []
    for target, label, trail, after in zip(parts[1::4], parts[2::4], parts[3::4], between[1:], strict=True):
        label = (label or _default_label(target, label)) + trail
        if has_entities and "&" in label:
            label = decode_entities(label)
        anchor = label.strip()
        if anchor and (title := _article_title(target, site)):
            start = position if anchor is label else position + label.index(anchor)
            links.append(WikiLink(title, anchor, start, start + len(anchor)))
        shown += label, after
        position += len(label) + len(after)
    return "".join(shown), links


def find_links(wikitext: str, site: Site) -> list[WikiLink]:
    """The links of wikitext that is not prose."""
    links = []
    for target, label, trail in (link.groups() for link in _LINK.finditer(wikitext)):
        if title := _article_title(target, site):
            anchor = (label or _default_label(target, label)) + trail
            if _LABEL_MARKUP.search(anchor):
                anchor = " ".join(decode_entities(strip_inline(replace_templates(anchor, []))).split())
            if anchor := anchor.strip():
                links.append(WikiLink(title, anchor, -1, -1))
    return links


def _article_title(target: str, site: Site) -> str:
    if ":" in target and link_kind(target, site) != "article":
        return ""
    return canonical_title(target, site.capital_titles)


def _default_label(target: str, label: str | None) -> str:
    """An empty label is the pipe trick: `[[Boston, Lincolnshire|]]` shows "Boston"."""
    target = target.removeprefix(":")
    return target if label is None else _QUALIFIER.sub("", target)
