"""The one way to read a table, whatever it is saved as."""

from collections.abc import Iterator
from pathlib import Path

from kbpir.errors import InputError
from kbpir.files.delimited import delimited_rows
from kbpir.files.json_lines import json_rows
from kbpir.files.paths import JSON, WORKBOOKS
from kbpir.files.rows import Row, Wanted, missing_column
from kbpir.files.streams import Reading, TextFile, open_text


def read_table(path: Path, suffix: str, wanted: Wanted, reading: Reading) -> Iterator[Row | InputError]:
    """Yields the error of a row that can't be read, and raises that of a file."""
    if suffix in WORKBOOKS:
        from kbpir.files.workbooks import workbook_rows

        yield from workbook_rows(path, wanted, reading)
        return
    with open_text(path, reading) as file:
        if suffix in JSON:
            yield from _objects(file, wanted)
        else:
            yield from delimited_rows(file, wanted, "," if suffix == ".csv" else "\t")


def _objects(file: TextFile, wanted: Wanted) -> Iterator[Row | InputError]:
    """Any object may lack a field, so only the file's end shows that none has it."""
    found: dict[str, object] = {}
    for row in json_rows(file, file.lines()):
        if isinstance(row, Row):
            found.update(row.values)
        yield row
    if error := missing_column(file.name, found, wanted):
        raise error
