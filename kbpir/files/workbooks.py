"""Excel and OpenDocument workbooks."""

import datetime
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError, SheetVisibleEnum

from kbpir.errors import InputError
from kbpir.files.headers import HEADER_ROWS, Header, find_header, named_rows
from kbpir.files.paths import label
from kbpir.files.rows import Row, Wanted, column_key, missing_column
from kbpir.files.streams import Reading, open_bytes

ALL_SHEETS = "*"
"""Excel allows no such sheet name."""


def workbook_rows(path: Path, wanted: Wanted, reading: Reading) -> Iterator[Row | InputError]:
    name = label(path)
    try:
        with open_bytes(path) as file, CalamineWorkbook.from_filelike(file) as workbook:
            sheets = [workbook.get_sheet_by_name(title) for title in _titles(name, workbook, reading)]
    except PasswordError:
        raise InputError(f"{name}: the workbook has a password; save a copy without one") from None
    except CalamineError as error:
        raise InputError(f"{name}: not a readable workbook ({error})") from None
    for sheet, header in _tables(name, sheets, wanted, reading):
        place = f"{name}, sheet {sheet.name!r}" if len(workbook.sheet_names) > 1 else name
        rows = islice(enumerate(_cells(sheet), 1), header.position + 1, None)
        yield from named_rows(place, header.cells, ((f"{place}, row {n}", row) for n, row in rows), wanted)


def _titles(name: str, workbook: CalamineWorkbook, reading: Reading) -> list[str]:
    if reading.sheet is None or reading.sheet == ALL_SHEETS:
        return [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    titles = [title for title in workbook.sheet_names if column_key(title) == column_key(reading.sheet)]
    if not titles:
        found = ", ".join(map(repr, workbook.sheet_names))
        raise InputError(
            f"{name}: no sheet {reading.sheet!r}; found {found}; choose with {reading.option_prefix}sheet"
        )
    return [reading.sheet] if reading.sheet in titles else titles[:1]


def _tables(
    name: str, sheets: list[CalamineSheet], wanted: Wanted, reading: Reading
) -> list[tuple[CalamineSheet, Header]]:
    """The sheets that have the wanted columns."""
    headers = [find_header(islice(_cells(sheet), HEADER_ROWS), wanted) for sheet in sheets]
    closest = max(headers, key=lambda header: header[:2], default=None)
    if error := missing_column(name, closest.cells if closest else (), wanted):
        raise error
    tables = [pair for pair in zip(sheets, headers, strict=True) if pair[1].matches == len(wanted)]
    if len(tables) > 1 and reading.sheet != ALL_SHEETS:
        option = f"{reading.option_prefix}sheet"
        raise InputError(
            f"{name}: sheets {', '.join(repr(sheet.name) for sheet, _ in tables)} all have these columns; "
            f"choose one with {option}, or all with {option} '{ALL_SHEETS}'"
        )
    return tables


def _cells(sheet: CalamineSheet) -> Iterator[list[str]]:
    """Every row from the first, so that their numbers are Excel's."""
    if sheet.start is not None:
        for row in sheet.iter_rows():
            yield [cell if isinstance(cell, str) else _as_text(cell) for cell in row]


def _as_text(cell: object) -> str:
    """As Excel would write it in a CSV file, with ISO dates."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return f"{cell:.15G}"
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(cell)
