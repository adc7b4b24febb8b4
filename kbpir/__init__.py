"""Link names in documents to Wikipedia or your own knowledge base, or say NIL."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kbpir.documents import Document, Mention
    from kbpir.errors import KbpirError
    from kbpir.indexing.build import build_index
    from kbpir.indexing.update import update_index
    from kbpir.linking.linker import Linker
    from kbpir.options import LinkOptions
    from kbpir.results import Candidate, Link, LinkedDocument
    from kbpir.sources.records import Columns
    from kbpir.training.adapt import train_model

__all__ = [
    "Candidate",
    "Columns",
    "Document",
    "KbpirError",
    "Link",
    "LinkOptions",
    "LinkedDocument",
    "Linker",
    "Mention",
    "build_index",
    "train_model",
    "update_index",
]

# Imported on first use, so that linking never loads the indexing libraries and `--help` loads neither.
_HOMES = {
    "Candidate": "results",
    "Columns": "sources.records",
    "Document": "documents",
    "KbpirError": "errors",
    "Link": "results",
    "LinkOptions": "options",
    "LinkedDocument": "results",
    "Linker": "linking.linker",
    "Mention": "documents",
    "build_index": "indexing.build",
    "train_model": "training.adapt",
    "update_index": "indexing.update",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'kbpir' has no attribute {name!r}")
    return getattr(import_module(f"kbpir.{_HOMES[name]}"), name)
