"""TAC-KBP queries, each as a document with one mention."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from kbpir.documents import Document, Mention
from kbpir.errors import InputError
from kbpir.files.paths import PathLike, file_names, label
from kbpir.files.streams import UNICODE, Reading
from kbpir.files.xml import Element, elements, text_of
from kbpir.formats.occurrences import first_occurrence, occurrences
from kbpir.formats.sgml import unescaped, without_markup
from kbpir.formats.tac_corpus import Corpus


class Query(NamedTuple):
    id: str
    name: str
    document: str
    start: int | None
    place: str


def read_queries(
    queries: PathLike, corpus: Iterable[PathLike], reading: Reading = UNICODE
) -> Iterator[Document | InputError]:
    """A query whose document is missing or unreadable yields that error."""
    return query_documents(parse_queries(Path(queries)), file_names(corpus), reading)


def parse_queries(path: Path) -> list[Query]:
    queries: dict[str, Query] = {}
    for element in elements(path, "query"):
        query = _query(element, f"{label(path)}, line {element.sourceline}")
        if query.id in queries:
            raise InputError(f"{query.place}: the query {query.id} is also at {queries[query.id].place}")
        queries[query.id] = query
    if not queries:
        raise InputError(f"{label(path)}: no <query> elements")
    return list(queries.values())


def query_documents(
    queries: list[Query], files: Iterable[str], reading: Reading
) -> Iterator[Document | InputError]:
    corpus = Corpus(files, {query.document for query in queries}, reading)
    for query in queries:
        try:
            text = without_markup(corpus.raw_text(query.document))
        except InputError as error:
            yield InputError(f"{query.place}: query {query.id}: {error}")
        else:
            yield Document(query.document, text, (_mention(query, text),))


def _query(element: Element, place: str) -> Query:
    name, document, start = (text_of(element.find(f"{{*}}{tag}")).strip() for tag in ("name", "docid", "beg"))
    identifier = element.get("id", "").strip()
    if not (identifier and name and document):
        raise InputError(f"{place}: a query needs an id, a <name> and a <docid>")
    if start and not start.isdecimal():
        raise InputError(f"{place}: <beg> must be a whole number, not {start[:40]!r}")
    return Query(
        identifier, " ".join(unescaped(name).split()), document, int(start) if start else None, place
    )


def _mention(query: Query, text: str) -> Mention:
    """Some published spans are off by one, so `<beg>` only chooses among the name's occurrences."""
    if (start := query.start) is None:
        span = first_occurrence(text, query.name)
    else:
        span = min(occurrences(text, query.name), key=lambda span: abs(span[0] - start), default=None)
    if span is None:
        return Mention(query.name, query=query.id)
    return Mention(text[span[0] : span[1]], *span, query=query.id)
