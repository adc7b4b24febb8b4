"""What every kind of table is read into."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from kbpir.errors import InputError

Item = TypeVar("Item")

Wanted = Mapping[str, str]
"""The columns that a table must have, each with the option that names it."""

_COLUMNS_LISTED = 30


class Row(NamedTuple):
    place: str
    """For messages: "kb.csv, row 7"."""
    values: dict[str, Any]
    """By column, as the file spells it."""
    has_decimal_commas: bool = False
    """Whether its file looks saved in a region that writes 1.234,5."""


def strictly(items: Iterable[Item | InputError]) -> Iterator[Item]:
    """Readers yield a bad record's error and go on. This raises it instead."""
    for item in items:
        if isinstance(item, InputError):
            raise item
        yield item


def as_text(value: object) -> str:
    """A cell, or any JSON value, as text."""
    if isinstance(value, str):
        return value.strip().replace("\r\n", "\n").replace("\r", "\n")
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "; ".join(filter(None, map(as_text, value)))
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    return "" if value is None else str(value)


@lru_cache(4096)
def column_key(column: str) -> str:
    """The same for "Reg No", "REG_NO" and " reg  no"."""
    plain = unicodedata.normalize("NFKC", column).casefold().replace("\ufeff", "").replace("\u200b", "")
    return " ".join(plain.replace("_", " ").lstrip("# ").split()) or column.strip()


def missing_column(place: str, found: Iterable[str], wanted: Wanted) -> InputError | None:
    columns = [column.strip() for column in found if column.strip()]
    keys = set(map(column_key, columns))
    missing = {column: option for column, option in wanted.items() if column_key(column) not in keys}
    if not missing:
        return None
    listed = ", ".join(repr(column[:60]) for column in columns[:_COLUMNS_LISTED]) or "none"
    return InputError(
        f"{place}: no column {' or '.join(map(repr, missing))}; "
        f"found {listed}{', ...' if len(columns) > _COLUMNS_LISTED else ''}; "
        f"choose with {' and '.join(dict.fromkeys(missing.values()))}"
    )
