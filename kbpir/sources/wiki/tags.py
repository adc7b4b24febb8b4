"""Comments, and the tags whose content is not ordinary wikitext: references, formulas, galleries, nowiki."""

import re

_DROPPED = (
    "ref", "references", "math", "chem", "ce", "score", "timeline", "graph", "hiero", "syntaxhighlight",
    "source", "pre", "templatedata", "mapframe", "maplink", "inputbox", "categorytree", "includeonly",
    "indicator", "style", "script",
)  # fmt: skip
_SET_ASIDE = ("gallery", "imagemap")
_CLOSERS = {name: re.compile(rf"</{name}\s*+>", re.I | re.A) for name in (*_DROPPED, *_SET_ASIDE, "nowiki")}
_OPENER = re.compile(rf"<(?:!--|({'|'.join(_CLOSERS)})(?:[\s/][^<>]*+)?>)", re.I | re.A)
_AS_ENTITIES = {ord(character): f"&#{ord(character)};" for character in "[]{}<>|'=*:!_"}
# Decodes to nothing, but until then keeps "[[bus]]<nowiki/>es" from being one link.
_NOTHING = "&#1;"


def strip_tags(text: str, aside: list[str]) -> str:
    """Wikitext without those. Captions are added to `aside`, for their links."""
    kept = []
    unclosed = set()
    position = 0
    while opener := _OPENER.search(text, position):
        start, inside = opener.span()
        kept.append(text[position:start])
        position = inside
        if opener[1] is None:
            end = text.find("-->", inside)
            position = end + 3 if end >= 0 else len(text)
            # A comment on a line of its own doesn't end a paragraph.
            if text[start - 1 : start] == text[position : position + 1] == "\n":
                position += 1
            continue
        name = opener[1].lower()
        if name == "nowiki" and text[start - 1 : start] in ("]", "'"):
            kept.append(_NOTHING)
        if text[inside - 2] == "/" or name in unclosed:
            continue
        closer = _CLOSERS[name].search(text, inside)
        if closer is None:
            # Searching again for each later opener would take quadratic time.
            unclosed.add(name)
            continue
        position = closer.end()
        if name == "nowiki":
            kept.append(text[inside : closer.start()].translate(_AS_ENTITIES))
        elif name in _SET_ASIDE:
            # The content lacks this tag's closer, so the recursion ends after one level for each name.
            aside.append(strip_tags(text[inside : closer.start()], aside))
    kept.append(text[position:])
    return "".join(kept)
