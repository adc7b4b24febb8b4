"""The few words by which a register or a news story says what an entity is."""

from random import Random

import numpy as np

from kbpir.engines.protocol import Engine
from kbpir.text.stopwords import content_words
from kbpir.training.labelled import Labelled

_FACTS = 5


def some_facts(
    engine: Engine, text: Labelled, people: set[int], companies: set[int], random: Random
) -> dict[int, list[str]]:
    """For its companies and one of its people."""
    persons = sorted(people.intersection(text.entities))
    chosen = [
        *sorted(companies.intersection(text.entities))[:3],
        *random.sample(persons, min(len(persons), 1)),
    ]
    numbers = np.array(chosen, np.int64)
    return {
        entity: defining_words(label.title, record.text, engine.manifest.language)
        for entity, label, record in zip(chosen, engine.labels(numbers), engine.records(numbers), strict=True)
    }


def defining_words(title: str, text: str, language: str) -> list[str]:
    """The first few of an article, such as a register would give as facts."""
    opening = content_words(text[:400].partition(")")[2] or text[:300], language)
    return [word for word in opening if word.isalpha() and word not in title.lower()][:_FACTS]
