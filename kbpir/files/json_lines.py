"""JSON Lines, and the same objects saved as one JSON value."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec

from kbpir.errors import InputError
from kbpir.files.paths import PathLike
from kbpir.files.rows import Row, strictly
from kbpir.files.streams import MAX_CHARACTERS, Reading, TextFile, open_text

MAX_DEPTH = 100

_TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep"
_ONE_VALUE = re.compile(r"\[\s*(\{|\]$|$)|\{$")
_SURROGATE = re.compile("[\ud800-\udfff]")


def read_json_lines(path: PathLike, encoding: str | None = None) -> Iterator[Row]:
    """Each object with its place. The first bad line is an error."""
    with open_text(Path(path), Reading(encoding)) as file:
        yield from strictly(json_rows(file, file.lines()))


def json_rows(file: TextFile, lines: Iterator[str]) -> Iterator[Row | InputError]:
    is_first = True
    for number, line in enumerate(lines, 1):
        # Files joined by `cat` keep their byte-order marks.
        line = line.lstrip("\ufeff")
        if not line or line.isspace():
            continue
        if is_first and _ONE_VALUE.match(line.strip()):
            yield from _rows_of_one_value(file, chain([line], lines), number)
            return
        is_first = False
        try:
            yield _row(f"{file.name}, line {number}", _parse(file, line.rstrip(), number))
        except InputError as error:
            yield error


def _rows_of_one_value(file: TextFile, lines: Iterable[str], number: int) -> Iterator[Row | InputError]:
    kept, size = [], 0
    for line in lines:
        kept.append(line)
        size += len(line)
        if size > MAX_CHARACTERS:
            raise InputError(
                f"{file.name}: one JSON value of over {MAX_CHARACTERS:,} characters; use JSON Lines"
            )
    value = _parse(file, "".join(kept), number)
    for position, item in enumerate(value if isinstance(value, list) else [value], 1):
        try:
            yield _row(f"{file.name}, item {position}", item)
        except InputError as error:
            yield error


def _row(place: str, value: Any) -> Row:
    if not isinstance(value, dict):
        raise InputError(f'{place}: expected a JSON object, such as {{"id": ...}}')
    return Row(place, value)


def _parse(file: TextFile, text: str, line: int) -> Any:
    try:
        try:
            value = msgspec.json.decode(text)
        except (msgspec.DecodeError, UnicodeError):
            file.check(text, line)
            value = _parse_as_python_writes(text)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        place = f"{file.name}, line {line + error.lineno - 1}"
        raise InputError(f"{place}: not valid JSON at column {error.colno}: {cause}") from None
    except ValueError:
        raise InputError(f"{file.name}, line {line}: a number is too long") from None
    except RecursionError:
        raise InputError(f"{file.name}, line {line}: {_TOO_DEEP}") from None
    if text.count("[") + text.count("{") > MAX_DEPTH and _is_too_deep(value):
        raise InputError(f"{file.name}, line {line}: {_TOO_DEEP}")
    return value


def _parse_as_python_writes(text: str) -> Any:
    """Takes NaN for an empty cell, and half an emoji for one character, so that offsets hold."""
    value = json.loads(text, parse_constant=lambda _: None)
    return json.loads(_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))


def _is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_DEPTH):
        inside = chain.from_iterable(item.values() if isinstance(item, dict) else item for item in level)
        level = [item for item in inside if isinstance(item, dict | list)]
        if not level:
            return False
    return True
