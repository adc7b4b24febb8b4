"""CSV and TSV, with whichever separator the header has."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from kbpir.errors import InputError
from kbpir.files.headers import HEADER_ROWS, find_header, named_rows
from kbpir.files.rows import Row, Wanted, missing_column
from kbpir.files.streams import MAX_CHARACTERS, TextFile

# How exports stop Excel from dropping leading zeros.
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')


def delimited_rows(file: TextFile, wanted: Wanted, usual: str) -> Iterator[Row | InputError]:
    """`usual` is the separator that the file's name suggests."""
    csv.field_size_limit(MAX_CHARACTERS)
    lines = file.lines()
    head = list(islice(lines, HEADER_ROWS))
    headers = {
        separator: find_header(csv.reader(head, delimiter=separator, skipinitialspace=True), wanted)
        for separator in usual + ",;\t|"
    }
    separator = max(headers, key=lambda separator: headers[separator][:2])
    header = headers[separator]
    if error := missing_column(file.name, header.cells, wanted):
        file.check("".join(head), 1)
        raise error
    above = csv.reader(head, delimiter=separator, skipinitialspace=True)
    list(islice(above, header.position + 1))
    file.check("".join(head[: above.line_num]), 1)
    # Elsewhere a leading space belongs to the cell, and offsets count it.
    is_spaced = f"{separator} " in head[above.line_num - 1]
    records = _records(file, chain(head[above.line_num :], lines), above.line_num + 1, separator, is_spaced)
    return named_rows(file.name, header.cells, records, wanted, has_decimal_commas=separator == ";")


def _records(
    file: TextFile, lines: Iterable[str], number: int, separator: str, is_spaced: bool
) -> Iterator[tuple[str, list[str]] | InputError]:
    taken: list[str] = []

    def noted() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    reader = csv.reader(noted(), delimiter=separator, skipinitialspace=is_spaced, strict=True)
    while True:
        number += len(taken)
        taken.clear()
        place = f"{file.name}, line {number}"
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            # Many programs write TSV with no quoting: "Weird Al" Yankovic is then a name.
            if separator != "\t" or len(taken) > 1:
                yield InputError(
                    f"{place}: a quoted cell is not closed, or has text after its closing quote"
                    + (f" (read up to line {number + len(taken) - 1})" if len(taken) > 1 else "")
                )
                continue
            cells = taken[0].rstrip("\r\n").split(separator)
        written = "".join(taken)
        if '="' in written:
            cells = [kept[1] if (kept := _KEPT_AS_TEXT.fullmatch(cell)) else cell for cell in cells]
        try:
            file.check(written, number)
            yield place, cells
        except InputError as error:
            yield error
