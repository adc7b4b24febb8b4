"""`kbpir index`: build beside the old index, and swap when complete."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import get_args

from kbpir.engines.locations import Location, store_at
from kbpir.engines.manifest import LinkTo, Manifest
from kbpir.engines.protocol import Store
from kbpir.errors import InputError, KbpirError
from kbpir.files.paths import PathLike, existing
from kbpir.indexing.assembly import Recipe, assemble, seal
from kbpir.parallel import available_cores
from kbpir.sources.discover import find_sources
from kbpir.sources.kb import read_entries
from kbpir.sources.records import Columns, Entry, Site, Skipped, Source
from kbpir.sources.wiki.dump import read_site

KB_KINDS = ("tac-kb", "table")

_NAMED_IN_LOG = 5
_log = logging.getLogger("kbpir")


def build_index(
    sources: PathLike | Iterable[PathLike],
    index: Location = None,
    *,
    columns: Columns | None = None,
    link_to: LinkTo = "kb",
    anchors: PathLike | None = None,
    language: str | None = None,
    free_text: bool = True,
    jobs: int | None = None,
    shards: int | None = None,
    replicas: int | None = None,
) -> Manifest:
    """Index Wikipedia dumps, knowledge bases or both. The options are those of `kbpir index`."""
    if link_to not in get_args(LinkTo):
        raise InputError(f"link_to is 'kb' or 'all', not {link_to!r}")
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs is 1 or more, not {jobs}")
    found = as_sources(sources)
    if anchors is not None:
        anchors = existing(anchors)
        found = [source for source in found if not source.path.samefile(anchors)]
        found.append(Source(anchors, "anchors"))
    has_kb = any(source.kind in KB_KINDS for source in found)
    site = _site(found, language and language.lower().replace("_", "-"), has_kb)
    recipe = Recipe(found, site, link_to if has_kb else "all", free_text, jobs or available_cores())
    store = store_at(index, shards, replicas)
    with writing(store) as work:
        tables, manifest = assemble(work, recipe, kb_entries(found, columns))
        if not manifest.target_count or (has_kb and "KB entries" not in manifest.counts):
            empty = ", ".join(str(source.path) for source in found if source.kind in KB_KINDS or not has_kb)
            raise InputError(f"{empty}: no entries or articles to link to")
        seal(tables, manifest)
        store.publish(tables, recipe.jobs)
    report_omissions(manifest)
    return manifest


@contextmanager
def writing(store: Store) -> Iterator[Path]:
    """The store's work folder, named in errors such as a full disk's, which name no file themselves."""
    with store.writing() as work:
        try:
            yield work
        except OSError as error:
            if error.filename or not error.errno:
                raise
            raise KbpirError(f"{work}: {os.strerror(error.errno)}; the index is unchanged") from None


def as_sources(sources: PathLike | Iterable[PathLike]) -> list[Source]:
    return find_sources([sources] if isinstance(sources, str | os.PathLike) else sources)


def kb_entries(sources: Sequence[Source], columns: Columns | None) -> Iterator[Entry | Skipped]:
    for source in sources:
        if source.kind in KB_KINDS:
            yield from read_entries(source, columns or Columns())


def _site(sources: Sequence[Source], language: str | None, has_kb: bool) -> Site:
    dumps = [source.path for source in sources if source.kind == "dump"]
    if not dumps and not has_kb:
        raise InputError("nothing to index: name a Wikipedia dump or a knowledge base")
    if not dumps:
        return Site(language or "en", "", {}, capital_titles=True)
    site = read_site(dumps[0])
    for path in dumps[1:]:
        if (other := read_site(path).language) != site.language:
            raise InputError(
                f"{path}: is in {other!r} but {dumps[0]} is in {site.language!r}; build an index for each"
            )
    return Site(language or site.language, site.article_url, site.namespaces, site.capital_titles)


def report_omissions(manifest: Manifest) -> None:
    for fault in manifest.faults[:_NAMED_IN_LOG]:
        _log.warning("Skipped %s", fault)
    if len(manifest.faults) > _NAMED_IN_LOG:
        _log.warning("More were skipped; `kbpir info` counts and names them")
    if manifest.unmatched:
        count = manifest.counts["KB titles with no article"]
        examples = "; ".join(manifest.unmatched[:_NAMED_IN_LOG])
        _log.warning("KB titles that found no article: %d, such as %s", count, examples)
