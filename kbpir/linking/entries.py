"""KB entries as users see them: by id, by name, and as the columns of a result."""

from collections.abc import Sequence
from urllib.parse import quote

import numpy as np

from kbpir.engines.manifest import Manifest
from kbpir.engines.protocol import Engine, TitleQuery
from kbpir.engines.schema import Kind, Label
from kbpir.errors import InputError
from kbpir.ragged import Array
from kbpir.results import KbEntry
from kbpir.text.folding import lnrm
from kbpir.text.stopwords import content_words
from kbpir.text.tokens import name_keys

_OWN_FIELDS = ("type", "description", "aliases")
_SEARCH_NOISE = (0, 1, 8)


def article_url(manifest: Manifest, label: Label) -> str | None:
    if not (manifest.article_url and label.article):
        return None
    return manifest.article_url + quote(label.article.replace(" ", "_"), safe="/:(),!*;@$")


def describe_entries(engine: Engine, numbers: Array) -> list[KbEntry]:
    """An article is described by its first paragraph and its infobox."""
    return [
        KbEntry(
            label.id,
            label.title,
            label.type,
            record.description or record.text.partition("\n")[0],
            record.aliases,
            record.facts or record.infobox,
            article_url(engine.manifest, label),
            label.wikidata or None,
        )
        for label, record in zip(engine.labels(numbers), engine.records(numbers), strict=True)
    ]


def search_entries(engine: Engine, name: str, limit: int) -> Array:
    words = tuple(content_words(name, engine.manifest.language))
    queries = [
        TitleQuery(words, "token", noise, targets_only=True, limit=3 * limit) for noise in _SEARCH_NOISE
    ]
    found = engine.senses(name_keys([name]))[0]["entity"].tolist()
    found += [hit.entity for hits in engine.search_titles(queries) for hit in hits]
    numbers = np.array(list(dict.fromkeys(found)), np.int64)
    return numbers[engine.entities(numbers)["kind"] == Kind.TARGET][:limit]


def check_fields(engine: Engine, fields: Sequence[str]) -> None:
    known = (*_OWN_FIELDS, *engine.manifest.fact_names)
    for field in fields:
        if lnrm(field) not in map(lnrm, known):
            raise InputError(f"--field {field!r}: the KB has no such column; it has {', '.join(known[:40])}")


def chosen_fields(engine: Engine, numbers: Sequence[int], fields: Sequence[str]) -> dict[int, dict[str, str]]:
    """Headers match whatever their case and spacing, though the exact spelling comes first."""
    if not fields:
        return {}
    chosen = {}
    for number, entry in zip(numbers, describe_entries(engine, np.array(numbers, np.int64)), strict=True):
        own = dict(zip(_OWN_FIELDS, (entry.type, entry.description, "|".join(entry.aliases)), strict=True))
        values = own | entry.facts
        loose = {lnrm(name): value for name, value in values.items()}
        chosen[number] = {field: values.get(field, loose.get(lnrm(field), "")) for field in fields}
    return chosen
