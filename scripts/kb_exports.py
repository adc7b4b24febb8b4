"""Own KBs drawn from an index of Wikipedia, to train and measure on indexes that have no links."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from random import Random
from typing import Any, Literal

import numpy as np

from kbpir import Linker, build_index
from kbpir.engines.protocol import Engine
from kbpir.engines.schema import Category, Kind
from kbpir.ragged import Array
from kbpir.text.names import personal_parts, unqualified
from kbpir.text.stopwords import content_words

Style = Literal["described", "brief", "facts", "names"]

REGISTER_SIZE = 40_000


def articles(engine: Engine, categories: Iterable[Category] = tuple(Category)) -> Array:
    facts = engine.entities(np.arange(engine.manifest.entity_count))
    return np.flatnonzero((facts["kind"] == Kind.TARGET) & np.isin(facts["category"], list(categories)))


def register_members(engine: Engine, seed: int, notable: bool = False) -> Array:
    """People and organisations, drawn at random; if `notable`, from the most linked two thirds."""
    everyone = articles(engine, (Category.PERSON, Category.ORGANISATION, Category.TEAM))
    everyone = everyone[: len(everyone) * 2 // 3] if notable else everyone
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


def _rows(engine: Engine, numbers: Array, style: Style) -> Iterator[dict[str, Any]]:
    """ "described" has the title and first paragraph; the others have the bare name and less or no text."""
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
            words = [
                word
                for word in content_words(lead[:300], "en")
                if word not in name.lower() and word.isalpha()
            ]
            kind = Category(category).name.lower() if category else ""
            yield {
                "id": label.id,
                "name": name,
                "type": kind,
                "about": " ".join(random.sample(words, min(len(words), 4))),
            }
        else:
            yield {"id": label.id, "name": name}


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
