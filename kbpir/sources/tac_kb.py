"""The TAC-KBP reference knowledge base."""

import re
from collections.abc import Iterator
from pathlib import Path

from kbpir.files.xml import Element, elements, text_of
from kbpir.sources.records import Entry, Skipped
from kbpir.text.folding import tidy

_BLANK_LINE = re.compile(r"\n[ \t]*\n")


def read_tac_kb(path: Path) -> Iterator[Entry | Skipped]:
    for entity in elements(path, "entity"):
        place = f"{path}, line {entity.sourceline}"
        title = tidy(entity.get("wiki_title", "").replace("_", " "))
        identifier, name = entity.get("id", "").strip(), tidy(entity.get("name", "")) or title
        if not identifier or not name:
            yield Skipped(place, "no name" if identifier else "no id")
            continue
        yield Entry(
            id=identifier,
            name=name,
            description=_unwrapped(text_of(entity.find("{*}wiki_text")), name),
            type=entity.get("type", "").strip(),
            wikipedia=title,
            facts=_facts(entity),
            place=place,
        )


def _unwrapped(text: str, name: str) -> str:
    """A paragraph per line, without the heading that repeats the name."""
    paragraphs = [joined for paragraph in _BLANK_LINE.split(text) if (joined := " ".join(paragraph.split()))]
    return "\n".join(paragraphs[1:] if paragraphs[:1] == [name] else paragraphs)


def _facts(entity: Element) -> dict[str, str]:
    facts: dict[str, str] = {}
    for fact in entity.iterfind("{*}facts/{*}fact"):
        if value := tidy(text_of(fact)):
            name = fact.get("name", "").strip()
            facts[name] = f"{facts[name]}; {value}" if name in facts else value
    return facts
