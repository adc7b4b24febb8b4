"""Gathers every name's senses, with their evidence and anchor counts, and writes them by key."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa

from kbpir.engines.schema import GUESSED, MAX_GUESSED_SENSES, MAX_SENSES, NEARLY_WHOLE, SENSE, Evidence, Kind
from kbpir.engines.tables import KEYS_PER_BLOCK, VARIANTS_FILE
from kbpir.indexing.categories import categorise_title
from kbpir.indexing.database import Database, in_columns
from kbpir.indexing.parts import name_columns
from kbpir.indexing.table_writer import BlockPacker, RaggedWriter, append_table, structured
from kbpir.ragged import Array, Ragged, offsets_of, run_starts
from kbpir.sources.wiki.anchors import read_anchor_counts
from kbpir.sources.wiki.titles import canonical_title
from kbpir.text.endings import Endings, learn_endings
from kbpir.text.names import unqualified

_STATED = f"(links + external_links > 0 OR evidence & {~(GUESSED | Evidence.FROM_KB):d} > 0)"
_ANCHORS_SAMPLED = 60_000
_NAME = "key, form, entity, spelling"
_TITLES = Evidence.TITLE | Evidence.REDIRECT | Evidence.ALIAS


def load_outside_anchors(database: Database, path: Path | None, capital_titles: bool) -> None:
    database.run("""
        CREATE TABLE outside_anchors
        (title VARCHAR, links BIGINT, spelling VARCHAR, key UBIGINT, form UINTEGER)
    """)
    for anchors, titles, counts in in_columns(read_anchor_counts(path) if path else ()):
        canonical = [canonical_title(title, capital_titles) for title in titles]
        database.insert("outside_anchors", {"title": canonical, "links": counts} | name_columns(anchors))


def absent_page_name(title: str) -> str:
    return unqualified(title).partition(", ")[0]


def name_absent_pages(database: Database) -> None:
    """Makes `absent_names`. That a page of this name is missed is evidence for NIL."""
    database.run("""
        CREATE TABLE absent_names
        (entity UINTEGER, category UTINYINT, spelling VARCHAR, key UBIGINT, form UINTEGER)
    """)
    for batch in database.batches(f"SELECT entity, page FROM entities WHERE kind = {Kind.ABSENT:d}"):
        titles = batch["page"].to_pylist()
        facts = {"entity": batch["entity"], "category": np.fromiter(map(categorise_title, titles), np.uint8)}
        database.insert("absent_names", facts | name_columns(list(map(absent_page_name, titles))))


def anchor_endings(database: Database) -> Endings:
    """From a sample of the anchors, which the order of their keys makes a fair one."""
    sample = database.rows(f"""
        SELECT spelling, page FROM (FROM anchors ORDER BY key, title, spelling LIMIT {_ANCHORS_SAMPLED})
        JOIN titled USING (title) JOIN entities USING (entity) WHERE page <> ''
    """)
    return learn_endings((anchor, unqualified(title)) for anchor, title in sample)


def gather_senses(database: Database) -> None:
    most = np.iinfo(np.uint32).max
    database.run(f"""
        CREATE TABLE found (
            key UBIGINT, form UINTEGER, entity UINTEGER, spelling VARCHAR,
            links UINTEGER DEFAULT 0, external_links BIGINT DEFAULT 0, evidence USMALLINT DEFAULT 0
        );
        INSERT INTO found BY NAME SELECT {_NAME}, evidence FROM read_names JOIN slotted USING (slot);
        INSERT INTO found BY NAME SELECT {_NAME}, links FROM anchors JOIN titled USING (title);
        INSERT INTO found BY NAME
        SELECT {_NAME}, links AS external_links FROM outside_anchors JOIN titled USING (title);
        INSERT INTO found BY NAME SELECT {_NAME}, {Evidence.SHORTENED:d} AS evidence FROM absent_names;

        CREATE TABLE listed AS
        SELECT s.key, s.form, s.spelling, target AS title
        FROM pages JOIN read_slots s USING (slot) JOIN read_links USING (slot) WHERE is_disambiguation;
        INSERT INTO found BY NAME
        SELECT {_NAME}, {Evidence.DISAMBIGUATION:d} AS evidence FROM listed JOIN titled USING (title);
        DROP TABLE anchors;
        DROP TABLE listed;
        DELETE FROM found WHERE spelling = '';
    """)
    from_kb = f"found.evidence >= {Evidence.FROM_KB:d}"
    sums = f"sum(links)::UINTEGER AS links, least(sum(external_links), {most})::UINTEGER AS external_links"
    columns = f"{_NAME}, {from_kb} AS from_kb, {sums}, bit_or(evidence) AS evidence"
    database.create_grouped("senses", columns, "found", f"{_NAME}, {from_kb}")
    database.run("DROP TABLE found")


def write_senses(database: Database, tables: Path) -> tuple[Array, Array]:
    """Returns how many senses and how many links each key has."""
    append_table(tables, "keys", b"")
    sense_counts, link_counts = [np.zeros(0, np.uint16)], [np.zeros(0, np.uint32)]
    packer = BlockPacker()
    unpacked: list[list[str]] = []
    with RaggedWriter(tables, "senses") as senses, RaggedWriter(tables, "spellings") as spellings:
        for batch in database.groups(
            f"""SELECT *, NOT {_STATED} AS guessed FROM senses
            ORDER BY key, links::BIGINT + external_links DESC, guessed,
                guessed AND evidence & {NEARLY_WHOLE:d} = 0, entity, form, from_kb""",
            "key",
        ):
            keys = batch["key"].to_numpy()
            starts = run_starts(keys)
            rows = Ragged(np.arange(len(keys)), np.append(starts, len(keys)))
            kept = rows.take(np.arange(len(starts)), _sense_limits(batch["guessed"].to_numpy(), rows))
            columns = {name: batch[name].to_numpy()[kept.values] for name in SENSE.fields or ()}
            append_table(tables, "keys", keys[starts])
            senses.add(structured(SENSE, len(kept.values), **columns), kept.lengths)
            sense_counts.append(kept.lengths.astype(np.uint16))
            link_counts.append(np.add.reduceat(batch["links"].to_numpy(), starts, dtype=np.uint32))
            unpacked += _distinct_spellings(batch["spelling"], kept, columns["form"])
            whole = len(unpacked) - len(unpacked) % KEYS_PER_BLOCK
            spellings.add_rows(
                [packer.pack(unpacked[i : i + KEYS_PER_BLOCK]) for i in range(0, whole, KEYS_PER_BLOCK)]
            )
            del unpacked[:whole]
        spellings.add_rows([packer.pack(unpacked)] if unpacked else [])
    return np.concatenate(sense_counts), np.concatenate(link_counts)


def _sense_limits(guessed: Array, rows: Ragged) -> Array:
    stated = np.diff(offsets_of(~guessed)[rows.offsets])
    return np.minimum(stated + MAX_GUESSED_SENSES, MAX_SENSES)


def _distinct_spellings(spellings: pa.ChunkedArray, kept: Ragged, forms: Array) -> list[list[str]]:
    _, firsts = np.unique(kept.rows << 32 | forms, return_index=True)
    firsts.sort()
    texts = spellings.take(kept.values[firsts]).to_pylist()
    bounds = firsts.searchsorted(kept.offsets).tolist()
    return [texts[start:end] for start, end in pairwise(bounds)]


def write_variants(database: Database, tables: Path) -> None:
    database.export(
        f"""
        SELECT entity, spelling, evidence & {_TITLES:d} > 0 AS is_title, from_kb,
            kind = {Kind.TARGET:d} AS is_target
        FROM senses JOIN entities USING (entity)
        WHERE kind <= {Kind.OUTSIDE:d} AND {_STATED} ORDER BY entity, spelling, from_kb
        """,
        tables / VARIANTS_FILE,
    )
