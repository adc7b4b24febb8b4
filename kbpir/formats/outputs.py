"""The formats that results are written in."""

import sys
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path

from msgspec import Struct

from kbpir.errors import InputError
from kbpir.files.paths import COMPRESSED, WORKBOOKS
from kbpir.formats.names import OutputFormat
from kbpir.results import LinkedDocument

_MODULES: dict[OutputFormat, str] = {
    "jsonl": "jsonl",
    "table": "terminal_table",
    "csv": "spreadsheet",
    "tac": "tac_answers",
}
_BY_SUFFIX: dict[str, OutputFormat] = {".csv": "csv", ".html": "html", ".htm": "html", ".tab": "tac"}


class Layout(Struct, frozen=True, kw_only=True):
    fields: tuple[str, ...] = ()
    """The KB's columns that links carry."""
    kept: tuple[str, ...] = ()
    """The documents' own fields that get a column."""
    has_candidates: bool = False
    nil_clusters: bool = False
    is_continued: bool = False
    """The output already has its heading."""


def default_format(output: Path | None) -> OutputFormat:
    if output is None:
        return "table" if sys.stdout.isatty() else "jsonl"
    suffix = output.suffix.lower()
    if suffix in (*WORKBOOKS, *COMPRESSED):
        raise InputError(
            f"{output}: results are not written as {suffix}; use .csv, which Excel opens, or .jsonl"
        )
    return _BY_SUFFIX.get(suffix, "jsonl")


def render(name: OutputFormat, documents: Iterable[LinkedDocument], layout: Layout) -> Iterator[str]:
    """Except in `html`, a document's output is complete when the next document is asked for."""
    if name == "html":
        from kbpir.formats.html import html_report

        return html_report(documents)
    return import_module(f"kbpir.formats.{_MODULES[name]}").render(documents, layout)
