"""Texts in which a surname does not mean what it mostly does. An encyclopedia's links have too few."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import islice
from random import Random

import numpy as np

from kbpir.documents import Mention
from kbpir.engines.protocol import Engine
from kbpir.engines.schema import Category
from kbpir.linking.batch import NIL
from kbpir.text.names import personal_parts
from kbpir.training.labelled import Labelled
from kbpir.training.variations import renamed

_FIRST_NAMES = ("Anna", "Daniel", "David", "Helen", "James", "Maria", "Omar", "Peter", "Sarah", "Wei")
_PRONOUN = re.compile(r"(?<=\s)(?:[Hh]e|[Ss]he|him)(?= [a-z])")
_NAMED = (Category.PERSON, Category.PLACE, Category.ORGANISATION)
_MOST_LINKED, _DRAWN = 3000, 24


def with_relatives(labelled: Labelled, people: Container[int], random: Random) -> Labelled:
    """Some people get another's first name, and so become strangers who merely share a surname."""
    named = {
        entity: parts[0]
        for mention, entity in zip(labelled.mentions, labelled.entities, strict=True)
        if entity in people and (parts := personal_parts(mention.name))
    }
    drawn = {
        entity: random.choice([*named.values(), *_FIRST_NAMES]) for entity in named if random.random() < 0.3
    }
    swapped = {entity: first for entity, first in drawn.items() if first != named[entity]}

    def rename(name: str, entity: int) -> tuple[str, str, int]:
        if entity not in swapped:
            return "", name, entity
        parts = personal_parts(name)
        return "", f"{swapped[entity]} {parts[-1]}" if parts else name, NIL

    return renamed(labelled, rename)


def famous_words(engine: Engine, random: Random) -> list[str]:
    """A few one-word titles and surnames of the most linked pages, which have the lowest numbers."""
    most = min(engine.manifest.entity_count, _MOST_LINKED)
    numbers = np.array([int(most * random.random() ** 2) for _ in range(_DRAWN)])
    described = zip(engine.labels(numbers), engine.entities(numbers)["category"].tolist(), strict=True)
    names = (
        label.title.split()[-1] if category == Category.PERSON else label.title
        for label, category in described
        if category in _NAMED
    )
    return [name for name in names if name.isalpha() and name.istitle()]


def with_returning_people(
    labelled: Labelled, people: Container[int], famous: Sequence[str], random: Random
) -> Labelled:
    """Some people return under their surname, in place of a later pronoun.

    Most of them become strangers with a famous one, as in "Anna Houston ... Houston said". It may be a name
    that the text also has in its usual sense.
    """
    named = list(zip(labelled.mentions, labelled.entities, strict=True))
    own = [m.name for m, entity in named if entity not in people and m.name.isalpha() and m.name.istitle()]
    mentions, entities, surnames, strangers = list(labelled.mentions), list(labelled.entities), {}, set()

    def pronouns_after(mention: Mention) -> Iterator[Mention]:
        found = (Mention(it[0], *it.span()) for it in _PRONOUN.finditer(labelled.text, mention.end or 0))
        return (pronoun for pronoun in found if pronoun not in mentions)

    for mention, entity in named:
        parts = personal_parts(mention.name) if entity in people and entity not in surnames else []
        later = list(islice(pronouns_after(mention), random.randint(1, 3))) if parts else []
        if not later or random.random() < 0.3:
            continue
        surnames[entity] = parts[-1]
        if famous and random.random() < 0.6:
            surnames[entity] = random.choice(own if own and random.random() < 0.4 else famous)
            strangers.add(entity)
        mentions += later
        entities += [entity] * len(later)

    def rename(name: str, entity: int) -> tuple[str, str, int]:
        if entity not in surnames or (entity not in strangers and " " in name):
            return "", name, entity
        first = name.split()[0] + " " if " " in name else ""
        return "", first + surnames[entity], NIL if entity in strangers else entity

    return renamed(Labelled(labelled.text, mentions, entities), rename)
