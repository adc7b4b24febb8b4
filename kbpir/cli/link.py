"""`kbpir link`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from kbpir.cli.columns import with_columns
from kbpir.cli.common import IdFieldOption, IndexOption, JobsOption, TextFieldOption
from kbpir.cli.link_options import with_link_options
from kbpir.formats.names import InputFormat, OutputFormat
from kbpir.options import LinkOptions
from kbpir.sources.records import Columns

SOME_UNREADABLE = 3


@with_columns
@with_link_options()
def command(
    *,
    inputs: Annotated[
        list[str], Argument(metavar="INPUT...", help="Files, folders, or - for standard input.")
    ],
    index: IndexOption = None,
    kb: Annotated[
        list[Path] | None, Option(metavar="SOURCE", help="Index this small KB on the fly; repeatable.")
    ] = None,
    queries: Annotated[
        Path | None, Option(metavar="FILE", help="Answer these TAC queries; INPUT is their corpus.")
    ] = None,
    input_format: Annotated[InputFormat | None, Option(help="Default: by each file's suffix.")] = None,
    id_field: IdFieldOption = None,
    text_field: TextFieldOption = None,
    output_format: Annotated[
        OutputFormat | None,
        Option("--format", "-f", help="Default: by the suffix of -o; table on a terminal; or else jsonl."),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write here; it appears when complete.")
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Go on with an interrupted run to the same -o.")] = False,
    no_nil: Annotated[bool, Option("--no-nil", help="Leave out the names that are NIL.")] = False,
    keep: Annotated[
        list[str] | None, Option(metavar="FIELD", help="csv: copy this field of the documents; repeatable.")
    ] = None,
    nil_clusters: Annotated[
        bool, Option("--nil-clusters", help="tac: write NIL with a cluster's number.")
    ] = False,
    jobs: JobsOption = None,
    options: LinkOptions,
    columns: Columns,
    input_sheet: Annotated[
        str | None, Option(metavar="NAME", help="The documents' sheet, where --sheet is that of --kb.")
    ] = None,
    input_encoding: Annotated[
        str | None, Option(metavar="NAME", help="The documents' encoding, where --encoding is that of --kb.")
    ] = None,
    trace: Annotated[
        bool, Option("--trace", help="Record every candidate on the server, for Kibana.")
    ] = False,
    trace_run: Annotated[str | None, Option(metavar="NAME", help="What to call the traced run.")] = None,
    trace_sample: Annotated[
        float, Option(min=0, max=1, metavar="FRACTION", help="The share of documents to trace.")
    ] = 1.0,
) -> None:
    """Link the names in documents to the index's entries, or to NIL.

    Exits with 3 if some documents could not be read and the rest were linked.
    """
    from msgspec.structs import replace

    from kbpir.cli.link_run import LinkRun, Tracing
    from kbpir.errors import InputError
    from kbpir.files.streams import Reading
    from kbpir.formats.inputs import InputOptions

    if kb and index:
        raise InputError("give --index or --kb, not both")
    if not kb and replace(columns, sheet=None, encoding=None) != Columns():
        raise InputError(
            "the --...-column options describe --kb; for documents, use --id-field and --text-field"
        )
    # A register in cp1252 must not have its encoding forced on documents in UTF-8.
    if kb:
        reading = Reading(input_encoding, input_sheet, "--input-")
    else:
        reading = Reading(input_encoding or columns.encoding, input_sheet or columns.sheet)
    run = LinkRun(
        inputs=inputs,
        queries=queries,
        input_options=InputOptions(
            format=input_format, id_field=id_field, text_fields=tuple(text_field or ()), reading=reading
        ),
        index=index,
        kb=kb or [],
        columns=columns,
        options=options,
        jobs=jobs,
        tracing=Tracing(trace_run, trace_sample) if trace or trace_run or trace_sample < 1 else None,
        output=None if output == Path("-") else output,
        output_format=output_format,
        resume=resume,
        no_nil=no_nil,
        kept=tuple(keep or ()),
        nil_clusters=nil_clusters,
    )
    if run.execute():
        raise typer.Exit(SOME_UNREADABLE)
