"""Gold and runs from files: JSON Lines, or TAC's keys and answers."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from msgspec.structs import replace

from kbpir.documents import Document
from kbpir.errors import InputError
from kbpir.evaluation.annotations import Annotation, Annotations, annotate_placed
from kbpir.files.json_lines import json_rows
from kbpir.files.paths import PathLike, existing
from kbpir.files.rows import strictly
from kbpir.files.streams import UNICODE, TextFile, open_text

# Only TAC's own ids are known to hold no space.
_SPACED = re.compile(r"\S+ +(E\d+|NIL\d*)(?!\S)")
_QUOTED = re.compile(r'"[^"]+"\t.{0,10000}\s*$')
_HEADER_WORDS = {"query", "query_id", "query-id", "query id", "queryid", "id"}


def read_annotations(path: PathLike) -> Annotations:
    """The content tells which format it is."""
    with open_text(existing(path), UNICODE) as file:
        lines, head = file.lines(), []
        for line in lines:
            head.append(line)
            if not line.isspace():
                break
        if "".join(head).lstrip().startswith(("{", "[")):
            return annotate_placed(row[:2] for row in strictly(json_rows(file, chain(head, lines))))
        mentions = list(_tac_lines(file, chain(head, lines)))
    return Annotations(mentions, dict.fromkeys((one.document for one in mentions), ""))


def with_queries(key: Annotations, queries: Iterable[Document]) -> Annotations:
    """A TAC key, with the names and documents of its queries."""
    asked = {
        mention.query: (document, mention) for document in queries for mention in document.mentions or ()
    }
    found = Annotations([], {})
    for label in key.mentions:
        if label.query not in asked:
            raise InputError(f"the queries lack {label.query or label.name!r}, which the gold labels have")
        document, mention = asked[label.query]
        found.texts[str(document.id)] = document.text
        found.mentions.append(
            replace(label, document=str(document.id), start=mention.start, end=mention.end, name=mention.name)
        )
    return found


def _tac_lines(file: TextFile, lines: Iterable[str]) -> Iterator[Annotation]:
    """A key does not say which document a query is in, so each query counts as one."""
    seen: dict[str, int] = {}
    for number, line in enumerate(lines, 1):
        file.check(line, number)
        place = f"{file.name}, line {number}"
        cells = _cells(line)
        if not any(cells) or cells[0].startswith("#") or (not seen and cells[0].lower() in _HEADER_WORDS):
            continue
        if len(cells) < 2 or not all(cells[:2]):
            raise InputError(f"{place}: expected a query id, a tab and a link, or else JSON Lines")
        query, link, kind, *_ = *cells, ""
        if seen.setdefault(query, number) != number:
            raise InputError(f"{place}: the query {query!r} is also on line {seen[query]}")
        is_nil = link.startswith("NIL")
        yield Annotation(
            document=query,
            query=query,
            entity=None if is_nil else link,
            cluster=link if is_nil and link != "NIL" else None,
            type=kind or None,
        )


def _cells(line: str) -> list[str]:
    if _SPACED.match(line):
        return line.split()
    # A link may have quotes of its own, but a quoted query id comes from a spreadsheet.
    cells = next(csv.reader([line], delimiter="\t")) if _QUOTED.match(line) else line.split("\t")
    return [cell.strip() for cell in cells]
