"""Finding a table's header, and naming the cells below it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from kbpir.errors import InputError
from kbpir.files.rows import Row, Wanted, column_key

HEADER_ROWS = 50
"""How far down a header may stand, below titles and notes."""


class Header(NamedTuple):
    """Of several rows, the greatest is the likeliest header."""

    matches: int
    """How many of the wanted columns it has."""
    width: int
    """How many of its cells are filled."""
    cells: Sequence[str]
    position: int


def find_header(rows: Iterable[Sequence[str]], wanted: Wanted) -> Header:
    """The first row with every wanted column or, for the message, the closest to one."""
    best = Header(0, 0, (), 0)
    for position, cells in enumerate(rows):
        keys = [column_key(cell) for cell in cells if 0 < len(cell) < 500]
        header = Header(sum(column_key(column) in keys for column in wanted), len(keys), cells, position)
        if header.matches == len(wanted):
            return header
        if header[:2] > best[:2]:
            best = header
    return best


def named_rows(
    name: str,
    header: Sequence[str],
    records: Iterable[tuple[str, list[str]] | InputError],
    wanted: Wanted,
    has_decimal_commas: bool = False,
) -> Iterator[Row | InputError]:
    """Empty rows are dropped, and so is the header where joined files repeat it."""
    columns = _distinct_columns(name, header, wanted)
    keys = [column_key(cell) for cell in header]
    for record in records:
        if isinstance(record, InputError):
            yield record
            continue
        place, cells = record
        if not any(map(str.strip, cells)) or _repeats(cells, keys):
            continue
        if any(map(str.strip, cells[len(columns) :])):
            yield InputError(
                f"{place}: {len(cells)} cells under {len(columns)} columns; "
                "a cell that holds the separator needs double quotes"
            )
        else:
            values = dict(zip_longest(columns, cells[: len(columns)], fillvalue=""))
            yield Row(place, values, has_decimal_commas)


def _repeats(cells: Sequence[str], keys: Sequence[str]) -> bool:
    pairs = zip(cells, keys, strict=False)
    return len(cells) == len(keys) and all(len(cell) < 500 and column_key(cell) == key for cell, key in pairs)


def _distinct_columns(name: str, header: Sequence[str], wanted: Wanted) -> list[str]:
    wanted_keys = set(map(column_key, wanted))
    seen: Counter[str] = Counter()
    columns = []
    for number, cell in enumerate(header, 1):
        column = " ".join(cell.split()) or f"column {number}"
        key = column_key(column)
        seen[key] += 1
        if seen[key] > 1 and key in wanted_keys:
            raise InputError(f"{name}: two columns are called {column!r}; rename one")
        columns.append(column if seen[key] == 1 else f"{column} ({seen[key]})")
    return columns
