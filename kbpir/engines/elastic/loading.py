"""A folder of tables into a generation's new indexes, which no alias points to yet."""

import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kbpir.engines.elastic import documents
from kbpir.engines.elastic.batches import lines, write_many
from kbpir.engines.elastic.features import name_terms
from kbpir.engines.elastic.layout import TABLES, Layout, create_index, definition
from kbpir.engines.elastic.rows import count_fault
from kbpir.engines.schema import Variant
from kbpir.engines.tables import Tables
from kbpir.errors import ServerError
from kbpir.parallel import ordered_map
from kbpir.progress import progress_bar
from kbpir.ragged import Array

_ROWS_PER_STEP = 10_000
_WORDS_PER_STEP = 1_500_000
_WORDS_PER_ENTITY = 50
"""What an entity weighs in a step, beside its text."""
_MERGE_SECONDS = 6 * 3600

_log = logging.getLogger("kbpir")


class _Step(NamedTuple):
    table: str
    rows: range
    variants: Sequence[Variant] = ()


@dataclass
class _Loader:
    """Each worker makes its steps' documents and sends them itself."""

    layout: Layout
    folder: Path
    features_file: Path
    in_kb: Array

    @cached_property
    def _tables(self) -> Tables:
        return Tables(self.folder)

    def __call__(self, step: _Step) -> int:
        index = self.layout.index(step.table, self._tables.manifest.generation)
        # With ids, a request that is sent twice writes each document once.
        actions = (
            lines({"index": {"_index": index, "_id": str(row)}}, document)
            for row, document in zip(step.rows, self._documents(step), strict=True)
        )
        return len(write_many(self.layout.server, actions))

    def _documents(self, step: _Step) -> Iterator[documents.Document]:
        features = np.asarray(np.load(self.features_file, "r"))
        match step.table:
            case "entities":
                return documents.entity_documents(self._tables, step.rows, features, self.in_kb)
            case "names":
                return documents.name_documents(self._tables, step.rows)
            case "words":
                return documents.word_documents(self._tables, step.rows, features)
        return documents.variant_documents(self._tables, step.rows.start, step.variants)


def load(layout: Layout, folder: Path, jobs: int, shards: int, replicas: int | None) -> dict[str, int]:
    """Returns the number of documents in each table, which the server has confirmed."""
    tables = Tables(folder)
    manifest = tables.manifest
    in_kb, variant_count = np.zeros(manifest.entity_count, bool), 0
    for variant in tables.variants():
        variant_count += 1
        if variant.from_kb:
            in_kb[variant.entity] = True
    expected = dict(
        zip(TABLES, (manifest.entity_count, variant_count, len(tables.keys), len(tables.terms)), strict=True)
    )
    with ThreadPoolExecutor(len(TABLES)) as pool:
        list(pool.map(partial(_create, layout, manifest.generation, shards, replicas), TABLES))

    if sum(expected.values()) < _ROWS_PER_STEP:
        jobs = 1
    entity_steps, features_file = _entity_steps(tables), folder.with_name("features.npy")
    name_terms(folder, features_file, entity_steps, jobs)
    loader = _Loader(layout, folder, features_file, in_kb)
    with progress_bar("Loading", sum(expected.values()), " documents") as bar:
        for count in ordered_map(loader, _steps(tables, entity_steps, expected), jobs):
            bar.update(count)

    indexes = ",".join(layout.index(table, manifest.generation) for table in TABLES)
    layout.server.call("POST", f"/{indexes}/_refresh", timeout=_MERGE_SECONDS)
    if sum(expected.values()) >= _ROWS_PER_STEP and not manifest.changes:
        _merge(layout, indexes)
    if fault := count_fault(layout, manifest.generation, expected):
        raise layout.server.error(f"after loading, {fault}; the index in use is unchanged")
    return expected


def _create(layout: Layout, generation: str, shards: int, replicas: int | None, table: str) -> None:
    body = definition(table)
    del body["aliases"]
    copies = {"auto_expand_replicas": "0-1"} if replicas is None else {"number_of_replicas": replicas}
    body["settings"] |= {"number_of_shards": shards, **copies}
    create_index(layout.server, layout.index(table, generation), body)


def _entity_steps(tables: Tables) -> list[range]:
    """Of about equal weight: the first entities have far longer texts than the last."""
    count = tables.manifest.entity_count
    weights = np.cumsum(tables.entities(np.arange(count))["length"].astype(np.int64) + _WORDS_PER_ENTITY)
    cuts = np.flatnonzero(np.diff(weights // _WORDS_PER_STEP)) + 1
    return [range(start, stop) for start, stop in pairwise([0, *cuts.tolist(), count])]


def _steps(tables: Tables, entity_steps: Sequence[range], counts: dict[str, int]) -> Iterator[_Step]:
    yield from (_Step("entities", rows) for rows in entity_steps)
    variants = tables.variants()
    for table in ("variants", "names", "words"):
        for first in range(0, counts[table], _ROWS_PER_STEP):
            rows = range(first, min(first + _ROWS_PER_STEP, counts[table]))
            yield _Step(table, rows, list(islice(variants, len(rows))) if table == "variants" else ())


def _merge(layout: Layout, indexes: str) -> None:
    """A query pays for each of its terms once per segment, and these indexes never change again."""
    _log.info("Merging the indexes' segments")
    try:
        layout.server.call("POST", f"/{indexes}/_forcemerge", timeout=_MERGE_SECONDS, max_num_segments=1)
    except ServerError as error:
        _log.warning("Searches will be slower, since merging did not finish: %s", error)
    layout.server.call("POST", f"/{indexes}/_refresh", timeout=_MERGE_SECONDS)
