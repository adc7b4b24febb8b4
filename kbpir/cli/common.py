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
JobsOption = Annotated[
    int | None, typer.Option("--jobs", "-j", min=1, metavar="N", help="Processes to use. Default: all cores.")
]
