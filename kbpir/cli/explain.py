from collections.abc import Iterator
from typing import Annotated

import typer
from msgspec.structs import asdict, replace

from kbpir.cli.common import IdFieldOption, IndexOption, TextFieldOption
from kbpir.cli.link_options import with_link_options
from kbpir.documents import Document
from kbpir.errors import InputError
from kbpir.options import LinkOptions
from kbpir.results import LinkedDocument


@with_link_options("explain", "detect", "fields")
def command(
    *,
    name: Annotated[str, typer.Argument(help="The name to explain.")],
    inputs: Annotated[
        list[str] | None, typer.Argument(metavar="[INPUT]...", help="Files, folders or - that mention it.")
    ] = None,
    text: Annotated[str | None, typer.Option(help="Its context, instead of a file.")] = None,
    index: IndexOption = None,
    id_field: IdFieldOption = None,
    text_field: TextFieldOption = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON Lines, as `link --explain` does.")
    ] = False,
    options: LinkOptions,
) -> None:
    """Show a name's candidates: how each was found, its evidence, and the words that counted."""
    from kbpir import Linker
    from kbpir.formats.document_fields import as_document
    from kbpir.formats.inputs import InputOptions, read_documents
    from kbpir.formats.outputs import Layout, render

    if not name.strip():
        raise InputError("the name to explain is empty")
    if inputs and text is not None:
        raise InputError("give files or --text, not both")
    fields = InputOptions(id_field=id_field, text_fields=tuple(text_field or ()))
    texts = read_documents(inputs, fields) if inputs else [Document("text", name if text is None else text)]
    documents = (as_document({"id": one.id, "text": one.text, "mentions": [name]}, 0) for one in texts)
    mentioning = [
        one for one in documents if not inputs or (one.mentions and one.mentions[0].start is not None)
    ]
    if not mentioning:
        raise InputError(f"{', '.join(inputs or ())}: {name!r} does not occur")
    with Linker.open(index, **asdict(replace(options, explain=True))) as linker:
        linked = linker.link_many(mentioning)
        shown = (
            render("jsonl", linked, Layout())
            if as_json
            else ("\n".join(_lines(one)) + "\n" for one in linked)
        )
        for piece in shown:
            typer.echo(piece, nl=False)


def _lines(document: LinkedDocument) -> Iterator[str]:
    from kbpir.formats.terminal_table import printable

    (link,) = document.mentions
    place = "" if link.start is None else f" at {link.start}-{link.end}"
    yield printable(f"{document.id}: {link.name}{place} is {link.entity or 'NIL'} ({link.score:.2f})")
    for rank, candidate in enumerate(link.candidates or (), 1):
        title = candidate.title or "none of these"
        target = "" if candidate.entity == candidate.title else f" [{candidate.entity or 'not in the KB'}]"
        yield f"{rank:>3}. {candidate.score:.3f}  {printable(title + target)}"
        details = {
            "found by": candidate.routes,
            "evidence": [f"{kind} {value:g}" for kind, value in (candidate.evidence or {}).items() if value],
            "context": candidate.context_words,
        }
        yield from (
            f"{'':12}{kind}: {printable(', '.join(items))}" for kind, items in details.items() if items
        )
