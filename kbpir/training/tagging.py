"""Turns an encyclopedia's links into the mentions that a tagger of names would mark.

An editor links concepts, links "Chicago" to "Chicago blues", and leaves the best-known names unlinked. A
model that took those habits for granted would distrust every famous name in the news.
"""

from collections.abc import Container

import numpy as np

from kbpir.engines.protocol import Engine
from kbpir.engines.schema import Category, Evidence
from kbpir.text.folding import form_code
from kbpir.text.names import PARTICLES, unqualified
from kbpir.text.tokens import name_keys
from kbpir.training import variations
from kbpir.training.labelled import Labelled

_NAMED = (Category.PERSON, Category.ORGANISATION, Category.PLACE, Category.TEAM)
_SMALL_WORDS = PARTICLES | {"of", "the", "and", "for", "upon", "language"}
_FAMOUS_SHARE_OF_LINKS = 3e-5


def as_tagged(engine: Engine, excerpt: Labelled, taken: Container[str]) -> Labelled:
    """`taken` has the names that the page uses in a sense of its own."""
    numbers = np.array(excerpt.entities, np.int64)
    described = zip(
        excerpt.mentions, engine.labels(numbers), engine.entities(numbers)["category"].tolist(), strict=True
    )
    kept = [_is_name_of(mention.name, label.title, category) for mention, label, category in described]
    names = list(
        {mention.name: None for mention in variations.unmarked_names(excerpt) if mention.name not in taken}
    )
    marked = variations.with_meanings(excerpt, _famous_meanings(engine, names))
    return marked.keeping(kept + [True] * (len(marked.mentions) - len(kept)))


def _is_name_of(anchor: str, title: str, category: int) -> bool:
    said, words = anchor.split(), unqualified(title).partition(",")[0].split()
    if not said or not words or not anchor[0].isupper():
        return False
    is_proper = all(word[0].isupper() or word in _SMALL_WORDS for word in words)
    return category in _NAMED or is_proper or (len(said) > 1 and said[-1] == words[-1])


def _famous_meanings(engine: Engine, names: list[str]) -> dict[str, int]:
    """Those that are the title of a much-linked place or organisation, and are mostly linked to it."""
    senses = engine.senses(name_keys(names), 1)
    facts, least = (
        engine.entities(senses.values["entity"]),
        _FAMOUS_SHARE_OF_LINKS * engine.manifest.link_count,
    )
    is_titled = senses.values["evidence"] & (Evidence.TITLE | Evidence.REDIRECT).value > 0
    is_famous = is_titled & (facts["in_links"] > least) & np.isin(facts["category"], _NAMED)
    return {
        names[row]: int(sense["entity"])
        for row, sense in zip(senses.rows[is_famous].tolist(), senses.values[is_famous], strict=True)
        if sense["form"] == form_code(names[row])
    }
