"""From `Tables` to the documents that index_mappings/ describes."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any

import msgspec
import numpy as np

from kbpir.engines.elastic import rows
from kbpir.engines.elastic.features import feature_objects
from kbpir.engines.elastic.rows import TITLE_HIT, signed
from kbpir.engines.schema import Category, Evidence, Kind, Label, Record, Variant
from kbpir.engines.tables import Tables, id_hash
from kbpir.ragged import Array
from kbpir.text.folding import lnrm
from kbpir.text.phonetics import metaphone_codes
from kbpir.text.stopwords import content_words

Document = dict[str, Any]

_SHOWN_SENSES = 10
_ENTITIES_AT_ONCE = 500


def entity_documents(tables: Tables, step: range, features: Array, in_kb: Array) -> Iterator[Document]:
    # Records lie in blocks in another order, so reading many at once is far cheaper than the rest.
    records = iter(tables.records(np.arange(step.start, step.stop)))
    for first in step[::_ENTITIES_AT_ONCE]:
        numbers = np.arange(first, min(first + _ENTITIES_AT_ONCE, step.stop))
        entities, vectors = tables.entities(numbers), tables.vectors(numbers)
        for number, entity, packed, label, record, terms, vector, links, contexts in zip(
            numbers.tolist(),
            _as_dicts(entities),
            _as_bytes(entities),
            tables.labels(numbers),
            islice(records, len(numbers)),
            feature_objects(tables, features, vectors, entities["length"]),
            rows.VECTORS.split(vectors),
            rows.IN_LINKS.split(tables.in_links(numbers)),
            rows.CONTEXTS.split(tables.link_contexts(numbers)),
            strict=True,
        ):
            document = {"key": number, **_readable(entity, label, record), "in_kb": bool(in_kb[number])}
            if vector:
                document["terms"] = terms
            packed_label = msgspec.msgpack.encode(label)
            yield document | {
                "packed": {"entity": packed, "label": packed_label, **vector, **links, **contexts}
            }


def _readable(entity: dict[str, Any], label: Label, record: Record) -> Document:
    fields = label._asdict() | {
        "kind": Kind(entity["kind"]).name.lower(),
        "category": entity["category"] and Category(entity["category"]).name.lower(),
        "in_links": entity["in_links"],
        "popularity": entity["popularity"],
        "description": record.description,
        "aliases": record.aliases,
        # As lists, since their names are the user's and their order matters.
        "facts": [{"name": name, "value": value} for name, value in record.facts.items()],
        "text": record.text,
        "infobox": [{"name": name, "value": value} for name, value in record.infobox.items()],
    }
    readable = {name: value for name, value in fields.items() if value}
    if entity["kind"] == Kind.TARGET:
        readable["id_hash"] = int.from_bytes(id_hash(label.id).to_bytes(8), signed=True)
    return readable


def name_documents(tables: Tables, step: range) -> Iterator[Document]:
    keys = np.array(tables.keys[step.start : step.stop])
    names, senses = tables.names(keys), tables.senses(keys)
    shown = senses.take(np.arange(len(keys)), _SHOWN_SENSES)
    meanings = (
        {"title": label.title, "links": links, "evidence": _evidence_names(evidence)}
        for label, links, evidence in zip(
            tables.labels(shown.values["entity"].astype(np.int64)),
            shown.values["links"].tolist(),
            shown.values["evidence"].tolist(),
            strict=True,
        )
    )
    for key, spellings, links, count, packed, packed_senses in zip(
        signed(keys),
        tables.spellings(keys),
        names["links"].tolist(),
        shown.lengths.tolist(),
        _as_bytes(names),
        rows.SENSES.split(senses),
        strict=True,
    ):
        form = lnrm(spellings[0])
        yield {
            "key": key,
            "spellings": spellings,
            "lnrm": form or None,
            "letters": len(form),
            "links": links,
            "senses": list(islice(meanings, count)),
            "packed": {"name": packed, "spellings": msgspec.msgpack.encode(spellings), **packed_senses},
        }


@cache
def _evidence_names(flags: int) -> list[str]:
    return [name.lower() for name, flag in Evidence.__members__.items() if flags & flag]


def word_documents(tables: Tables, step: range, features: Array) -> Iterator[Document]:
    terms = np.array(tables.terms[step.start : step.stop])
    counts = tables.words(terms)
    for term, word, readable, packed in zip(
        terms.tolist(),
        features[step.start : step.stop].tolist(),
        _as_dicts(counts),
        _as_bytes(counts),
        strict=True,
    ):
        yield {"key": term, "word": word.decode(), "in": readable, "packed": {"counts": packed, "word": word}}


def variant_documents(tables: Tables, first: int, variants: Sequence[Variant]) -> Iterator[Document]:
    language = tables.manifest.language
    labels = tables.labels(np.array([variant.entity for variant in variants], np.int64))
    for key, (variant, label) in enumerate(zip(variants, labels, strict=True), first):
        document: Document = {"key": key, "title": label.title, **variant._asdict()}
        packed = {}
        for field, words in (
            ("words", content_words(variant.spelling, language) if variant.is_title else []),
            ("sounds", metaphone_codes(variant.spelling, language)),
        ):
            if words:
                document |= {field: " ".join(words), f"{field}_count": len(words)}
                packed[f"by_{field}"] = np.array(
                    (variant.entity, len(words), variant.from_kb), TITLE_HIT
                ).tobytes()
        yield document | {"packed": packed}


def _as_dicts(items: Array) -> Iterator[dict[str, Any]]:
    return (dict(zip(items.dtype.names or (), item, strict=True)) for item in items.tolist())


def _as_bytes(items: Array) -> list[bytes]:
    return items.view(f"V{items.itemsize}").tolist()
