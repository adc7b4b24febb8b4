"""Results as one HTML file: the view of the server's page, with its data inside."""

import hashlib
from base64 import b64encode
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
from msgspec.structs import replace

from kbpir.formats.jsonl import document_object
from kbpir.results import LinkedDocument

VIEW_FOLDER = Path(__file__).with_name("page")

_CANDIDATES = 10


def html_report(documents: Iterable[LinkedDocument]) -> Iterator[str]:
    style = _asset("view.css")
    script = _asset("view.js") + _asset("report.js")
    policy = f"default-src 'none'; img-src data:; style-src {_digest(style)}; script-src {_digest(script)}"
    yield (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<link rel="icon" href="data:,">\n<title>kbpir: linked documents</title>\n<style>{style}</style>\n'
        f"{_asset('report.html')}"
    )
    for document in documents:
        # With no "<" left, nothing in the data can end its element.
        data = msgspec.json.encode(_shown(document)).decode().replace("<", "\\u003c")
        yield f'<script type="application/json">{data}</script>\n'
    yield f"<script>{script}</script>\n</html>\n"


def _shown(document: LinkedDocument) -> dict[str, object]:
    """The input's other fields are not shown, so they stay out of a file that gets passed around."""
    links = tuple(
        replace(link, extra=None, candidates=link.candidates and link.candidates[:_CANDIDATES])
        for link in document
    )
    return document_object(LinkedDocument(document.id, document.text, links)) | {"text": document.text}


def _asset(name: str) -> str:
    return (VIEW_FOLDER / name).read_text("utf-8")


def _digest(content: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(content.encode()).digest()).decode()}'"
