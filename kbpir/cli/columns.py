"""The options that say which of a user's columns hold what."""

from typing import Annotated

import typer

from kbpir.cli.option_groups import option_group
from kbpir.sources.records import Columns


def _column(option: str, description: str) -> object:
    return typer.Option(option, metavar="COLUMN", help=description)


_OPTIONS = {
    "id": Annotated[str | None, _column("--id-column", "The KB's column of ids. Default: id.")],
    "name": Annotated[
        list[str] | None,
        _column("--name-column", "Its column of names; repeat to join several. Default: name."),
    ],
    "aliases": Annotated[
        list[str] | None, _column("--alias-column", "Other names, |-separated; repeatable. Default: aliases.")
    ],
    "description": Annotated[
        list[str] | None, _column("--description-column", "Free text; repeatable. Default: description.")
    ],
    "type": Annotated[str | None, _column("--type-column", "The kind of entity. Default: type.")],
    "wikipedia": Annotated[
        str | None, _column("--wikipedia-column", "The title or URL of its article. Default: wikipedia.")
    ],
    "popularity": Annotated[
        str | None, _column("--popularity-column", "A number that favours an entry. Default: popularity.")
    ],
    "sheet": Annotated[
        str | None,
        typer.Option(
            "--sheet", metavar="NAME", help="A workbook's sheet, or '*'. Default: the one with the columns."
        ),
    ],
    "encoding": Annotated[
        str | None,
        typer.Option(
            "--encoding", metavar="NAME", help="Of text files that are not Unicode, such as cp1252."
        ),
    ],
}

with_columns = option_group("columns", Columns, _OPTIONS)
"""Decorates a command that has the parameter `columns: Columns`."""
