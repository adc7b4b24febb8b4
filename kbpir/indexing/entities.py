"""Decides what the entities are, pairs KB entries with articles, and numbers them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from kbpir.engines.manifest import LinkTo
from kbpir.engines.schema import Kind
from kbpir.engines.tables import LABEL_SEPARATOR, id_hash
from kbpir.errors import InputError
from kbpir.indexing.database import Database, in_columns
from kbpir.indexing.redirects import cluster_titles
from kbpir.indexing.table_writer import RaggedWriter, append_table
from kbpir.sources.records import Source
from kbpir.sources.wiki.page_props import read_page_props


def refuse_duplicate_ids(database: Database) -> None:
    for entry_id, first, second in database.rows("""
        SELECT id, arg_min(place, slot), arg_max(place, slot) FROM read_entries
        GROUP BY id HAVING count(*) > 1 ORDER BY min(slot) LIMIT 1
    """):
        raise duplicate_id(entry_id, first, second)


def duplicate_id(entry_id: str, first_place: str, second_place: str) -> InputError:
    return InputError(f"{second_place}: the id {entry_id!r} is already used ({first_place})")


def load_pages(database: Database, page_props: Sequence[Source]) -> None:
    """Makes `pages` and their `links`. Of two pages with one title, the one read last counts."""
    database.run("CREATE TABLE props (id BIGINT, wikidata VARCHAR, flagged BOOLEAN)")
    for source in page_props:
        for ids, wikidata, flagged in in_columns(read_page_props(source.path)):
            database.insert("props", {"id": ids, "wikidata": wikidata, "flagged": flagged})
    database.run("""
        CREATE TABLE pages AS
        SELECT slot, title, redirect, coalesce(wikidata, '') AS wikidata,
            redirect IS NULL AND (is_disambiguation OR coalesce(flagged, false)) AS is_disambiguation
        FROM read_pages
        LEFT JOIN (SELECT id, max(wikidata) AS wikidata, bool_or(flagged) AS flagged FROM props GROUP BY id)
            USING (id)
        WHERE slot IN (SELECT max(slot) FROM read_pages GROUP BY title);
        DROP TABLE props;

        CREATE TABLE superseded AS SELECT slot FROM read_pages ANTI JOIN pages USING (slot);
        CREATE VIEW links AS SELECT * FROM read_links WHERE slot NOT IN (FROM superseded);
    """)
    cluster_titles(database)


def pairs_by_name(database: Database, link_to: LinkTo) -> bool:
    """The IR paper's rule for duplicates, for a KB that names no articles and would lose to them."""
    return link_to == "kb" and not database.value("SELECT count(*) FROM read_entries WHERE wikipedia <> ''")


def _pair_entries(database: Database, link_to: LinkTo) -> None:
    """Makes `entries`, where `page` is the cluster that an entry stands for. A cluster has at most one.

    An entry that names no article can always take the links to an absent page of its name.
    """
    barred = "is_disambiguation" if pairs_by_name(database, link_to) else "redirect IS NULL"
    database.run(f"""
        CREATE TABLE entries AS
        WITH wishes AS (
            SELECT slot, wikipedia AS wanted, true AS stated FROM read_entries WHERE wikipedia <> ''
            UNION ALL
            SELECT min(slot), name, false FROM read_entries WHERE wikipedia = ''
            GROUP BY name HAVING count(*) = 1
        ),
        claims AS (
            SELECT slot, wanted, stated, coalesce(page, wanted) AS page
            FROM wishes LEFT JOIN remapped ON wanted = title
        ),
        owners AS (
            SELECT page, arg_min(slot, (NOT stated, wanted, slot)) AS slot FROM claims
            WHERE stated OR page NOT IN (SELECT title FROM pages WHERE {barred}) GROUP BY page
        )
        SELECT read_entries.*, page FROM read_entries LEFT JOIN owners USING (slot)
    """)


