"""A name's associations, as the dictionary paper prints them (2.2)."""

from kbpir.engines.protocol import Engine
from kbpir.engines.schema import Kind
from kbpir.linking.papers.decision import fetch, kinds_of, tie_breaker
from kbpir.linking.papers.dictionary import look_up
from kbpir.options import Flavour


def dictionary_table(engine: Engine, name: str, flavour: Flavour) -> list[tuple[str, str, str, str]]:
    """Score, title, evidence, and the id that the entity is linked as."""
    found = look_up(engine, [name], flavour)[name]
    labels = fetch(engine.labels, (one.entity for one in found))
    kinds = kinds_of(engine, labels)
    return [
        (
            f"{one.score:g}",
            labels[one.entity].title,
            one.notation(),
            labels[one.entity].id if kinds[one.entity] == Kind.TARGET else "NIL",
        )
        for one in sorted(found, key=lambda one: (-one.score, tie_breaker(labels[one.entity])))
    ]
