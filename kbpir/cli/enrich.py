"""`kbpir enrich`."""

from typing import Annotated

import typer
from typer import Argument, Option

from kbpir.cli.common import IndexOption, JobsOption
from kbpir.cli.link_options import with_link_options
from kbpir.options import LinkOptions


@with_link_options("detect", "top", "explain")
def command(
    *,
    source: Annotated[
        str,
        Argument(
            metavar="SOURCE",
            help="Your index: its name on the server of --index, or http(s)://host:port/name.",
        ),
    ],
    index: IndexOption = None,
    text_field: Annotated[
        str, Option(metavar="FIELD", help="The documents' text; dots reach inside.")
    ] = "text",
    query: Annotated[
        str | None, Option("--query", metavar="QUERY", help="Only these documents: JSON, or Lucene's syntax.")
    ] = None,
    target_field: Annotated[
        str, Option(metavar="FIELD", help="The field that gets the entities.")
    ] = "entities",
    target_index: Annotated[
        str | None, Option(metavar="NAME", help="Write to this index, and leave SOURCE as it is.")
    ] = None,
    jobs: JobsOption = None,
    options: LinkOptions,
) -> None:
    """Add entities to the documents of your own Elasticsearch or OpenSearch index. Run it again to resume."""
    from msgspec.structs import asdict

    from kbpir import Linker
    from kbpir.enrich.run import Enrichment
    from kbpir.enrich.source import source_at
    from kbpir.enrich.targets import FieldTarget, IndexTarget
    from kbpir.parallel import available_cores

    with Linker.open(index, **asdict(options)) as linker:
        documents = source_at(source, linker.store, text_field, query)
        target = (
            IndexTarget(documents, target_index, target_field)
            if target_index
            else FieldTarget(documents, target_field)
        )
        counts = Enrichment(linker, documents, target, jobs or available_cores()).run()
    typer.echo("Documents " + ", ".join(f"{name}: {count:,}" for name, count in counts.items()), err=True)
