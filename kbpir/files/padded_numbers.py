"""Numbers that an XLSX file shows with leading zeros: the cell holds 1234, and its format says 00001234."""

import posixpath
import re
from collections.abc import Iterator
from zipfile import ZipFile

from lxml import etree

from kbpir.files.xml import Element, stream_elements

Mask = list[str | None]
"""A format's literal parts, with None for each digit."""
Masks = dict[tuple[int, int], Mask]
"""By row and column, from 0."""

_PART = r'(0)|"([^"]*)"|\\(.)|([-/ ()])'
_CELL = re.compile(r"([A-Z]+)(\d+)")


def padded_cells(archive: ZipFile, sheet: str) -> Masks:
    """The sheet is read a second time only if the workbook has such a format."""
    if not {"xl/styles.xml", "xl/workbook.xml"} <= set(archive.namelist()):
        return {}
    styles = _padding_styles(archive)
    masks: Masks = {}
    for cell in _elements(archive, _sheet_path(archive, sheet), "c") if styles else ():
        if cell.get("s") in styles and (place := _CELL.fullmatch(cell.get("r", ""))):
            column = sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(place[1])))
            masks[int(place[2]) - 1, column - 1] = styles[cell.get("s")]
    return masks


def padded(number: int, mask: Mask) -> str:
    """Digits fill the mask from the right, and its first place takes any that are left."""
    places = mask.count(None)
    digits = str(number).zfill(places)
    first = len(digits) - places + 1
    filling = iter([digits[:first], *digits[first:]])
    return "".join(next(filling) if part is None else part for part in mask)


def _padding_styles(archive: ZipFile) -> dict[str, Mask]:
    masks = {}
    for number_format in _elements(archive, "xl/styles.xml", "numFmt"):
        code = number_format.get("formatCode", "").partition(";")[0]
        parts = re.findall(_PART, code)
        if sum(bool(part[0]) for part in parts) > 1 and not re.sub(_PART, "", code):
            masks[number_format.get("numFmtId")] = [None if part[0] else "".join(part) for part in parts]
    return {
        str(style): masks[cell_format.get("numFmtId")]
        for formats in _elements(archive, "xl/styles.xml", "cellXfs")
        for style, cell_format in enumerate(formats)
        if cell_format.get("numFmtId") in masks
    }


def _sheet_path(archive: ZipFile, name: str) -> str:
    targets = {
        relation.get("Id"): relation.get("Target")
        for relation in _elements(archive, "xl/_rels/workbook.xml.rels", "Relationship")
    }
    return next(
        posixpath.join("/xl", targets[value]).lstrip("/")
        for sheet in _elements(archive, "xl/workbook.xml", "sheet")
        for key, value in sheet.items()
        if sheet.get("name") == name and etree.QName(key).localname == "id"
    )


def _elements(archive: ZipFile, member: str, tag: str) -> Iterator[Element]:
    with archive.open(member) as file:
        yield from stream_elements(file, member, tag)
