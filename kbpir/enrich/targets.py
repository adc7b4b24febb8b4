"""Where the entities go: into a field of each document, or into an index of their own."""

import re
from collections.abc import Sequence
from hashlib import blake2b
from typing import Any, Protocol
from urllib.parse import quote

from kbpir.engines.elastic.batches import Fetched, get_many, lines
from kbpir.engines.elastic.layout import definition, ensure_index
from kbpir.enrich.source import Source, identity
from kbpir.errors import InputError

DEFAULT_FIELD = "entities"
STAMP = "kbpir_stamp"
"""A digest of the text, the index and the options that gave a result."""


class Target(Protocol):
    @property
    def fields(self) -> list[str]:
        """What it must see of each source document."""

    def prepare(self) -> None: ...

    def stamps(self, documents: Sequence[Fetched]) -> list[str | None]:
        """Of the results that the documents have."""

    def action(self, document: Fetched, result: dict[str, Any]) -> bytes:
        """For `_bulk`."""


class FieldTarget:
    def __init__(self, source: Source, field: str) -> None:
        self._source, self._field = source, _checked(field)
        self.fields = [field]
        if f"{source.text_field}.".startswith(f"{field}."):
            raise InputError(f"--target-field {field!r} would overwrite the text; name another")

    def prepare(self) -> None:
        for index, mapping in self._source.mappings().items():
            if "kbpir" in mapping.get("_meta", {}):
                raise InputError(f"{index}: is one of kbpir's own indexes")
            # An update writes the document anew from its `_source`.
            kept = mapping.get("_source", {})
            if kept.get("includes") or kept.get("excludes") or kept.get("enabled") is False:
                raise InputError(
                    f"{index}: updates would lose what its _source leaves out; use --target-index"
                )
            mapped = mapping.get("properties", {}).get(self._field)
            if mapped is not None and STAMP not in mapped.get("properties", {}):
                raise self._taken(index)
        added = {"properties": {self._field: definition("enriched")["mappings"]["properties"][DEFAULT_FIELD]}}
        self._source.server.call("PUT", f"{self._source.path}/_mapping", added)

    def stamps(self, documents: Sequence[Fetched]) -> list[str | None]:
        stamps = []
        for document in documents:
            value = (document.source or {}).get(self._field)
            if value is not None and not (isinstance(value, dict) and STAMP in value):
                raise self._taken(f"{document.index}, document {document.id}")
            stamps.append(value[STAMP] if value else None)
        return stamps

    def action(self, document: Fetched, result: dict[str, Any]) -> bytes:
        """Fails with 409 if the document has changed since it was read."""
        unchanged = {"if_seq_no": document.seq_no, "if_primary_term": document.primary_term}
        return lines({"update": identity(document) | unchanged}, {"doc": {self._field: result}})

    def _taken(self, place: str) -> InputError:
        return InputError(
            f"{place}: has a field {self._field!r} of its own; name another with --target-field"
        )


class IndexTarget:
    def __init__(self, source: Source, index: str, field: str) -> None:
        if not re.fullmatch(r"[^\W_][\w.+-]*", index) or index != index.lower():
            raise InputError(f"--target-index {index!r}: use lower-case letters, digits, '.', '_' and '-'")
        self._source, self._index, self._field = source, index, _checked(field)
        self.fields: list[str] = []

    def prepare(self) -> None:
        self._source.mappings()
        body = definition("enriched")
        properties = body["mappings"]["properties"]
        added = {self._field: properties.pop(DEFAULT_FIELD)}
        ensure_index(self._source.server, self._index, "enriched", body)
        self._source.server.call("PUT", f"/{quote(self._index)}/_mapping", {"properties": added})

    def stamps(self, documents: Sequence[Fetched]) -> list[str | None]:
        wanted = (self._place(document) | {"_source": [f"{self._field}.{STAMP}"]} for document in documents)
        found = get_many(self._source.server, wanted)
        return [(result.source or {}).get(self._field, {}).get(STAMP) for result in found]

    def action(self, document: Fetched, result: dict[str, Any]) -> bytes:
        fields = {"source_index": document.index, "source_id": document.id, self._field: result}
        return lines({"update": self._place(document)}, {"doc": fields, "doc_as_upsert": True})

    def _place(self, document: Fetched) -> dict[str, str]:
        """Documents of two indexes may have the same id."""
        key = blake2b(ascii(identity(document)).encode(), digest_size=16).hexdigest()
        return {"_index": self._index, "_id": key}


def _checked(field: str) -> str:
    if not re.fullmatch(r"[^\W_][\w-]*", field):
        raise InputError(f"--target-field {field!r}: use letters, digits, '_' and '-'")
    return field
