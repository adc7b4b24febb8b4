"""`kbpir kibana`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from kbpir.cli.common import IndexOption


def command(
    url: Annotated[str | None, Argument(metavar="URL", help="Kibana, such as http://localhost:5601.")] = None,
    index: IndexOption = None,
    space: Annotated[str | None, Option(metavar="ID", help="Install into this Kibana space.")] = None,
    export: Annotated[
        Path | None, Option(metavar="FILE", help="Write the saved objects as NDJSON; - for standard output.")
    ] = None,
) -> None:
    """Install data views, saved searches and a dashboard for an index on a server."""
    from kbpir.engines.elastic.batches import lines
    from kbpir.engines.elastic.store import server_layout
    from kbpir.engines.locations import store_at
    from kbpir.errors import InputError
    from kbpir.kibana.install import install
    from kbpir.kibana.views import saved_objects

    if not url and not export:
        raise InputError("give Kibana's URL, or --export FILE")
    objects = saved_objects(server_layout(store_at(index), "Kibana"))
    if export == Path("-"):
        typer.echo(lines(*objects), nl=False)
    elif export:
        export.write_bytes(lines(*objects))
    if url:
        typer.echo(
            f"Installed {len(objects)} objects. The dashboard: {install(url, space, objects)}", err=True
        )
