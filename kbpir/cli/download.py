"""`kbpir download`."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer


def command(
    wiki: Annotated[
        str, typer.Argument(metavar="WIKI", help="Such as simplewiki or dewiki, or a language code.")
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FOLDER", help="Where to put it. Default: ./WIKI-DATE."),
    ] = None,
    date: Annotated[
        datetime | None,
        typer.Option(
            "--date",
            formats=["%Y-%m-%d", "%Y%m%d"],
            metavar="YYYY-MM-DD",
            help="The dump's date. Default: the newest that is complete.",
        ),
    ] = None,
    mirror: Annotated[
        str, typer.Option("--mirror", metavar="URL", help="A server with the same layout as Wikimedia's.")
    ] = "https://dumps.wikimedia.org",
) -> None:
    """Download a Wikipedia for `kbpir index`, and print its folder. Run it again to resume."""
    from kbpir.sources.wiki.download import download_wiki

    print(download_wiki(wiki, mirror, output, date.date() if date else None))
