"""Users' labels, as texts to learn from."""

from collections.abc import Sequence

from kbpir.documents import Document
from kbpir.engines.protocol import Engine
from kbpir.linking.batch import NIL
from kbpir.training.labelled import Labelled


def label_documents(
    engine: Engine, documents: Sequence[Document], ids: Sequence[Sequence[str | None]]
) -> list[Labelled]:
    """`ids` has one for each mention of each document. An id that the index lacks counts as NIL."""
    distinct = list({entity for row in ids for entity in row if entity is not None})
    numbers: dict[str | None, int] = {
        entity: number
        for entity, number in zip(distinct, engine.numbers(distinct), strict=True)
        if number is not None
    }
    return [
        Labelled(document.text, list(document.mentions or ()), [numbers.get(entity, NIL) for entity in row])
        for document, row in zip(documents, ids, strict=True)
    ]
