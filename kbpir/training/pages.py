"""The index's own articles with their links, as labelled texts."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kbpir.documents import Mention
from kbpir.engines.protocol import Engine
from kbpir.engines.schema import IN_LINK, IN_LINK_SHUFFLE
from kbpir.progress import progress_bar
from kbpir.ragged import Array, run_starts
from kbpir.training.labelled import Labelled

_ENTITIES_PER_STEP = 20_000
_PAGES_PER_STEP = 500


class LinkingPage(NamedTuple):
    entity: int
    title: str
    prose: Labelled
    links: Array
    """IN_LINK rows: all of its links, in the prose or not."""
    targets: Array

    @property
    def lead(self) -> str:
        """The first paragraph, or nothing for one page in four.

        Held out, a page still describes its subject by this, and only the rest of it is trained on. Were
        every subject unknown, the model would learn that a document's commonest name is NIL.
        """
        lead, _, rest = self.prose.text.partition("\n")
        return lead if rest and len(self.prose.text) % 4 else ""


def linking_pages(engine: Engine, link_count: int) -> Iterator[LinkingPage]:
    """A fair sample of the pages, with about this many links in all.

    They come first in every list of in-links, so the cap on those lists hides few of their links.
    """
    manifest = engine.manifest
    highest_draw = link_count / max(manifest.link_count, 1) * 2**32
    found, targets = [np.zeros(0, IN_LINK)], [np.zeros(0, np.int64)]
    with progress_bar("Collecting links", manifest.entity_count, " entities") as progress:
        for first in range(0, manifest.entity_count, _ENTITIES_PER_STEP):
            in_links = engine.in_links(
                np.arange(first, min(first + _ENTITIES_PER_STEP, manifest.entity_count))
            )
            if not len(in_links.values):
                # Entities are numbered by in-links, so the rest have none either.
                break
            in_links = in_links.where(_draws(in_links.values["source"]) <= highest_draw)
            found.append(in_links.values)
            targets.append(first + in_links.rows)
            progress.update(len(in_links))
    links = np.concatenate(found)
    order = np.lexsort((links["start"], _draws(links["source"])))
    groups = np.split(order, run_starts(links["source"][order])[1:]) if len(order) else []
    joined = np.concatenate(targets)
    for first in range(0, len(groups), _PAGES_PER_STEP):
        step = groups[first : first + _PAGES_PER_STEP]
        sources = np.array([links["source"][rows[0]] for rows in step], np.int64)
        for source, label, record, rows in zip(
            sources.tolist(), engine.labels(sources), engine.records(sources), step, strict=True
        ):
            if label.article:
                yield LinkingPage(
                    source,
                    label.article,
                    _prose(record.text, links[rows], joined[rows]),
                    links[rows],
                    joined[rows],
                )


def _draws(sources: Array) -> Array:
    return sources * np.uint32(IN_LINK_SHUFFLE)


def _prose(text: str, links: Array, targets: Array) -> Labelled:
    placed = links["start"] >= 0
    spans = zip(
        links["start"][placed].tolist(), (links["start"] + links["length"])[placed].tolist(), strict=True
    )
    return Labelled(
        text, [Mention(text[start:end], start, end) for start, end in spans], targets[placed].tolist()
    )
