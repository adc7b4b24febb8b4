"""Which entity of the base each changed entry stands in for, so that it keeps that entity's links."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from kbpir.engines.protocol import Engine
from kbpir.engines.schema import Evidence, Kind
from kbpir.errors import InputError
from kbpir.indexing.dictionary import absent_page_name
from kbpir.sources.records import Entry
from kbpir.sources.wiki.titles import canonical_title
from kbpir.text.folding import form_code
from kbpir.text.tokens import name_keys

_Page = tuple[int | None, int, bool]
"""The entity of a title's cluster, its kind, and whether a KB entry stands for it."""


class Placement:
    """Starts from the present overlay, and follows the same rules of pairing as a full build."""

    def __init__(self, base: Engine, overlay: Engine | None) -> None:
        self._base = base
        self.entries: dict[str, tuple[Entry, int | None]] = {}
        """By id. `wikipedia` is the title of the article of that base entity, if it has one."""
        self.withdrawn: set[int] = set()
        """Targets of the base whose id was deleted or given again."""
        self.unmatched: list[str] = []
        if overlay is not None:
            self._restore(overlay)

    def _restore(self, overlay: Engine) -> None:
        changes, own = overlay.manifest.changes, np.arange(overlay.manifest.entity_count)
        assert changes is not None
        popularities = overlay.entities(own)["popularity"].tolist()
        for number, label, record, popularity in zip(
            changes.numbers, overlay.labels(own), overlay.records(own), popularities, strict=True
        ):
            entry = Entry(
                id=label.id, name=label.title, aliases=record.aliases, description=record.description,
                type=label.type, wikipedia=label.article, popularity=popularity, facts=record.facts,
            )  # fmt: skip
            self.entries[label.id] = entry, number if number < self._base.manifest.entity_count else None
        self.withdrawn = set(changes.withdrawn)

    def _taken(self) -> set[int]:
        return {number for _, number in self.entries.values() if number is not None}

    def hidden_targets(self) -> int:
        """Besides the withdrawn, those are the articles that an entry stands in for until it lets go."""
        touched = np.array(list(self.withdrawn | self._taken()), np.int64)
        return int((self._base.entities(touched)["kind"] == Kind.TARGET).sum())

    def delete(self, ids: Sequence[str]) -> list[str]:
        """Returns those that no entry has."""
        hidden, unknown = self.withdrawn | self._taken(), []
        for entry_id, number in zip(ids, self._base.numbers(ids), strict=True):
            if self.entries.pop(entry_id, None):
                continue
            if number is None or number in hidden:
                unknown.append(entry_id)
            else:
                self.withdrawn.add(number)
        return unknown

    def put(self, entries: Sequence[Entry]) -> int:
        """Returns how many of them replace an entry."""
        in_base = self._base.numbers([entry.id for entry in entries])
        hidden = self.withdrawn | self._taken()
        own = [None if number in hidden else number for number in in_base]
        own = [
            self.entries.get(entry.id, (entry, number))[1] for entry, number in zip(entries, own, strict=True)
        ]
        replaced = sum(
            e.id in self.entries or number is not None for e, number in zip(entries, own, strict=True)
        )
        self.withdrawn.update(number for number in in_base if number is not None)
        capital_titles = self._base.manifest.capital_titles
        pages = _find_pages(
            self._base, [canonical_title(e.wikipedia, capital_titles) or e.name for e in entries]
        )
        numbers = self._choose_pages(entries, own, pages)
        articles = iter(self._base.labels(np.array([n for n in numbers if n is not None], np.int64)))
        for entry, number, (page, _, _) in zip(entries, numbers, pages, strict=True):
            article = "" if number is None else next(articles).article
            if entry.wikipedia and (page is None or not article) and "articles" in self._base.manifest.counts:
                self.unmatched.append(entry.wikipedia)
            self.entries[entry.id] = replace(entry, wikipedia=article), number
        return replaced

    def _choose_pages(
        self, entries: Sequence[Entry], own: list[int | None], pages: list[_Page]
    ) -> list[int | None]:
        manifest, namesakes = self._base.manifest, Counter(entry.name for entry in entries)
        taken = self._taken() | {number for number in own if number is not None}
        # An entry that moves to another article frees its own, so that one update can swap two.
        taken -= {
            number
            for entry, number, (page, _, _) in zip(entries, own, pages, strict=True)
            if entry.wikipedia and page not in (None, number)
        }
        chosen = []
        for entry, number, (page, kind, is_entry) in zip(entries, own, pages, strict=True):
            if entry.wikipedia:
                wanted = page != number
            else:
                may_pair = kind == Kind.ABSENT or (kind == Kind.OUTSIDE and manifest.pairs_by_name)
                wanted = (
                    number is None and namesakes[entry.name] == 1 and (may_pair or page in self.withdrawn)
                )
            is_free = page not in taken and (not is_entry or page in self.withdrawn)
            if page is not None and wanted and is_free:
                number = page
                taken.add(page)
            elif page is not None and wanted and entry.wikipedia:
                raise InputError(
                    f"{entry.place}: the article {entry.wikipedia!r} belongs to another entry; "
                    "nothing was changed"
                )
            chosen.append(number)
        return chosen


def _find_pages(base: Engine, titles: Sequence[str]) -> list[_Page]:
    senses = base.senses(name_keys(titles)).joined(
        base.senses(name_keys(list(map(absent_page_name, titles))))
    )
    senses = senses.where(senses.values["evidence"] < Evidence.FROM_KB)
    numbers = np.unique(senses.values["entity"])
    labels = dict(zip(numbers.tolist(), base.labels(numbers), strict=True))
    kinds = dict(zip(numbers.tolist(), base.entities(numbers)["kind"].tolist(), strict=True))
    found: list[_Page] = []
    for title, rows in zip(titles, senses, strict=True):
        titled = (rows["form"] == form_code(title)) & (
            rows["evidence"] & (Evidence.TITLE | Evidence.REDIRECT) > 0
        )
        absent = [n for n in rows["entity"].tolist() if kinds[n] == Kind.ABSENT and labels[n].title == title]
        page = next(iter([*rows["entity"][titled].tolist(), *absent]), None)
        if page is None:
            found.append((None, Kind.ABSENT, False))
        else:
            found.append(
                (page, kinds[page], kinds[page] == Kind.TARGET and labels[page].id != labels[page].article)
            )
    return found
