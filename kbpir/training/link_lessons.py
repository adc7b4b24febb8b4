"""Batches of training texts drawn from a wiki's own links."""

from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from kbpir.engines.protocol import Engine
from kbpir.engines.schema import Category, Kind
from kbpir.indexing.dictionary import absent_page_name
from kbpir.linking.batch import NIL
from kbpir.text.tokens import word_terms
from kbpir.training import surnames, variations
from kbpir.training.facts import some_facts
from kbpir.training.held_out import HeldOutEngine, Scenario
from kbpir.training.labelled import Labelled
from kbpir.training.listed_links import listed_texts
from kbpir.training.pages import LinkingPage
from kbpir.training.tagging import as_tagged

PAGES_PER_LESSON = 16

_UNCHANGED_SHARE, _NEWSY_SHARE, _RETURNING_SHARE = 0.4, 0.4, 0.6
_OPENING_SHARE, _OPENING_CHARACTERS = 0.5, 1000
_RARE_WORD = 5e-4
_SENTENCES_PER_PAGE = 8
_CHARACTERS_PER_EXCERPT, _MOST_EXCERPTS = 5000, 3


class Lesson(NamedTuple):
    """Texts to learn from, and the index that they are to be linked against."""

    engine: Engine
    texts: list[Labelled]
    unsure: frozenset[str] = frozenset()
    """Names, in lower case, whose label may be wrong: see `possible_redirects`. If none, all hold."""


def link_lesson(engine: Engine, pages: Sequence[LinkingPage], scenario: Scenario, loose: bool) -> Lesson:
    held_out = HeldOutEngine(engine, pages, scenario)
    texts = varied_texts(engine, pages, Random(scenario.seed), loose)
    return Lesson(
        held_out,
        [text.keeping([*~held_out.is_forgotten(np.array(text.entities, np.int64))]) for text in texts],
    )


def possible_redirects(engine: Engine, texts: Sequence[Labelled]) -> frozenset[str]:
    """The names that link to an absent page of that very title: it may be a redirect that the dump lacks."""
    named = {
        (m.name.lower(), entity)
        for text in texts
        for m, entity in zip(text.mentions, text.entities, strict=True)
    }
    numbers = np.unique([entity for _, entity in named if entity != NIL]).astype(np.int64)
    absent = numbers[engine.entities(numbers)["kind"] == Kind.ABSENT]
    titles = zip((label.title.lower() for label in engine.labels(absent)), absent.tolist(), strict=True)
    return frozenset(name for name, _ in named.intersection(titles))


def varied_texts(engine: Engine, pages: Sequence[LinkingPage], random: Random, loose: bool) -> list[Labelled]:
    """From each page stretches of some paragraphs, a few single sentences, and perhaps its opening and lists.

    `loose` mentions may take in a title, which the ranker must bear but the detector should not learn.
    """
    return [
        text
        for page in pages
        for text in (*_prose(engine, page, random, loose), *listed_texts(engine, page, random))
    ]


def _prose(engine: Engine, page: LinkingPage, random: Random, loose: bool) -> Iterator[Labelled]:
    # An opening has habits of its own, as in "was an English cricketer, born in Derby".
    if loose and random.random() < _OPENING_SHARE:
        yield variations.opening(page.prose, _OPENING_CHARACTERS)
    prose = page.prose.excerpt(len(page.lead), len(page.prose.text))
    if not prose.mentions:
        return
    numbers = np.unique([page.entity, *page.prose.entities])
    categories = engine.entities(numbers)["category"]
    people, places, teams = (
        set(numbers[categories == kind].tolist()) for kind in (Category.PERSON, Category.PLACE, Category.TEAM)
    )

    bodies = numbers[categories == Category.ORGANISATION]
    first_words = word_terms([label.title.split()[0] for label in engine.labels(bodies)])
    companies = set(
        bodies[engine.words(first_words)["texts"] < _RARE_WORD * engine.manifest.text_count].tolist()
    )

    own = {absent_page_name(page.title): page.entity}
    named = [*own.items(), *zip((m.name for m in page.prose.mentions), page.prose.entities, strict=True)]
    # "Houston" is not the city on a page about Whitney Houston.
    taken = {name.rpartition(" ")[2] for name, entity in named if entity in people}
    taken |= {mention.name for mention in page.prose.mentions}

    def excerpt(size: int) -> Labelled:
        """With its links as they are, or as a tagger's mentions."""
        text = variations.random_excerpt(prose, size, random)
        if random.random() < _UNCHANGED_SHARE:
            return text
        text = variations.with_implied_mentions(as_tagged(engine, text, taken), own, people, teams)
        text = variations.with_short_company_names(text, companies, random)
        if random.random() < _NEWSY_SHARE:
            text = variations.with_appositions(
                text, some_facts(engine, text, people, companies, random), random
            )
        text = surnames.with_relatives(text, people, random) if random.random() < 0.3 else text
        return variations.with_descriptions(text, people | teams | companies) if loose else text

    for _ in range(min(len(prose.text) // _CHARACTERS_PER_EXCERPT + 1, _MOST_EXCERPTS)):
        long = excerpt(random.choice([500, 1500, 3000, 5000]))
        if random.random() < _RETURNING_SHARE:
            long = surnames.with_returning_people(long, people, surnames.famous_words(engine, random), random)
        long = variations.with_casual_names(long, people, random.choice([0, 0, 0.15]), loose, random)
        long = variations.with_dateline(long, places, random) if random.random() < 0.3 else long
        yield variations.recased(long, str.lower) if random.random() < 0.08 else long
    single = [sentence for sentence in variations.sentences(excerpt(2000)) if sentence.mentions]
    for sentence in random.sample(single, min(len(single), _SENTENCES_PER_PAGE)):
        casual = variations.with_casual_names(sentence, people, 0.3, loose, random)
        yield variations.recased(casual, _random_case(random))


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
