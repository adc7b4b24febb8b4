"""Users' labels, as texts to learn from."""

import logging
from collections import defaultdict
from collections.abc import Sequence

from kbpir.documents import Mention
from kbpir.engines.protocol import Engine
from kbpir.errors import InputError
from kbpir.evaluation.annotations import Annotation, Annotations
from kbpir.evaluation.reading import read_annotations, with_queries
from kbpir.files.paths import PathLike, file_names
from kbpir.files.rows import strictly
from kbpir.formats.tac_queries import read_queries
from kbpir.linking.batch import NIL
from kbpir.training.labelled import Labelled


def read_labels(
    engine: Engine, paths: Sequence[PathLike], queries: PathLike | None, key: PathLike | None
) -> list[Labelled]:
    if queries and key:
        sets = {str(key): with_queries(read_annotations(key), strictly(read_queries(queries, paths)))}
    else:
        sets = {name: read_annotations(name) for name in file_names(paths)}
    for name, labels in sets.items():
        if not any(labels.texts.values()):
            raise InputError(f"{name}: has no texts to train on; give a TAC key with --key and --queries")
        ids = sorted({label.entity for label in labels.mentions if label.entity is not None})
        lacking = [entity for entity, number in zip(ids, engine.numbers(ids), strict=True) if number is None]
        if 2 * len(lacking) > len(ids):
            raise InputError(
                f"{name}: most of its entities, such as {lacking[0]!r}, are not ids of this index"
            )
        if lacking:
            logging.getLogger("kbpir").warning(
                "%s: %d entities, such as %r, are not in the index and count as NIL",
                name,
                len(lacking),
                lacking[0],
            )
    return [text for labels in sets.values() for text in labelled_texts(engine, labels)]


def labelled_texts(engine: Engine, labels: Annotations) -> list[Labelled]:
    """An id that the index lacks counts as NIL."""
    ids = list({label.entity for label in labels.mentions if label.entity is not None})
    numbers: dict[str | None, int] = {
        entity: number for entity, number in zip(ids, engine.numbers(ids), strict=True) if number is not None
    }
    by_document: dict[str, list[Annotation]] = defaultdict(list)
    for label in labels.mentions:
        by_document[label.document].append(label)
    return [
        Labelled(
            labels.texts[document],
            [Mention(label.name, label.start, label.end) for label in its],
            [numbers.get(label.entity, NIL) for label in its],
        )
        for document, its in by_document.items()
    ]
