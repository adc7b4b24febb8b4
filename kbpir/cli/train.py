from pathlib import Path
from typing import Annotated

import typer

from kbpir.cli.common import IndexOption


def command(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="Where to write the model.")],
    labels: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="INPUT...", help="JSON Lines with an `entity` on each mention, or a TAC corpus."
        ),
    ] = None,
    index: IndexOption = None,
    from_links: Annotated[
        bool, typer.Option("--from-links", help="Learn from the index's own links.")
    ] = False,
    queries: Annotated[Path | None, typer.Option(metavar="FILE", help="TAC queries on that corpus.")] = None,
    key: Annotated[Path | None, typer.Option(metavar="FILE", help="Their answers.")] = None,
    model: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Start from this model. Default: the shipped one.")
    ] = None,
) -> None:
    """Adapt the ranker to your labels or your wiki; then link with --model."""
    from kbpir import train_model

    report = train_model(
        output, labels or (), index, from_links=from_links, queries=queries, key=key, model=model
    )
    typer.echo(
        f"Trained on {report.names:,} names. On a fifth held out, the top candidate was right for "
        f"{report.accuracy_before:.1%} before and {report.accuracy_after:.1%} after.",
        err=True,
    )
