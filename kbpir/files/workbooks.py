"""Excel and OpenDocument workbooks."""

import datetime
import io
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError, SheetVisibleEnum

from kbpir.errors import InputError
from kbpir.files.headers import HEADER_ROWS, Header, find_header, named_rows
from kbpir.files.padded_numbers import Mask, Masks, padded, padded_cells
from kbpir.files.paths import label
from kbpir.files.rows import Row, Wanted, column_key, missing_column
from kbpir.files.streams import Reading, open_bytes

ALL_SHEETS = "*"
"""Excel allows no such sheet name."""


def workbook_rows(path: Path, wanted: Wanted, reading: Reading) -> Iterator[Row | InputError]:
    name = label(path)
    with open_bytes(path) as file:
        content = io.BytesIO(file.read())
    try:
        with CalamineWorkbook.from_filelike(content) as workbook:
            sheets = [
                workbook.get_sheet_by_name(title, load_merged_cells=False)
                for title in _titles(name, workbook, reading)
            ]
    except PasswordError:
        raise InputError(f"{name}: the workbook has a password; save a copy without one") from None
    except CalamineError as error:
        raise InputError(f"{name}: not a readable workbook ({error})") from None
    for sheet, header in _tables(name, sheets, wanted, reading):
        place = f"{name}, sheet {sheet.name!r}" if len(workbook.sheet_names) > 1 else name
        rows = islice(enumerate(_cells(sheet, _masks(content, sheet.name)), 1), header.position + 1, None)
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
    headers = [find_header(islice(_cells(sheet, {}), HEADER_ROWS), wanted) for sheet in sheets]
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


def _masks(content: io.BytesIO, sheet: str) -> Masks:
    if not zipfile.is_zipfile(content):
        return {}
    with zipfile.ZipFile(content) as archive:
        return padded_cells(archive, sheet)


def _cells(sheet: CalamineSheet, masks: Masks) -> Iterator[list[str]]:
    """Every row from the first, so that their numbers are Excel's."""
    if sheet.end is None:
        return
    for number, row in enumerate(sheet.iter_rows()):
        yield [
            cell if isinstance(cell, str) else _as_text(cell, masks.get((number, column)))
            for column, cell in enumerate(row, sheet.end[1] + 1 - len(row))
        ]


def _as_text(cell: object, mask: Mask | None) -> str:
    """As Excel would write it in a CSV file, with ISO dates."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if mask and isinstance(cell, int | float) and cell >= 0 and float(cell).is_integer():
        return padded(int(cell), mask)
    if isinstance(cell, float):
        return f"{cell:.15G}"
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(cell)
