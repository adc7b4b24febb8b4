"""From sources to a folder of tables: the steps of a build, in order."""

import secrets
import shutil
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from kbpir.engines.manifest import LinkTo, Manifest, SourceFile
from kbpir.engines.schema import ENTITY, NAME, Kind
from kbpir.engines.tables import MANIFEST_FILE, map_table, record_sizes
from kbpir.indexing import dictionary, entities, texts
from kbpir.indexing.database import Database, open_database
from kbpir.indexing.link_graph import write_link_graph
from kbpir.indexing.name_counts import COUNTS, count_names
from kbpir.indexing.parts import MAX_NAMED_FAULTS, Item, Part
from kbpir.indexing.reading import Reading
from kbpir.indexing.table_writer import append_table, structured
from kbpir.progress import progress_bar
from kbpir.ragged import Array, find_sorted
from kbpir.sources.records import Site, Source, SourceKind


class Recipe(NamedTuple):
    sources: Sequence[Source]
    site: Site
    link_to: LinkTo
    free_text: bool
    jobs: int

    def of_kind(self, kind: SourceKind) -> list[Source]:
        return [source for source in self.sources if source.kind == kind]


def assemble(work: Path, recipe: Recipe, entries: Iterable[Item]) -> tuple[Path, Manifest]:
    """Returns the folder of tables, which `seal` completes, and the manifest that describes it."""
    scratch, parts_folder = work / "scratch", work / "parts"
    shutil.rmtree(scratch, ignore_errors=True)
    tables = scratch / "tables"
    tables.mkdir(parents=True)
    parts_folder.mkdir(exist_ok=True)

    reading = Reading(parts_folder, recipe.site, recipe.free_text, recipe.jobs)
    parts = reading.entries(entries)
    with open_database(scratch, parts_folder, 1) as database:
        # Before the dumps, so that a mistake in the KB shows in seconds and not after hours.
        database.attach_parts(parts)
        entities.refuse_duplicate_ids(database)
    parts += reading.dumps(recipe.of_kind("dump"))

    with (
        open_database(scratch, parts_folder, recipe.jobs) as database,
        progress_bar("Joining", 4, " steps") as bar,
    ):
        database.attach_parts(parts)
        anchors = next((source.path for source in recipe.of_kind("anchors")), None)
        dictionary.load_outside_anchors(database, anchors, recipe.site.capital_titles)
        entities.load_pages(database, recipe.of_kind("page-props"))
        entities.number_entities(database, recipe.link_to)
        entities.write_labels(database, tables)
        bar.update()
        dictionary.name_absent_pages(database)
        endings = dictionary.anchor_endings(database)
        dictionary.gather_senses(database)
        sense_counts, link_counts = dictionary.write_senses(database, tables)
        dictionary.write_variants(database, tables)
        database.run("DROP TABLE senses")
        bar.update()
        rows, title_keys = _entity_rows(database)
        write_link_graph(database, tables, len(rows))
        bar.update()
        texts.write_words(database, tables)
        manifest = _describe(database, recipe, parts, rows, len(sense_counts))
        bar.update()

    texts.write_records(tables, parts_folder, parts)
    texts.write_vectors(tables, parts_folder, parts, recipe.site.language, rows["length"], recipe.jobs)
    counts = dict(zip(COUNTS, count_names(tables, parts_folder, parts, recipe.jobs).T, strict=True))
    places, known = find_sorted(map_table(tables, "keys"), title_keys)
    rows["mentions"][known] = counts.pop("texts")[places[known]]
    append_table(tables, "entities", rows)
    append_table(
        tables, "names", structured(NAME, len(sense_counts), senses=sense_counts, links=link_counts, **counts)
    )
    average_length = float(rows["length"].sum(dtype=np.int64)) / max(manifest.text_count, 1)
    return tables, msgspec.structs.replace(manifest, average_length=average_length, endings=endings)


def seal(tables: Path, manifest: Manifest) -> None:
    (tables / MANIFEST_FILE).write_bytes(msgspec.json.encode(manifest))
    record_sizes(tables)


def _entity_rows(database: Database) -> tuple[Array, Array]:
    """The ENTITY rows, and the key of each one's unqualified title."""
    rows, keys = [np.zeros(0, ENTITY)], [np.zeros(0, np.uint64)]
    for batch in database.batches("""
        SELECT kind, in_links, popularity,
            coalesce(nullif(e.category, 0), a.category, absent_names.category, 0) AS category,
            coalesce(e.length, a.length, 0) AS length,
            coalesce(a.key, e.key, absent_names.key, 0::UBIGINT) AS key
        FROM entities
        LEFT JOIN read_slots e ON e.slot = entry_slot LEFT JOIN read_slots a ON a.slot = article_slot
        LEFT JOIN absent_names USING (entity) ORDER BY entity
    """):
        columns = {name: batch[name].to_numpy() for name in batch.column_names}
        keys.append(columns.pop("key"))
        rows.append(structured(ENTITY, len(batch), **columns))
    return np.concatenate(rows), np.concatenate(keys)


def _describe(database: Database, recipe: Recipe, parts: Sequence[Part], rows: Array, names: int) -> Manifest:
    kinds = np.bincount(rows["kind"], minlength=len(Kind)).tolist()
    links = int(rows["in_links"].sum(dtype=np.int64))
    has_dump = bool(recipe.of_kind("dump"))
    by_name = entities.pairs_by_name(database, recipe.link_to)
    unmatched = f"""
        FROM entries JOIN entities ON slot = entry_slot
        WHERE {has_dump} AND article_slot < 0 AND (wikipedia <> '' OR {by_name})
    """
    counts = {
        "KB entries": database.value("SELECT count(*) FROM entries"),
        "KB titles with no article": database.value(f"SELECT count(*) {unmatched}"),
        "articles": database.value("SELECT count(*) FROM entities WHERE article_slot >= 0"),
        "redirects": database.value("SELECT count(redirect) FROM pages"),
        "disambiguation pages": kinds[Kind.DISAMBIGUATION],
        "linked pages not in the dump": kinds[Kind.ABSENT],
        "links": links,
        "names": names,
    }
    skipped: Counter[str] = Counter()
    for part in parts:
        skipped.update(part.skipped)
    skipped["title read again later"] = database.value(
        "SELECT count(*) - count(DISTINCT title) FROM read_pages"
    )
    titles = f"SELECT coalesce(nullif(wikipedia, ''), entries.name) {unmatched} ORDER BY slot LIMIT ?"
    return Manifest(
        generation=secrets.token_hex(8),
        built=datetime.now(UTC).isoformat(timespec="seconds"),
        language=recipe.site.language,
        article_url=recipe.site.article_url,
        capital_titles=recipe.site.capital_titles,
        link_to=recipe.link_to,
        free_text=recipe.free_text,
        pairs_by_name=by_name,
        sources=[SourceFile(s.path.name, s.kind, s.path.stat().st_size) for s in recipe.sources],
        entity_count=len(rows),
        target_count=kinds[Kind.TARGET],
        text_count=kinds[Kind.TARGET] + kinds[Kind.OUTSIDE],
        average_length=0.0,
        link_count=links,
        present_link_count=int(rows["in_links"][rows["kind"] != Kind.ABSENT].sum(dtype=np.int64)),
        counts={name: count for name, count in counts.items() if count},
        fact_names=list(dict.fromkeys(name for part in parts for name in part.fact_names)),
        skipped=dict(+skipped),
        faults=[fault for part in parts for fault in part.faults][:MAX_NAMED_FAULTS],
        unmatched=[title for (title,) in database.rows(titles, MAX_NAMED_FAULTS)],
    )
