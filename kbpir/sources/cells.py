"""What the cells of a user's knowledge base mean."""

import ast
import re
from contextlib import suppress
from urllib.parse import unquote

from kbpir.errors import InputError
from kbpir.files.rows import Row, as_text

_ROUNDED_BY_EXCEL = re.compile(r"\d([.,]\d+)?E\+\d\d")
_QUOTED = r"""("[^"]*"|'[^']*')"""
_LIST = re.compile(rf"\[\s*({_QUOTED}\s*(,\s*{_QUOTED}\s*)*)?\]")
_ARTICLE_URL = re.compile(r"(?:https?://[^/]+|[\w.-]+\.wikipedia\.org)/wiki/([^#?]+)")
_NO_NUMBER = {"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"}
# The index keeps popularity in 32 bits, where a far larger number would be infinite.
_MOST_POPULAR = 1e30
_DIGIT_GROUPING = re.compile(r"[\s'’]")
_DECIMAL_POINT = re.compile(r"[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d+)?")
_DECIMAL_COMMA = re.compile(r"[1-9]\d{0,2}(\.\d{3}){2,}|[1-9]\d{0,2}(\.\d{3})+,\d+|\d+,\d+([eE][+-]?\d+)?")
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def identifier(cell: str, row: Row) -> str:
    if _ROUNDED_BY_EXCEL.fullmatch(cell):
        raise InputError(f"{row.place}: a spreadsheet has rounded the id to {cell}; store the ids as text")
    return cell


def names(value: object) -> list[str]:
    """From a list, a list as pandas writes it, or a cell with `|` or a line break between them."""
    if isinstance(value, list):
        return [as_text(item) for item in value]
    cell = as_text(value)
    if _LIST.fullmatch(cell):
        with suppress(SyntaxError, ValueError):
            return list(ast.literal_eval(cell))
    return cell.replace("\n", "|").split("|")


def article_title(cell: str) -> str:
    """From a title or an article's address."""
    address = _ARTICLE_URL.match(cell)
    return (unquote(address[1]) if address else cell).replace("_", " ")


class Popularities:
    """Reads one file's popularity cells. 12.500 and 12,500 are English unless the file shows otherwise."""

    def __init__(self) -> None:
        self._has_decimal_commas = False
        self._doubtful = ""

    def read(self, cell: str, row: Row) -> float:
        if cell.lower() in _NO_NUMBER:
            return 0.0
        digits = _DIGIT_GROUPING.sub("", cell)
        if _EITHER.fullmatch(digits):
            self._doubtful = self._doubtful or f"{row.place}: popularity {cell}"
        if _DECIMAL_POINT.fullmatch(digits):
            digits = digits.replace(",", "")
        elif _DECIMAL_COMMA.fullmatch(digits):
            digits = digits.replace(".", "").replace(",", ".")
            self._has_decimal_commas = True
        if self._doubtful and (self._has_decimal_commas or row.has_decimal_commas):
            raise InputError(f"{self._doubtful} can be read two ways; write it with no separator")
        with suppress(ValueError):
            if 0 <= (number := float(digits)) <= _MOST_POPULAR:
                return number
        raise InputError(f"{row.place}: popularity {cell[:40]!r} is not a number from 0 to {_MOST_POPULAR:g}")
