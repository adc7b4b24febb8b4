"""Documents from files, folders and standard input."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, count
from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from kbpir.documents import Document
from kbpir.errors import InputError
from kbpir.files import paths as files
from kbpir.files.json_lines import json_rows
from kbpir.files.rows import Row, Wanted, strictly
from kbpir.files.streams import UNICODE, Reading, TextFile, open_bytes, open_text
from kbpir.files.tables import read_table
from kbpir.formats.document_fields import as_document
from kbpir.formats.document_rows import document_fields, wanted_fields, with_wanted_fields
from kbpir.formats.names import InputFormat
from kbpir.formats.sgml import split_documents, without_markup

_FORMATS: dict[str, InputFormat] = {
    ".txt": "text",
    ".md": "text",
    ".csv": "csv",
    **dict.fromkeys((".tsv", ".tab"), "tsv"),
    **dict.fromkeys(files.JSON, "jsonl"),
    **dict.fromkeys(files.WORKBOOKS, "xlsx"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".sgm", ".sgml", ".xml"), "sgml"),
}
_NOT_TEXT = (
    ".pdf",
    ".doc",
    ".docx",
    ".odt",
    ".rtf",
    ".pptx",
    ".epub",
    ".zip",
    ".tar",
    ".parquet",
    ".png",
    ".jpg",
)


class InputOptions(Struct, frozen=True, kw_only=True):
    format: InputFormat | None = None
    """None goes by each file's suffix or, without a known one, by its first line."""
    id_field: str | None = None
    text_fields: tuple[str, ...] = ()
    reading: Reading = UNICODE

    @property
    def wanted(self) -> Wanted:
        return wanted_fields(self.id_field, self.text_fields)


def read_documents(
    paths: Iterable[files.PathLike], options: InputOptions | None = None
) -> Iterator[Document]:
    """The documents of files and folders. The first unreadable one is an error."""
    return strictly(read_inputs(files.file_names(paths), options or InputOptions()))


def read_inputs(names: Iterable[str], options: InputOptions) -> Iterator[Document | InputError]:
    """Yields the error of each unreadable document or file, and goes on."""
    numbers = count(1)
    for path in map(Path, names):
        try:
            for item in _READERS[_format_of(path, options)](path, options):
                number = next(numbers)
                yield _row_document(item, number, options) if isinstance(item, Row) else item
        except InputError as error:
            yield error


def count_documents(names: Iterable[str], options: InputOptions) -> int | None:
    """For a progress bar: about how many there are, if that is quick to tell."""
    total = 0
    for path in map(Path, names):
        kind = _format_of(path, options)
        if kind in ("text", "html") or (kind == "sgml" and path.is_file() and path.stat().st_size < 100_000):
            total += 1
        elif kind == "jsonl" and path.suffix in files.JSON_LINES and path.is_file():
            with suppress(OSError), path.open("rb") as file:
                while block := file.read(1 << 20):
                    total += block.count(b"\n")
        else:
            return None
    return total


def _format_of(path: Path, options: InputOptions) -> InputFormat | None:
    return options.format or _FORMATS.get(files.content_suffix(path))


def _row_document(row: Row, number: int, options: InputOptions) -> Document | InputError:
    try:
        return as_document(document_fields(row, options.id_field, options.text_fields), number, row.place)
    except InputError as error:
        return error


def _text(path: Path, options: InputOptions) -> Iterator[Document]:
    with open_text(path, options.reading) as file:
        yield Document(file.name, file.read())


def _json_lines(path: Path, options: InputOptions) -> Iterator[Row | InputError]:
    with open_text(path, options.reading) as file:
        yield from with_wanted_fields(json_rows(file, file.lines()), options.wanted)


def _table(path: Path, options: InputOptions) -> Iterator[Row | InputError]:
    return read_table(path, f".{_format_of(path, options)}", options.wanted, options.reading)


def _html(path: Path, options: InputOptions) -> Iterator[Document]:
    from kbpir.formats.web_pages import declared_encoding

    with open_bytes(path) as binary:
        try:
            encoding = declared_encoding(binary.peek(io.DEFAULT_BUFFER_SIZE)) or options.reading.encoding
            reading = structs.replace(options.reading, encoding=encoding)
        except InputError:
            reading = options.reading
        file = TextFile(path, binary, reading)
        yield _page(file.name, file.read())


def _page(name: str, html: str) -> Document:
    from kbpir.formats.web_pages import page_text

    text = page_text(html)
    # The offsets are into this text, which the user has no other way to get.
    return Document(name, text, extra={"text": text})


def _sgml(path: Path, options: InputOptions) -> Iterator[Document]:
    with open_text(path, options.reading) as file:
        for identifier, raw in split_documents(file.read()):
            yield Document(identifier or file.name, without_markup(raw))


def _by_first_line(path: Path, options: InputOptions) -> Iterator[Document | Row | InputError]:
    if (suffix := files.content_suffix(path)) in _NOT_TEXT:
        raise InputError(f"{files.label(path)}: {suffix} files can't be read; convert it to text first")
    with open_text(path, options.reading) as file:
        lines, head = file.lines(), []
        for line in lines:
            head.append(line)
            if not line.isspace():
                break
        start = "".join(head)
        opening = "".join(start.lstrip()[:30].lower().split())
        if opening.startswith(('{"', '[{"')) or opening in ("{", "["):
            yield from with_wanted_fields(json_rows(file, chain(head, lines)), options.wanted)
        elif opening.startswith(("<!doctypehtml", "<html")):
            yield _page(file.name, file.read(start))
        elif start:
            yield Document(file.name, file.read(start))


_READERS: dict[InputFormat | None, Callable[[Path, InputOptions], Iterator[Any]]] = {
    "text": _text,
    "jsonl": _json_lines,
    "html": _html,
    "sgml": _sgml,
    "csv": _table,
    "tsv": _table,
    "xlsx": _table,
    None: _by_first_line,
}
