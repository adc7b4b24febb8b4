"""The `kbpir` program: its commands, and how it ends."""

import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from kbpir.errors import KbpirError

COMMANDS = (
    "index", "link", "eval", "update", "serve", "lookup", "explain", "info", "train", "enrich", "download",
    "kibana", "traces",
)  # fmt: skip
"""Each is the function `command` in the module of its name."""


def make_app(commands: Sequence[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
    )
    app.callback()(_program)
    for name in commands:
        app.command(name)(import_module(f"kbpir.cli.{name}").command)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"kbpir {version('kbpir')}")
        raise typer.Exit


def _program(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Link names in documents to Wikipedia or your own knowledge base, or say NIL."""


def main() -> None:
    # kbpir spreads work over processes; BLAS threads on top of them only compete.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    log = logging.getLogger("kbpir")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    try:
        make_app([name for name in sys.argv[1:2] if name in COMMANDS] or COMMANDS)(prog_name="kbpir")
    except KbpirError as error:
        sys.exit(f"kbpir: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"kbpir: {place}{error.strerror or error}")
