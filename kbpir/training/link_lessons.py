"""Batches of training texts drawn from a wiki's own links."""

from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from kbpir.engines.protocol import Engine
from kbpir.engines.schema import Category
from kbpir.text.folding import form_code
from kbpir.text.names import unqualified
from kbpir.text.tokens import word_terms
from kbpir.training import variations
from kbpir.training.held_out import HeldOutEngine, Scenario
from kbpir.training.labelled import Labelled
from kbpir.training.pages import LinkingPage
from kbpir.training.tagging import as_tagged

PAGES_PER_LESSON = 16

_RARE_WORD = 5e-4
_SENTENCES_PER_PAGE, _SHORTEST_TABLE = 8, 10


class Lesson(NamedTuple):
    """Texts to learn from, and the index that they are to be linked against."""

    engine: Engine
    texts: list[Labelled]


def link_lesson(engine: Engine, pages: Sequence[LinkingPage], scenario: Scenario, loose: bool) -> Lesson:
    held_out = HeldOutEngine(engine, pages, scenario)
    texts = varied_texts(engine, pages, Random(scenario.seed), loose)
    return Lesson(
        held_out,
        [text.keeping([*~held_out.is_forgotten(np.array(text.entities, np.int64))]) for text in texts],
    )


def varied_texts(engine: Engine, pages: Sequence[LinkingPage], random: Random, loose: bool) -> list[Labelled]:
    """From each page a stretch of some paragraphs, a few single sentences, and perhaps a table.

    `loose` mentions may take in a title, which the ranker must bear but the detector should not learn.
    """
    return [
        text
        for page in pages
        for text in (*_prose(engine, page, random, loose), *_table(engine, page, random))
    ]


def _prose(engine: Engine, page: LinkingPage, random: Random, loose: bool) -> Iterator[Labelled]:
    prose = page.prose.excerpt(len(page.lead), len(page.prose.text))
    if not prose.mentions:
        return
    numbers = np.unique([page.entity, *prose.entities])
    categories = engine.entities(numbers)["category"]
    people, places = (set(numbers[categories == kind].tolist()) for kind in (Category.PERSON, Category.PLACE))

    bodies = numbers[categories == Category.ORGANISATION]
    first_words = word_terms([label.title.split()[0] for label in engine.labels(bodies)])
    companies = set(
        bodies[engine.words(first_words)["texts"] < _RARE_WORD * engine.manifest.text_count].tolist()
    )

    def excerpt(size: int) -> Labelled:
        text = variations.random_excerpt(prose, size, random)
        if random.random() < 0.5 or all(mention.name[:1].isupper() for mention in text.mentions):
            text = as_tagged(engine, text, page.prose)
        text = variations.with_implied_mentions(text, {unqualified(page.title): page.entity}, people)
        text = variations.with_short_company_names(text, companies, random)
        text = variations.with_relatives(text, people, random) if random.random() < 0.3 else text
        return variations.with_descriptions(text, people) if loose and random.random() < 0.5 else text

    long = excerpt(random.choice([500, 1500, 3000, 5000]))
    long = variations.with_casual_names(long, people, random.choice([0, 0, 0.15]), loose, random)
    long = variations.with_dateline(long, places, random) if random.random() < 0.3 else long
    yield variations.recased(long, str.lower) if random.random() < 0.08 else long
    single = [sentence for sentence in variations.sentences(excerpt(2000)) if sentence.mentions]
    for sentence in random.sample(single, min(len(single), _SENTENCES_PER_PAGE)):
        casual = variations.with_casual_names(sentence, people, 0.3, loose, random)
        yield variations.recased(casual, _random_case(random))


def _table(engine: Engine, page: LinkingPage, random: Random) -> Iterator[Labelled]:
    """The index keeps only a code for the anchors of lists, but most are the first words of their title."""
    listed = np.flatnonzero(page.links["start"] < 0).tolist()
    if len(listed) < _SHORTEST_TABLE or random.random() < 0.5:
        return
    rows = random.sample(listed, min(len(listed), random.randrange(_SHORTEST_TABLE, 40)))
    targets, named = page.targets[rows], []
    shortens = random.random() < 0.4
    for entity, label, category, form in zip(
        targets.tolist(),
        engine.labels(targets),
        engine.entities(targets)["category"].tolist(),
        page.links["form"][rows].tolist(),
        strict=True,
    ):
        parts = label.title.replace(",", "").split()
        guesses = (label.title, *(" ".join(parts[:size]) for size in range(1, len(parts))))
        name = next((guess for guess in guesses if form_code(guess) == form), "")
        # "Greece" for "Greece at the 2004 Olympics" is a habit of the encyclopedia's tables alone.
        if name[:1].isupper() and not any(part.isdigit() for part in parts):
            is_cut = shortens and category == Category.TEAM and " " in name and name.istitle()
            named.append((name.rpartition(" ")[0] if is_cut else name, entity))
    if named:
        yield variations.recased(
            variations.as_results(named, random), str.upper if random.random() < 0.3 else str
        )


def _random_case(random: Random) -> Callable[[str], str]:
    changes: list[Callable[[str], str]] = [
        str,
        str.lower,
        variations.sentence_case,
        variations.patchy_case(random),
        variations.headline_case,
        str.upper,
    ]
    return random.choices(changes, [9, 5, 2, 2, 2, 1])[0]
