"""Batches of training texts drawn from a wiki's own links."""

from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from kbpir.engines.protocol import Engine
from kbpir.engines.schema import Category
from kbpir.text.names import unqualified
from kbpir.training import variations
from kbpir.training.held_out import HeldOutEngine, Scenario
from kbpir.training.labelled import Labelled
from kbpir.training.pages import LinkingPage

PAGES_PER_LESSON = 16

_SENTENCES_PER_PAGE = 8


class Lesson(NamedTuple):
    """Texts to learn from, and the index that they are to be linked against."""

    engine: Engine
    texts: list[Labelled]


def link_lesson(engine: Engine, pages: Sequence[LinkingPage], scenario: Scenario) -> Lesson:
    held_out = HeldOutEngine(engine, pages, scenario)
    texts = varied_texts(engine, pages, Random(scenario.seed))
    return Lesson(
        held_out,
        [t.keeping((~held_out.is_forgotten(np.array(t.entities, np.int64))).tolist()) for t in texts],
    )


def varied_texts(engine: Engine, pages: Sequence[LinkingPage], random: Random) -> list[Labelled]:
    """From each page a stretch of some paragraphs, and a few single sentences from another."""
    texts = []
    for page in pages:
        if not page.prose.mentions:
            continue
        numbers = np.unique([page.entity, *page.prose.entities])
        people = set(numbers[engine.entities(numbers)["category"] == Category.PERSON].tolist())
        long, short = (
            variations.with_implied_mentions(
                variations.random_excerpt(page.prose, size, random),
                {unqualified(page.title): page.entity},
                people,
            )
            for size in (random.choice([500, 1500, 3000, 5000]), 2000)
        )
        long = variations.with_casual_names(long, people, random.choice([0, 0, 0.15]), random)
        style = random.random()
        if style < 0.1:
            long = variations.recased(variations.as_results(long, random), str.upper if style < 0.03 else str)
        texts.append(variations.recased(long, str.lower) if style > 0.92 else long)
        single = [sentence for sentence in variations.sentences(short) if sentence.mentions]
        for sentence in random.sample(single, min(len(single), _SENTENCES_PER_PAGE)):
            casual = variations.with_casual_names(sentence, people, 0.3, random)
            texts.append(variations.recased(casual, _random_case(random)))
    return texts


def _random_case(random: Random) -> Callable[[str], str]:
    changes = [
        str,
        str.lower,
        variations.sentence_case,
        variations.patchy_case(random),
        variations.headline_case,
        str.upper,
    ]
    return random.choices(changes, [9, 5, 2, 2, 2, 1])[0]
