"""The knowledge repository: the variations of a name (IR paper, 3.1)."""

from collections.abc import Iterable
from itertools import chain

from kbpir.engines.protocol import Engine
from kbpir.engines.schema import GUESSED, Evidence
from kbpir.linking.papers.decision import fetch
from kbpir.linking.papers.dictionary import senses_of

MAX_VARIATIONS = 50

_DERIVED = int(GUESSED | Evidence.FROM_KB)


def variations(engine: Engine, names: Iterable[str]) -> dict[str, dict[int, str]]:
    """The entities that go by each name, with their titles, most linked first.

    Titles, redirects, disambiguation pages, bold and infobox names and the KB's aliases count. Anchors don't.
    """
    distinct = list(dict.fromkeys(names))
    entities = [
        list(dict.fromkeys(sense.entity for sense in senses if sense.evidence & ~_DERIVED))[:MAX_VARIATIONS]
        for senses in senses_of(engine, distinct)
    ]
    labels = fetch(engine.labels, chain.from_iterable(entities))
    return {
        name: {entity: labels[entity].title for entity in found}
        for name, found in zip(distinct, entities, strict=True)
    }
