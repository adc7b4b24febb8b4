"""Joins the parts' records, vectors and word counts into the index's tables."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from kbpir.engines.schema import WORD, indexed_text
from kbpir.engines.tables import RecordReader, map_file, map_ragged, map_table, unpack_label
from kbpir.indexing.analysis import Analysis, text_groups
from kbpir.indexing.database import Database
from kbpir.indexing.parts import Part, part_file
from kbpir.indexing.table_writer import RaggedWriter, append_table, structured
from kbpir.parallel import ordered_map
from kbpir.ragged import Array, Ragged, offsets_of

_ENTITIES_PER_STEP = 20_000


def write_words(database: Database, tables: Path) -> None:
    for name in ("terms", "words"):
        append_table(tables, name, b"")
    sums = ", ".join(f"sum({name})::UINTEGER AS {name}" for name in WORD.fields or ())
    for batch in database.batches(f"SELECT term, {sums} FROM read_words GROUP BY term ORDER BY term"):
        append_table(tables, "terms", batch["term"].to_numpy())
        columns = {name: batch[name].to_numpy() for name in WORD.fields or ()}
        append_table(tables, "words", structured(WORD, len(batch), **columns))


def write_records(tables: Path, parts_folder: Path, parts: Sequence[Part]) -> None:
    first_slot = 0
    with RaggedWriter(tables, "records") as records:
        for part in parts:
            records.add(part_file(parts_folder, part.name, "records").read_bytes(), part.block_sizes)
            append_table(tables, "block_slots", np.array(part.block_slots, np.int64) + first_slot)
            first_slot += part.slot_count


def write_vectors(
    tables: Path, parts_folder: Path, parts: Sequence[Part], language: str, lengths: Array, jobs: int
) -> None:
    """In the order of the entities. One with both an entry and an article gets a new vector and length."""
    joined = tables.with_name("slot-vectors")
    with joined.open("wb") as file:
        for part in parts:
            file.write(part_file(parts_folder, part.name, "vectors").read_bytes())
    counts = [np.fromfile(part_file(parts_folder, part.name, "term_counts"), np.uint32) for part in parts]
    # An empty row goes last, for the slot -1.
    offsets = offsets_of(np.concatenate([*counts, np.zeros(1, np.uint32)]))
    gather = partial(_gather_vectors, tables, joined, offsets, language)
    with RaggedWriter(tables, "vectors") as writer:
        for vectors, paired, paired_lengths in ordered_map(
            gather, range(0, len(lengths), _ENTITIES_PER_STEP), jobs
        ):
            writer.add(vectors.values, vectors.lengths)
            lengths[paired] = paired_lengths
    joined.unlink()


def _gather_vectors(
    tables: Path, joined: Path, offsets: Array, language: str, first: int
) -> tuple[Ragged, Array, Array]:
    slots = map_table(tables, "record_slots")[first : first + _ENTITIES_PER_STEP]
    paired = np.flatnonzero(slots.min(axis=1) >= 0)
    single = slots.max(axis=1).astype(np.int64)
    single[paired] = -1
    vectors = Ragged(map_file(joined, np.uint32), offsets).take(single % (len(offsets) - 1))
    if not len(paired):
        return vectors, paired, paired
    labels = map_ragged(tables, "labels").take(first + paired)
    titles = (unpack_label(label.tobytes().decode()).title for label in labels)
    texts = list(map(indexed_text, titles, RecordReader(tables).read(first + paired)))
    rows: list[Array] = [np.zeros(0, np.uint32)] * len(slots)
    lengths = np.zeros(len(paired), np.int64)
    for group in text_groups(texts):
        analysis = Analysis(texts[group], language)
        lengths[group] = analysis.lengths
        for row, vector in zip(paired[group], analysis.vectors(), strict=True):
            rows[row] = vector
    return vectors.joined(Ragged.of(rows, np.uint32)), first + paired, lengths
