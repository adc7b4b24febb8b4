"""Own KBs and small wikis drawn from an index of Wikipedia, to train and measure on other indexes."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any, Literal
from xml.sax.saxutils import escape

import numpy as np

from kbpir import Linker, build_index
from kbpir.engines.protocol import Engine
from kbpir.engines.schema import Category, Kind
from kbpir.ragged import Array
from kbpir.text.names import personal_parts, unqualified
from kbpir.training.facts import defining_words
from kbpir.training.labelled import Labelled
from kbpir.training.pages import LinkingPage

Style = Literal["described", "brief", "facts", "titles", "names"]

REGISTER_SIZE = 40_000


def articles(engine: Engine, categories: Iterable[Category] = tuple(Category)) -> Array:
    facts = engine.entities(np.arange(engine.manifest.entity_count))
    return np.flatnonzero((facts["kind"] == Kind.TARGET) & np.isin(facts["category"], list(categories)))


def register_members(engine: Engine, seed: int, notable: bool = False) -> Array:
    """People and organisations, drawn at random; if `notable`, from the most linked half."""
    everyone = articles(engine, (Category.PERSON, Category.ORGANISATION, Category.TEAM))
    everyone = everyone[: max(len(everyone) // 2, REGISTER_SIZE)] if notable else everyone
    return np.sort(np.random.default_rng(seed).choice(everyone, REGISTER_SIZE, replace=False))


def exported_index(
    engine: Engine, numbers: Array, style: Style, folder: Path, aliases: Mapping[str, list[str]] | None = None
) -> Engine:
    """An index of these articles as a KB whose ids are their titles. One that is there already is reused."""
    if not folder.exists():
        source = folder.with_suffix(".jsonl")
        source.parent.mkdir(parents=True, exist_ok=True)
        with source.open("w", encoding="utf-8") as file:
            for row in _rows(engine, numbers, style):
                file.write(json.dumps(row | {"aliases": (aliases or {}).get(row["id"], [])}) + "\n")
        build_index(source, folder)
        source.unlink()
    return Linker.open(folder).engine


def small_wiki(engine: Engine, pages: Sequence[LinkingPage], language: str, folder: Path) -> Engine:
    """An index of these pages alone, with their prose and its links. One that is there already is reused."""
    if not folder.exists():
        source = folder.with_suffix(".xml")
        source.parent.mkdir(parents=True, exist_ok=True)
        written = (
            f"<page><title>{escape(page.title)}</title><ns>0</ns><id>{page.entity}</id>"
            f"<revision><text>{escape(_wikitext(engine, page.prose))}</text></revision></page>\n"
            for page in pages
        )
        source.write_text(f"<mediawiki>\n{''.join(written)}</mediawiki>\n", encoding="utf-8")
        build_index(source, folder, language=language)
        source.unlink()
    return Linker.open(folder).engine


def _wikitext(engine: Engine, prose: Labelled) -> str:
    pieces, reached = [], 0
    for (start, end), label in zip(
        prose.spans(), engine.labels(np.array(prose.entities, np.int64)), strict=True
    ):
        pieces.append(f"{prose.text[reached:start]}[[{label.title}|{prose.text[start:end]}]]")
        reached = end
    return ("".join(pieces) + prose.text[reached:]).replace("\n", "\n\n")


def _rows(engine: Engine, numbers: Array, style: Style) -> Iterator[dict[str, Any]]:
    """ "described" has the title and first paragraph; "titles" only the title; the others the bare name."""
    random = Random(0)
    categories = engine.entities(numbers)["category"].tolist()
    for label, record, category in zip(
        engine.labels(numbers), engine.records(numbers), categories, strict=True
    ):
        lead, name = record.text.partition("\n")[0], unqualified(label.title)
        if style == "described":
            yield {"id": label.id, "name": label.title, "description": lead}
        elif style == "brief":
            definition = lead.partition(". ")[0]
            yield {"id": label.id, "name": name, "description": definition.partition(" is ")[2] or definition}
        elif style == "facts":
            parts = personal_parts(name) if category == Category.PERSON else []
            name = f"{parts[1]}, {parts[0]}" if len(parts) == 2 and random.random() < 0.5 else name
            name += random.choice(["", " Ltd", " Inc."]) if category == Category.ORGANISATION else ""
            words = defining_words(label.title, lead, "en")
            kind = Category(category).name.lower() if category else ""
            yield {
                "id": label.id,
                "name": name,
                "type": kind,
                "about": " ".join(random.sample(words, min(len(words), 4))),
            }
        else:
            yield {"id": label.id, "name": label.title if style == "titles" else name}


def restricted(rows: list[dict[str, Any]], engine: Engine) -> list[dict[str, Any]]:
    """Gold documents in which what the index lacks is NIL."""
    ids = list({mention["entity"] for row in rows for mention in row["mentions"]} - {None})
    lacking = {name for name, number in zip(ids, engine.numbers(ids), strict=True) if number is None}
    return [
        row
        | {
            "mentions": [
                m | {"entity": None, "cluster": m["entity"]} if m["entity"] in lacking else m
                for m in row["mentions"]
            ]
        }
        for row in rows
    ]
