"""DuckDB over the parts. It does the joins, counts and sorts, and spills to disk when memory is short."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from kbpir.errors import KbpirError
from kbpir.indexing.parts import Part, part_file
from kbpir.ragged import Array, offsets_of, run_starts

_SHARED_MEMORY_MB, _MEMORY_PER_THREAD_MB = 800, 600
_MOST_THREADS = 8
_ROWS_PER_SLICE = 10_000_000
_BATCH_ROWS = 200_000


class Database:
    def __init__(self, connection: duckdb.DuckDBPyConnection, folder: Path) -> None:
        self._connection = connection
        self._folder = folder

    def run(self, sql: str, *parameters: Any) -> None:
        self._connection.execute(sql, parameters)

    def rows(self, sql: str, *parameters: Any) -> list[tuple[Any, ...]]:
        return self._connection.execute(sql, parameters).fetchall()

    def value(self, sql: str) -> Any:
        return self.rows(sql)[0][0]

    def batches(self, sql: str) -> Iterator[pa.RecordBatch]:
        """On a cursor of its own, so that other statements may run between batches."""
        with self._connection.cursor() as cursor:
            yield from cursor.sql(sql).to_arrow_reader(_BATCH_ROWS)

    def groups(self, sql: str, column: str) -> Iterator[pa.Table]:
        """Batches of a result that is ordered by `column`, cut only where its value changes."""
        held = None
        for batch in self.batches(sql):
            table = pa.Table.from_batches([batch])
            table = table if held is None else pa.concat_tables([held, table])
            cut = run_starts(table[column].to_numpy())[-1]
            if cut:
                yield table.slice(0, cut)
            held = table.slice(cut)
        if held is not None:
            yield held

    def array(self, sql: str) -> Array:
        (column,) = self._connection.execute(sql).fetchnumpy().values()
        return np.asarray(column)

    def insert(self, table: str, columns: dict[str, Any]) -> None:
        self._connection.register("inserted", pa.table(columns))
        self.run(f"INSERT INTO {table} BY NAME SELECT * FROM inserted")
        self._connection.unregister("inserted")

    def create_grouped(self, table: str, select: str, source: str, group: str) -> None:
        """`CREATE TABLE ... GROUP BY group`, in slices of its first column that each fit in memory.

        DuckDB can spill a grouping, but with many distinct strings and little memory it fails instead.
        """
        slices = self.value(f"SELECT count(*) FROM {source}") // _ROWS_PER_SLICE + 1
        for number in range(slices):
            self.run(
                f"{f'INSERT INTO {table}' if number else f'CREATE TABLE {table} AS'} SELECT {select} "
                f"FROM {source} WHERE hash({group.partition(',')[0]}) % {slices} = {number} GROUP BY {group}"
            )

    def export(self, sql: str, path: Path) -> None:
        self._connection.sql(sql).write_parquet(str(path))

    def attach_parts(self, parts: Sequence[Part]) -> None:
        """A view for each table of the parts, with slots numbered through all of them."""
        firsts = offsets_of(np.array([part.slot_count for part in parts]))[:-1]
        for kind in ("pages", "entries", "slots", "names", "links", "words"):
            # DuckDB reads a path as a glob pattern, in which a bracket makes a character literal.
            paths = (str(part_file(self._folder, part.name, kind)) for part in parts)
            literal = ("".join(f"[{c}]" if c in "[*?" else c for c in path) for path in paths)
            files = ", ".join("'" + path.replace("'", "''") + "'" for path in literal)
            source = f"read_parquet([{files}], hive_partitioning = false)"
            # A list and not a join, which DuckDB may plan with the hundreds of millions of links in memory.
            slot = f"REPLACE (slot + ({firsts.tolist()}::INTEGER[])[file_index::INTEGER + 1] AS slot)"
            self.run(f"CREATE VIEW read_{kind} AS SELECT * {slot * (kind != 'words')} FROM {source}")


def in_columns(rows: Iterable[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
    """Batches of rows, each as a tuple of columns."""
    rows = iter(rows)
    while batch := list(islice(rows, _BATCH_ROWS)):
        yield tuple(zip(*batch, strict=True))


@contextmanager
def open_database(scratch: Path, parts_folder: Path, jobs: int) -> Iterator[Database]:
    threads = min(jobs, _MOST_THREADS)
    settings: dict[str, Any] = {
        "threads": threads,
        "memory_limit": f"{_SHARED_MEMORY_MB + _MEMORY_PER_THREAD_MB * max(threads, 2)}MB",
        "temp_directory": str(scratch / "spill"),
        "preserve_insertion_order": False,
        "enable_external_file_cache": False,
        "autoinstall_known_extensions": False,
    }
    try:
        with duckdb.connect(config=settings) as connection:
            connection.execute("SET enable_progress_bar = false")
            yield Database(connection, parts_folder)
    except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
        raise KbpirError(f"{scratch}: out of disk or memory ({str(error).splitlines()[0]})") from None
