"""Training texts from the links outside a page's prose, whose own text the index does not keep."""

from collections.abc import Iterator
from itertools import chain
from random import Random
from typing import NamedTuple

import numpy as np

from kbpir.engines.protocol import Engine
from kbpir.engines.schema import Category
from kbpir.text.folding import form_code
from kbpir.training import variations
from kbpir.training.labelled import Labelled
from kbpir.training.pages import LinkingPage

_SHORTEST_TABLE, _MOST_LISTED_LINKS, _LEAD_CHARACTERS = 10, 80, 600


def listed_texts(engine: Engine, page: LinkingPage, random: Random) -> Iterator[Labelled]:
    """As a table of results, or as an enumeration after the lead."""
    listed = np.flatnonzero(page.links["start"] < 0).tolist()
    if len(listed) < _SHORTEST_TABLE:
        return
    named = _anchors(engine, page, random.sample(listed, min(len(listed), _MOST_LISTED_LINKS)))
    if named and random.random() < 0.4:
        shortens = random.random() < 0.4
        rows = [
            (it.name.rpartition(" ")[0] if shortens and it.is_team and " " in it.name else it.name, it.entity)
            for it in named[: random.randrange(_SHORTEST_TABLE, 40)]
        ]
        yield variations.recased(
            variations.as_results(rows, random), str.upper if random.random() < 0.3 else str
        )
    # People are left out: their full names teach little.
    kinds = [it for it in named if it.category not in (Category.PERSON, Category.CONCEPT, Category.UNKNOWN)]
    if kinds:
        category = random.choice([it for it in kinds if it.is_shortened] or kinds).category
        members = {it.name: it.entity for it in kinds if it.category == category or random.random() < 0.05}
        lead = Labelled(page.prose.text[:_LEAD_CHARACTERS] + "\n", [], [])
        yield lead.followed_by(
            variations.as_enumeration(list(members.items())[: random.randrange(3, 16)], random)
        )


class _Anchor(NamedTuple):
    name: str
    entity: int
    category: int
    is_shortened: bool

    @property
    def is_team(self) -> bool:
        return self.category == Category.TEAM and self.name.istitle()


def _anchors(engine: Engine, page: LinkingPage, rows: list[int]) -> list[_Anchor]:
    """The index keeps only a code for the anchors of lists, but most begin or end their title."""
    targets, anchors = page.targets[rows], []
    for entity, label, category, form in zip(
        targets.tolist(),
        engine.labels(targets),
        engine.entities(targets)["category"].tolist(),
        page.links["form"][rows].tolist(),
        strict=True,
    ):
        parts = label.title.replace(",", "").split()
        cuts = (" ".join(side) for cut in range(1, len(parts)) for side in (parts[:cut], parts[cut:]))
        name = next((guess for guess in chain([label.title], cuts) if form_code(guess) == form), "")
        # "Greece" for "Greece at the 2004 Olympics" is a habit of the encyclopedia's tables alone.
        if name[:1].isupper() and not any(part[0].isdigit() for part in parts):
            anchors.append(_Anchor(name, entity, category, name != label.title))
    return anchors
