"""Options that several commands share. Command modules import the heavy parts inside their function."""

from typing import Annotated

import typer

IndexOption = Annotated[
    str | None,
    typer.Option(
        "--index",
        metavar="LOC",
        help="A folder, or http(s)://host:port/prefix. Default: $KBPIR_INDEX, or else ./kbpir-index.",
    ),
]
IdFieldOption = Annotated[
    str | None, typer.Option(metavar="FIELD", help="The documents' field or column of ids. Default: id.")
]
TextFieldOption = Annotated[
    list[str] | None,
    typer.Option(metavar="FIELD", help="That of their text; repeat to join several. Default: text."),
]
JobsOption = Annotated[
    int | None, typer.Option("--jobs", "-j", min=1, metavar="N", help="Processes to use. Default: all cores.")
]
