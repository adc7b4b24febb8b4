from pathlib import Path
from typing import Annotated, Literal

import typer

from kbpir.cli.columns import with_columns
from kbpir.cli.common import IndexOption, JobsOption
from kbpir.sources.records import Columns


@with_columns
def command(
    sources: Annotated[
        list[Path],
        typer.Argument(
            metavar="SOURCE...", help="Dumps, TAC KB XML, CSV, TSV, XLSX, JSON Lines, or folders."
        ),
    ],
    columns: Columns,
    index: IndexOption = None,
    link_to: Annotated[
        Literal["kb", "all"],
        typer.Option(help="With a KB and Wikipedia: may the other articles be linked too?"),
    ] = "kb",
    anchors: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="External anchor counts: anchor, title, count, tab-separated."),
    ] = None,
    language: Annotated[
        str | None, typer.Option(metavar="CODE", help="Chooses the stop words. Default: the dump's, or en.")
    ] = None,
    free_text: Annotated[
        bool, typer.Option(help="Without it, only names, facts and anchor counts are indexed.")
    ] = True,
    jobs: JobsOption = None,
    shards: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="On a server: shards per index.")
    ] = None,
    replicas: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="On a server: copies of each.")
    ] = None,
) -> None:
    """Build an index from Wikipedia, your own knowledge base, or both."""
    from kbpir import build_index

    manifest = build_index(
        sources, index, columns=columns, link_to=link_to, anchors=anchors, language=language,
        free_text=free_text, jobs=jobs, shards=shards, replicas=replicas,
    )  # fmt: skip
    typer.echo(
        "Indexed " + ", ".join(f"{name}: {count:,}" for name, count in manifest.counts.items()), err=True
    )
