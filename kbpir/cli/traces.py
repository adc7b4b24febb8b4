"""`kbpir traces`."""

from typing import Annotated

import typer

from kbpir.cli.common import IndexOption


def command(
    index: IndexOption = None,
    delete: Annotated[str | None, typer.Option(metavar="RUN", help="Delete this run's records.")] = None,
) -> None:
    """List the runs that `link --trace` recorded on a server, or delete one."""
    from kbpir.engines.locations import store_at
    from kbpir.traces import delete_run, list_runs

    store = store_at(index)
    if delete is not None:
        typer.echo(f"Deleted {delete_run(store, delete):,} records", err=True)
        return
    runs = list_runs(store)
    typer.echo("run\tstarted\tmentions\trecords")
    for run in runs:
        typer.echo("\t".join(map(str, run)))
