"""`kbpir update`: rebuild the small overlay of changed entries, and swap it in."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing

import numpy as np
from msgspec.structs import replace

from kbpir.engines.locations import Location, store_at
from kbpir.engines.manifest import Changes, Manifest
from kbpir.engines.protocol import Engine
from kbpir.engines.tables import Tables
from kbpir.errors import InputError
from kbpir.files.paths import PathLike
from kbpir.indexing.assembly import Recipe, assemble, seal
from kbpir.indexing.build import KB_KINDS, as_sources, kb_entries, report_omissions, writing
from kbpir.indexing.entities import duplicate_id
from kbpir.indexing.parts import Item
from kbpir.indexing.placement import Placement
from kbpir.parallel import available_cores
from kbpir.sources.records import Columns, Entry, Page, Site, Skipped


def update_index(
    sources: PathLike | Iterable[PathLike] = (),
    index: Location = None,
    *,
    delete: str | Iterable[str] = (),
    columns: Columns | None = None,
) -> Manifest:
    """Add the sources' entries, replacing those with the same id, and delete ids: all or nothing.

    Returns the overlay's manifest, whose `counts` say what this call did.
    """
    found = as_sources(sources) if sources else []
    doomed = list(dict.fromkeys([delete] if isinstance(delete, str) else map(str, delete)))
    if not found and not doomed:
        raise InputError("nothing to update: name a file of entries, or an id to --delete")
    for source in found:
        if source.kind not in KB_KINDS:
            raise InputError(f"{source.path}: update takes KB entries; for a new dump run `kbpir index`")
    incoming, skipped = _read(kb_entries(found, columns), set(doomed))
    store = store_at(index)
    # Fails where there is no index, before `writing` would create a place for one.
    store.version()
    with writing(store) as work, ExitStack() as engines:
        base, overlay = (engine and engines.enter_context(closing(engine)) for engine in store.open())
        assert base is not None
        placement = Placement(base, overlay)
        if unknown := placement.delete(doomed):
            raise InputError(f"{store.location}: no entry has the id {unknown[0]!r}; nothing was changed")
        replaced = placement.put(incoming)
        known = base.manifest
        site = Site(known.language, known.article_url, {}, known.capital_titles)
        recipe = Recipe(found, site, "all", known.free_text, available_cores())
        tables, manifest = assemble(work, recipe, [*_overlay_items(base, placement), *skipped])
        counts = {"added": len(incoming) - replaced, "changed": replaced, "deleted": len(doomed)}
        if placement.unmatched:
            counts["KB titles with no article"] = len(placement.unmatched)
        manifest = replace(
            manifest, average_length=known.average_length, counts=counts, unmatched=placement.unmatched
        )
        seal(tables, manifest)
        manifest = replace(manifest, changes=_changes(known, placement, Tables(tables)))
        seal(tables, manifest)
        store.publish(tables, 1)
    report_omissions(manifest)
    return manifest


def _read(items: Iterable[Entry | Skipped], doomed: set[str]) -> tuple[list[Entry], list[Skipped]]:
    entries: dict[str, Entry] = {}
    skipped = []
    for item in items:
        if isinstance(item, Skipped):
            if item.is_fault:
                raise InputError(f"{item.name}: {item.reason}; nothing was changed")
            skipped.append(item)
        elif item.id in doomed:
            raise InputError(f"{item.place}: the id {item.id!r} is also given to --delete")
        elif entries.setdefault(item.id, item) is not item:
            raise duplicate_id(item.id, entries[item.id].place, item.place)
    return list(entries.values()), skipped


def _overlay_items(base: Engine, placement: Placement) -> Iterator[Item]:
    """Each entry with a copy of its article, so that the two are indexed as one text, as in a full build."""
    paired = [(entry, number) for entry, number in placement.entries.values() if entry.wikipedia]
    records = base.records(np.array([number for _, number in paired], np.int64))
    for (entry, _), record in zip(paired, records, strict=True):
        yield Page(id=0, title=entry.wikipedia, text=record.text, facts=record.infobox)
    yield from (entry for entry, _ in placement.entries.values())


def _changes(base: Manifest, placement: Placement, overlay: Tables) -> Changes:
    labels = overlay.labels(np.arange(overlay.manifest.entity_count))
    places = [placement.entries[label.id][1] for label in labels]
    fresh = iter(range(base.entity_count, base.entity_count + len(labels)))
    return Changes(
        base=base.generation,
        numbers=[next(fresh) if number is None else number for number in places],
        withdrawn=sorted(placement.withdrawn),
        target_count=base.target_count - placement.hidden_targets() + len(labels),
    )
