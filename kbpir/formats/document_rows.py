"""Which fields of a row hold a document's id and text."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from kbpir.errors import InputError
from kbpir.files.rows import Row, Wanted, column_key, missing_column

_ROWS_TRIED = 100


def wanted_fields(id_field: str | None, text_fields: Sequence[str]) -> Wanted:
    wanted = dict.fromkeys(text_fields or ["text"], "--text-field")
    return wanted | {id_field: "--id-field"} if id_field else wanted


def with_wanted_fields(rows: Iterator[Row | InputError], wanted: Wanted) -> Iterator[Row | InputError]:
    """JSON Lines has no header to check, and a wrong option must be one error, not one per line."""
    held: list[Row | InputError] = []
    errors = []
    for row in islice(rows, _ROWS_TRIED):
        held.append(row)
        error = missing_column(row.place, row.values, wanted) if isinstance(row, Row) else row
        if error is None:
            break
        errors.append(error)
    if len(errors) == _ROWS_TRIED:
        raise InputError(f"{errors[0]}; the file was given up after {_ROWS_TRIED} unreadable lines")
    yield from chain(held, rows)


def document_fields(row: Row, id_field: str | None, text_fields: Sequence[str]) -> dict[str, Any]:
    """The row under the names `id` and `text`. Several text fields are joined by a blank line."""
    values = row.values
    if not id_field and not text_fields and "text" in values and "id" in values:
        return values
    if error := missing_column(row.place, values, wanted_fields(id_field, text_fields)):
        raise error
    spelled = {column_key(field): field for field in values}
    id_name, *text_names = (
        field if field in values else spelled.get(column_key(field), field)
        for field in (id_field or "id", *(text_fields or ["text"]))
    )
    texts = [values[name] for name in text_names]
    # A field called `id` or `text` that was not chosen still passes through.
    fields = {
        f"input_{name}" if name in ("id", "text") else name: value
        for name, value in values.items()
        if name != id_name and name not in text_names
    }
    return fields | {"id": values.get(id_name), "text": texts[0] if len(texts) == 1 else _joined(texts, row)}


def _joined(texts: list[Any], row: Row) -> str:
    if not all(text is None or isinstance(text, str) for text in texts):
        raise InputError(f"{row.place}: each --text-field must hold text")
    return "\n\n".join(text or "" for text in texts)