def number_entities(database: Database, link_to: LinkTo) -> None:
    """Makes `anchors`, `entities`, and the maps to those from any title (`titled`) and slot (`slotted`)."""
    _pair_entries(database, link_to)
    # A table per step, since DuckDB shares its memory among all the joins and sorts of one statement.
    anchor = "spelling, key, form"
    database.create_grouped(
        "anchors", f"target AS title, {anchor}, count(*) AS links", "links", f"target, {anchor}"
    )
    database.run("""
        CREATE TABLE cited AS SELECT coalesce(page, title) AS page, links
        FROM (
            SELECT title, links FROM anchors
            UNION ALL SELECT title, 0 FROM pages
            UNION ALL SELECT title, 0 FROM outside_anchors
        ) LEFT JOIN remapped USING (title)
    """)
    database.create_grouped("clusters", "page, sum(links)::UINTEGER AS in_links", "cited", "page")
    database.run(f"""
        DROP TABLE cited;

        CREATE TABLE described AS
        SELECT
            coalesce(e.id, c.page) AS id, e.name, e.type, coalesce(c.page, e.page) AS page, p.wikidata,
            coalesce(e.slot, -1) AS entry_slot,
            CASE WHEN p.is_disambiguation THEN -1 ELSE coalesce(p.slot, -1) END AS article_slot,
            coalesce(in_links, 0) AS in_links, coalesce(popularity, 0) AS popularity,
            CASE WHEN e.slot IS NOT NULL THEN {Kind.TARGET:d}
                WHEN p.slot IS NULL THEN {Kind.ABSENT:d}
                WHEN p.is_disambiguation THEN {Kind.DISAMBIGUATION:d}
                ELSE {Kind.TARGET if link_to == "all" else Kind.OUTSIDE:d} END::UTINYINT AS kind
        FROM clusters c
        LEFT JOIN (SELECT * FROM pages WHERE redirect IS NULL) p ON c.page = p.title
        FULL JOIN entries e ON c.page = e.page;
        DROP TABLE clusters;

        CREATE TABLE entities AS
        SELECT *,
            (row_number() OVER (ORDER BY in_links DESC, popularity DESC, id, kind) - 1)::UINTEGER AS entity
        FROM described;
        DROP TABLE described;

        CREATE TABLE titled AS
        SELECT page AS title, entity FROM entities WHERE page IS NOT NULL
        UNION ALL SELECT title, entity FROM remapped JOIN entities USING (page) WHERE title <> page;

        CREATE TABLE slotted AS
        SELECT slot, entity FROM pages JOIN titled USING (title)
        UNION ALL SELECT entry_slot, entity FROM entities WHERE entry_slot >= 0;
    """)
    if link_to == "all":
        _refuse_ids_that_are_titles(database)


def _refuse_ids_that_are_titles(database: Database) -> None:
    for place, entry_id in database.rows(f"""
        SELECT place, id FROM entries JOIN entities USING (id)
        WHERE entry_slot < 0 AND kind = {Kind.TARGET:d} ORDER BY slot LIMIT 1
    """):
        raise InputError(
            f"{place}: the id {entry_id!r} is also the title of an article; change the id, "
            "or put that title in the entry's `wikipedia` column if they are the same thing"
        )


def write_labels(database: Database, tables: Path) -> None:
    """Also what finds an entity: by its id, and its records by its number."""
    separator = f"chr({ord(LABEL_SEPARATOR)})"
    name, entry_id, entry_type = (f"replace({column}, {separator}, ' ')" for column in ("name", "id", "type"))
    hashes, numbers = [np.zeros(0, np.uint64)], [np.zeros(0, np.uint32)]
    append_table(tables, "record_slots", b"")
    with RaggedWriter(tables, "labels") as labels:
        for batch in database.batches(f"""
            SELECT entity, entry_slot, article_slot, id, kind = {Kind.TARGET:d} AS is_target, encode(CASE
                WHEN entry_slot >= 0 THEN concat_ws({separator}, {entry_id}, {name}, {entry_type},
                    CASE WHEN article_slot >= 0 THEN page ELSE '' END, coalesce(wikidata, ''))
                ELSE concat_ws({separator}, page, wikidata) END) AS label
            FROM entities ORDER BY entity
        """):
            labels.add_rows(batch["label"].to_pylist())
            append_table(
                tables, "record_slots", np.column_stack([batch["entry_slot"], batch["article_slot"]])
            )
            targets = batch.filter(batch["is_target"])
            hashes.append(np.fromiter(map(id_hash, targets["id"].to_pylist()), np.uint64))
            numbers.append(targets["entity"].to_numpy())
    order = np.concatenate(hashes).argsort()
    append_table(tables, "id_hashes", np.concatenate(hashes)[order])
    append_table(tables, "id_numbers", np.concatenate(numbers)[order])
