"""`kbpir eval`"""

import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kbpir.errors import InputError

if TYPE_CHECKING:
    from kbpir.evaluation import Alignment, Annotations

log = logging.getLogger("kbpir")


def command(
    gold: Annotated[Path, typer.Argument(metavar="GOLD", help="Labelled JSON Lines, or a TAC key.")],
    predictions: Annotated[
        list[Path],
        typer.Argument(
            metavar="PREDICTIONS...", help="Results of `kbpir link`, as jsonl or tac; - for stdin."
        ),
    ],
    as_json: Annotated[
        bool, typer.Option("--json", help="Print a JSON object per run, one to a line.")
    ] = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a report, with the errors in context.")
    ] = None,
    queries: Annotated[
        Path | None, typer.Option(metavar="Q.xml", help="The queries of a TAC key, for names and context.")
    ] = None,
    documents: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="The documents of those queries; repeatable.")
    ] = None,
) -> None:
    """Score runs against gold labels. Later runs are compared with the first."""
    from kbpir.evaluation import read_annotations, summary
    from kbpir.evaluation.reading import with_queries
    from kbpir.files.paths import label
    from kbpir.files.rows import strictly

    if (queries is None) != (documents is None):
        raise InputError("--queries and --documents go together")
    inputs = [gold, *predictions, *filter(None, [queries]), *(documents or ())]
    if html and any(html.resolve().is_relative_to(path.resolve()) for path in inputs):
        raise InputError(f"{html}: the report would be written over, or among, the inputs")
    labels = read_annotations(gold)
    if not labels.mentions:
        raise InputError(f"{label(gold)}: no labelled mentions")
    if queries and documents:
        from kbpir.formats.tac_queries import read_queries

        labels = with_queries(labels, strictly(read_queries(queries, documents)))

    paths = list(dict.fromkeys(predictions))
    short = [label(Path(path.name)) for path in paths]
    names = short if len(set(short)) == len(short) else list(map(label, paths))
    runs = summary.summarise({name: _aligned(labels, path) for name, path in zip(names, paths, strict=True)})
    if html:
        from kbpir.evaluation.report import html_report
        from kbpir.formats.result_file import ResultFile

        with ResultFile(html, None, resume=False) as file:
            file.write(html_report(label(Path(gold.name)), labels.texts, runs))
    typer.echo("\n".join(map(json.dumps, summary.as_json(runs)) if as_json else summary.as_lines(runs)))


def _aligned(labels: "Annotations", path: Path) -> "Alignment":
    from kbpir.evaluation import align, read_annotations
    from kbpir.files.paths import label

    alignment = align(labels, read_annotations(path))
    if ignored := alignment.ignored:
        found, wanted = (one.query or one.document for one in (ignored[0], labels.mentions[0]))
        log.warning(
            "%s: not scored: %d mentions with ids, such as %r, that are not gold ids, such as %r",
            label(path), len(ignored), found, wanted,
        )  # fmt: skip
    return alignment
