from pathlib import Path
from typing import Annotated

import typer

from kbpir.cli.columns import with_columns
from kbpir.cli.common import IndexOption
from kbpir.sources.records import Columns


@with_columns
def command(
    columns: Columns,
    sources: Annotated[
        list[Path] | None, typer.Argument(metavar="SOURCE...", help="Entries to add, or to replace by id.")
    ] = None,
    index: IndexOption = None,
    delete: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Delete this entry; repeatable.")
    ] = None,
) -> None:
    """Add, change and delete KB entries in place, all or nothing."""
    from kbpir import update_index

    counts = update_index(sources or (), index, delete=delete or (), columns=columns).counts
    typer.echo("Added {added:,}, changed {changed:,}, deleted {deleted:,}".format_map(counts), err=True)
