"""What the shipped model learns from: the index's pages, linked against it and against indexes made of it."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from random import Random

import numpy as np

from kbpir import Linker
from kbpir.engines.protocol import Engine, TitleQuery
from kbpir.engines.schema import IN_LINK, Evidence
from kbpir.evaluation import annotate
from kbpir.linking.batch import NIL
from kbpir.linking.ranker.lexicon import Lexicon
from kbpir.text.names import unqualified
from kbpir.text.stopwords import content_words
from kbpir.text.tokens import name_keys
from kbpir.training import variations
from kbpir.training.held_out import HeldOutEngine, Scenario
from kbpir.training.labels import labelled_texts
from kbpir.training.lexicon_counts import count_lexicon
from kbpir.training.link_lessons import (
    PAGES_PER_LESSON,
    Lesson,
    link_lesson,
    possible_redirects,
    varied_texts,
)
from kbpir.training.pages import LinkingPage, linking_pages
from scripts.class_lists import ClassLists
from scripts.gold_variants import Row, index_without
from scripts.kb_exports import Style, articles, exported_index, register_members, small_wiki
from scripts.workers import in_parallel

LATGALIAN, LATGALIAN_HELD_OUT = "dumps/ltgwiki.xml.bz2", (3, 4)

FOLDS = 3
"""A lesson draws on one fold of the pages, and is read with a lexicon that was fitted to the others."""

_TURNS, _FOREIGN_LESSONS = 17, 150
_SMALL_KBS, _CLASS_LISTS_PER_LESSON = 81, 80
_STYLES: tuple[Style, ...] = ("described", "brief", "facts", "names", "facts")
_REGISTER_STYLES: tuple[Style, ...] = ("titles", "facts", "brief", "names", "titles", "names", "facts")
_SMALL_WIKI_PAGES, _MOST_REPEATS = (60, 200, 500, 1500), 5


def random_scenario(seed: int) -> Scenario:
    random = Random(seed)
    return random.choices(
        [
            Scenario(seed),
            Scenario(seed, masked=random.uniform(0.05, 0.3)),
            Scenario(seed, forgotten=random.uniform(0.7, 0.95), masked=random.uniform(0, 0.05)),
            Scenario(seed, links=10 ** random.uniform(-2.5, -0.3)),
            Scenario(seed, demoted=random.uniform(0.5, 0.98), links=10 ** random.uniform(-1.5, 0)),
            Scenario(seed, neglected=random.uniform(0.3, 0.9), masked=random.uniform(0, 0.15)),
        ],
        [6, 1, 3, 2, 1, 5],
    )[0]


def kb_lesson(
    wiki: Engine, kb: Engine, pages: Sequence[LinkingPage], scenario: Scenario, loose: bool
) -> Lesson:
    """The pages' links, to be linked against a KB whose ids are the wiki's titles."""
    texts = varied_texts(wiki, pages, Random(scenario.seed), loose)
    numbers = np.unique([*(page.entity for page in pages), *(e for text in texts for e in text.entities)])
    numbers = numbers[numbers != NIL]
    found = kb.numbers([label.title for label in wiki.labels(numbers)])
    in_kb = {NIL: NIL} | {
        old: NIL if new is None else new for old, new in zip(numbers.tolist(), found, strict=True)
    }
    no_links = np.zeros(0, IN_LINK), np.zeros(0, np.int64)
    own = [LinkingPage(in_kb[page.entity], page.title, page.prose, *no_links) for page in pages]
    relabelled = [text._replace(entities=[in_kb[entity] for entity in text.entities]) for text in texts]
    return Lesson(HeldOutEngine(kb, own, scenario), relabelled, possible_redirects(wiki, texts))


class Material:
    """The indexes and pages that training draws on."""

    def __init__(self, index: Path, data: Path, work: Path) -> None:
        self.data, self.work, self.wiki = data, work, Linker.open(index).engine
        self.pages = list(linking_pages(self.wiki, self.wiki.manifest.link_count))
        self.whole_kb = exported_index(self.wiki, articles(self.wiki), "described", work / "whole-kb")
        # Registers that are measured on have other seeds.
        self.registers = [
            exported_index(
                self.wiki,
                register_members(self.wiki, seed, notable=seed > 3),
                style,
                work / f"register-{seed}",
                self._aliases if seed % 2 == 0 or seed > 5 else None,
            )
            for seed, style in enumerate(_REGISTER_STYLES, 1)
        ]
        self._class_lists = ClassLists(self.wiki)
        self._folds = [self.pages[fold::FOLDS] for fold in range(FOLDS)]
        self._draw_weights = [
            list(accumulate(0.3 + 4 * self._surprise(page) for page in pages)) for pages in self._folds
        ]
        self.small_kbs = [self._small_kb(number) for number in range(_SMALL_KBS)]
        self.small_wikis = [self._small_wiki(size) for size in _SMALL_WIKI_PAGES]

    @cached_property
    def _aliases(self) -> dict[str, list[str]]:
        """For two articles in three, the commonest other name that pages link them by.

        It must nearly always mean that article, as the aliases that people list do.
        """
        named = Counter(
            (entity, mention.name)
            for page in self.pages
            for mention, entity in zip(page.prose.mentions, page.prose.entities, strict=True)
            if mention.name[:1].isupper() and entity % 3
        )
        uses = Counter(mention.name for page in self.pages for mention in page.prose.mentions)
        pairs = [pair for pair, count in reversed(named.most_common()) if count >= 0.9 * uses[pair[1]]]
        titles = [label.id for label in self.wiki.labels(np.array([entity for entity, _ in pairs], np.int64))]
        return {
            title: [name]
            for title, (_, name) in zip(titles, pairs, strict=True)
            if name != unqualified(title)
        }

    @cached_property
    def lexicons(self) -> list[Lexicon]:
        """For each fold, one that has not seen its links; and last, one of all the pages."""

        def counted(fold: int) -> Lexicon:
            pages = [page for number, page in enumerate(self.pages) if number % FOLDS != fold]
            lists = self._class_lists.texts(len(pages) // 4, Random(f"lexicon {fold}"))
            return count_lexicon(self.wiki, self.wiki.terms, [*(page.prose for page in pages), *lists])  # type: ignore[attr-defined]

        return in_parallel(counted, range(FOLDS + 1))

    def lesson(self, number: int, loose: bool) -> tuple[Lesson, Lexicon]:
        """Other languages have no lexicon, and their wikis are often small."""
        is_foreign = number % 19 == 3 or number % _TURNS == 16 or number % (2 * _TURNS) == 15
        lexicon = Lexicon.empty() if is_foreign else self.lexicons[number % FOLDS]
        return self._lesson(number, loose, is_foreign), lexicon

    def _lesson(self, number: int, loose: bool, is_foreign: bool) -> Lesson:
        random, turn, fold = Random(f"lesson {number}"), number % _TURNS, number % FOLDS
        if number % 48 == 6:
            thinned = HeldOutEngine(self.wiki, [], Scenario(number, masked=random.uniform(0.1, 0.6)))
            return Lesson(thinned, self._class_lists.texts(_CLASS_LISTS_PER_LESSON, random))
        if turn < 7:
            drawn = random.choices(
                self._folds[fold], cum_weights=self._draw_weights[fold], k=PAGES_PER_LESSON
            )
            pages = list({page.entity: page for page in drawn}.values())
            lesson = link_lesson(
                self.wiki, pages, random_scenario(number)._replace(foreign=is_foreign), loose
            )
            return lesson._replace(unsure=possible_redirects(self.wiki, lesson.texts))
        if turn < 8:
            kb, its_pages = self.whole_kb, self._folds[fold]
        elif turn < 13:
            kb, its_pages = random.choice(self.registers), self._folds[fold]
        elif turn < 15:
            kb, its_pages = random.choice(self.small_kbs[fold::FOLDS])
        else:
            kb, by_fold = random.choice(self.small_wikis)
            its_pages = by_fold[fold]
        is_broad = kb is self.whole_kb or kb in self.registers[3:]
        scenario = Scenario(number, masked=random.choice([0, 0.3, 0.6]) if is_broad else 0)
        scenario = scenario._replace(foreign=is_foreign and turn >= 15)
        return kb_lesson(self.wiki, kb, random.choices(its_pages, k=PAGES_PER_LESSON), scenario, loose)

    def _surprise(self, page: LinkingPage) -> float:
        """The share of its links that don't go where their name mostly does. Such pages teach the most."""
        usual = self.wiki.senses(name_keys([mention.name for mention in page.prose.mentions]), 1)
        return float(
            np.sum(usual.values["entity"] != np.array(page.prose.entities)[usual.rows]) / (len(usual) + 5)
        )

    def _small_wiki(self, size: int) -> tuple[Engine, list[list[LinkingPage]]]:
        """Of long pages and much-linked ones, as a young wiki is.

        With it come the other pages of each fold, repeated by how much they have to do with its subjects.
        """
        likeliest = sorted(self.pages, key=lambda page: page.entity / (len(page.prose.text) + 1))
        members = {page.entity: page for page in Random(size).sample(likeliest[: 2 * size + 1000], size)}
        wiki = small_wiki(self.wiki, list(members.values()), "en", self.work / f"wiki-{size}")
        return wiki, [
            [
                page
                for page in pages
                if page.entity not in members
                for _ in range(1 + min(len(members.keys() & page.prose.entities), _MOST_REPEATS) * 2)
            ]
            for pages in self._folds
        ]

    def _small_kb(self, number: int) -> tuple[Engine, list[LinkingPage]]:
        """A user's small KB is about the same things as their documents, and has names like theirs."""
        random, known = Random(number), articles(self.wiki)
        pages = random.sample(
            [page for page in self._folds[number % FOLDS] if page.prose.mentions],
            random.choice([2, 6, 16, 48]),
        )
        linked = np.intersect1d(np.concatenate([page.prose.entities for page in pages]), known).tolist()
        members = random.sample(linked, int(len(linked) * random.uniform(0.2, 0.9)))
        senses = self.wiki.senses(
            name_keys([m.name for page in pages for m in page.prose.mentions]), 8
        ).values
        namesakes = np.intersect1d(
            senses["entity"][senses["evidence"] & (Evidence.TITLE | Evidence.UNQUALIFIED).value > 0], known
        )
        members += random.sample(namesakes.tolist(), min(len(namesakes), len(members) // 3 + 1))
        words = [
            word
            for page in pages
            for m in page.prose.mentions
            if len(word := content_words(m.name, "en")) == 1
        ]
        searches = [TitleQuery(tuple(word), "token", 2, limit=3) for word in words]
        alike = np.intersect1d(
            np.array([hit.entity for hits in self.wiki.search_titles(searches) for hit in hits], np.int64),
            known,
        )
        members += random.sample(alike.tolist(), min(len(alike), len(members) // 5 + 1))
        style, aliases = _STYLES[number % len(_STYLES)], self._aliases if number % 3 else None
        return exported_index(
            self.wiki, np.unique(members), style, self.work / f"small-{number}", aliases
        ), pages

    def foreign_lessons(self) -> list[Lesson]:
        """English that stands in for other languages lacks their inflections, so a real wiki is added."""
        index = index_without(self.data / LATGALIAN, self.work / "latgalian", LATGALIAN_HELD_OUT)
        wiki = Linker.open(index).engine
        pages = [page for page in linking_pages(wiki, wiki.manifest.link_count) if page.prose.mentions]
        lessons = (
            link_lesson(wiki, Random(seed).sample(pages, PAGES_PER_LESSON), Scenario(seed), loose=True)
            for seed in range(_FOREIGN_LESSONS)
        )
        return [lesson._replace(unsure=possible_redirects(wiki, lesson.texts)) for lesson in lessons]

    def gold_lessons(self, rows: Sequence[Row]) -> list[Lesson]:
        """Each document whole, in sentences and in lower case; and whole against KBs without links."""
        labels = annotate(rows)
        whole = labelled_texts(self.wiki, labels)
        single = [sentence for text in whole for sentence in variations.sentences(text) if sentence.mentions]
        lessons = [
            Lesson(self.wiki, texts)
            for texts in (whole, single, [variations.recased(s, str.lower) for s in single])
        ]
        return lessons + [
            Lesson(kb, labelled_texts(kb, labels))
            for kb in (self.whole_kb, *self.registers[:2], *self.registers[4:5])
        ]
