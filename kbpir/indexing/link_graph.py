"""Each entity's incoming links: where they stand, and the words around them."""

from pathlib import Path

import numpy as np

from kbpir.engines.schema import CONTEXT_TERMS, IN_LINK, IN_LINK_SHUFFLE, MAX_CONTEXTS, MAX_IN_LINKS
from kbpir.indexing.database import Database
from kbpir.indexing.table_writer import RaggedWriter, structured
from kbpir.ragged import Ragged

_CONTEXT_COLUMNS = [f"context{pair}" for pair in range(CONTEXT_TERMS // 2)]


def write_link_graph(database: Database, tables: Path, entity_count: int) -> None:
    # A hub's links are thinned before the sort, by the same hash that orders them, so its first ones stay.
    database.run(f"""
        CREATE TABLE targets AS SELECT title, entity, in_links FROM titled JOIN entities USING (entity)
        WHERE in_links > 0;

        CREATE TABLE graph AS
        SELECT targets.entity, slotted.entity AS source, form, start, length, {", ".join(_CONTEXT_COLUMNS)},
            (slotted.entity::UBIGINT * {IN_LINK_SHUFFLE} % 4294967296)::UINTEGER AS draw
        FROM read_links JOIN slotted USING (slot) JOIN targets ON target = title
        WHERE draw / 4294967296 * in_links < {2 * MAX_IN_LINKS};
        DROP TABLE targets;
    """)
    ordered = "FROM graph ORDER BY entity, draw, start < 0, start, form"
    written = 0
    with RaggedWriter(tables, "in_links") as in_links, RaggedWriter(tables, "contexts") as contexts:
        for batch in database.groups(ordered, "entity"):
            rows = batch["entity"].to_numpy().astype(np.int64) - written
            links = Ragged.grouped(np.arange(len(rows)), rows, 0)
            kept = links.take(np.arange(len(links)), MAX_IN_LINKS)
            columns = {name: batch[name].to_numpy()[kept.values] for name in IN_LINK.fields or ()}
            in_links.add(structured(IN_LINK, len(kept.values), **columns), kept.lengths)
            kept = links.take(np.arange(len(links)), MAX_CONTEXTS)
            kept = kept.where(batch["start"].to_numpy()[kept.values] >= 0)
            pairs = np.column_stack([batch[name].to_numpy()[kept.values] for name in _CONTEXT_COLUMNS])
            contexts.add(pairs.view(np.uint32), kept.lengths)
            written += len(links)
        for table in (in_links, contexts):
            table.add(b"", np.zeros(entity_count - written))
