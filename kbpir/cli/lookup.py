"""`kbpir lookup`"""

import logging
from contextlib import closing
from typing import Annotated

import typer

from kbpir.cli.common import IndexOption
from kbpir.options import Flavour


def command(
    name: Annotated[str, typer.Argument(metavar="NAME", show_default=False)],
    flavour: Annotated[
        Flavour,
        typer.Option(
            help="exct: as written. lnrm: other cases, accents and punctuation. fuzz: the nearest spellings. "
            "cascade: exct, or else lnrm."
        ),
    ] = "cascade",
    index: IndexOption = None,
) -> None:
    """Show what a name may mean, and on what evidence.

    A line holds a score, a title, its evidence and the id to link to (NIL outside the KB), between tabs.
    t: a title, redirect or alias. c: the same, or with a qualifier. d: listed on a disambiguation page.
    w: Wikipedia's links with this anchor. W: external links.
    """
    from kbpir.engines.locations import open_engine, store_at
    from kbpir.formats.terminal_table import printable
    from kbpir.linking.papers.dictionary_table import dictionary_table

    with closing(open_engine(store_at(index))) as engine:
        rows = dictionary_table(engine, name, flavour)
    for row in rows:
        typer.echo("\t".join(map(printable, row)))
    if not rows:
        hint = "" if flavour == "fuzz" else "; --flavour fuzz finds near spellings"
        hint += "; `kbpir explain` also tries shortened and reordered names"
        logging.getLogger("kbpir").info("The dictionary (%s) has nothing for %r%s", flavour, name, hint)
