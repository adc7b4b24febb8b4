"""Makes the model that kbpir ships.

    python -m scripts.train_model MOSAIC_INDEX GOLD_FOLDER WORK_FOLDER -o kbpir/linking/ranker/model.npz

It learns from the index's own links, under many scenarios and against KBs exported from it, and then from
gum.jsonl and wned-wiki.jsonl. kore50.jsonl is never read.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from kbpir import Linker
from kbpir.engines.protocol import Engine
from kbpir.engines.schema import IN_LINK, Evidence
from kbpir.evaluation import annotate
from kbpir.linking.batch import NIL
from kbpir.linking.ranker.lexicon import Lexicon
from kbpir.linking.ranker.model import Model
from kbpir.linking.ranker.network import Network
from kbpir.linking.ranker.ranking import SUPPORTS
from kbpir.text.names import unqualified
from kbpir.text.tokens import name_keys
from kbpir.training import variations
from kbpir.training.fitting import Choices, Schedule, averaged, fit, loss, new_network
from kbpir.training.held_out import HeldOutEngine, Scenario
from kbpir.training.labels import labelled_texts
from kbpir.training.lexicon_counts import count_lexicon
from kbpir.training.link_lessons import PAGES_PER_LESSON, Lesson, link_lesson, varied_texts
from kbpir.training.pages import LinkingPage, linking_pages
from kbpir.training.ranking_examples import RankingExamples, ranking_examples
from kbpir.training.span_examples import span_examples
from scripts.kb_exports import Style, articles, exported_index, register_members

Row = dict[str, Any]

FITTED_CORPORA = ("gum", "wned-wiki")

_LESSONS = 1400
_SMALL_KBS = 80
_STYLES: tuple[Style, ...] = ("described", "brief", "facts", "names")


def random_scenario(seed: int) -> Scenario:
    random = Random(seed)
    return random.choices(
        [
            Scenario(seed),
            Scenario(seed, masked=random.uniform(0.05, 0.3)),
            Scenario(seed, forgotten=random.uniform(0.7, 0.95), masked=random.uniform(0, 0.05)),
            Scenario(seed, links=10 ** random.uniform(-2.5, -0.3)),
            Scenario(seed, demoted=random.uniform(0.5, 0.98), links=10 ** random.uniform(-1.5, 0)),
        ],
        [8, 2, 3, 2, 1],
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
    return Lesson(HeldOutEngine(kb, own, scenario), relabelled)


class Material:
    """The indexes and pages that training draws on."""

    def __init__(self, index: Path, work: Path) -> None:
        self.work, self.wiki = work, Linker.open(index).engine
        self.pages = list(linking_pages(self.wiki, self.wiki.manifest.link_count))
        self.whole_kb = exported_index(self.wiki, articles(self.wiki), "described", work / "whole-kb")
        # Seed 0 is left for measuring.
        self.registers = [
            exported_index(
                self.wiki,
                register_members(self.wiki, seed, notable=seed > 2),
                style,
                work / f"register-{seed}",
                self._aliases if seed % 2 == 0 else None,
            )
            for seed, style in ((1, "names"), (2, "facts"), (3, "brief"), (4, "names"), (5, "names"))
        ]
        self.small_kbs = [self._small_kb(number) for number in range(_SMALL_KBS)]

    @cached_property
    def _aliases(self) -> dict[str, list[str]]:
        """For two articles in three, the commonest other name that pages link them by."""
        named = Counter(
            (entity, mention.name)
            for page in self.pages
            for mention, entity in zip(page.prose.mentions, page.prose.entities, strict=True)
            if mention.name[:1].isupper() and entity % 3
        )
        pairs = [pair for pair, _ in reversed(named.most_common())]
        titles = [label.id for label in self.wiki.labels(np.array([entity for entity, _ in pairs], np.int64))]
        return {
            title: [name]
            for title, (_, name) in zip(titles, pairs, strict=True)
            if name != unqualified(title)
        }

    def lessons(self, count: int, seed: int, loose: bool) -> Iterator[Lesson]:
        random = Random(seed)
        for number in range(seed * count, (seed + 1) * count):
            pages = random.sample(self.pages, PAGES_PER_LESSON)
            if number % 12 < 5:
                yield link_lesson(self.wiki, pages, random_scenario(number), loose)
            elif number % 12 < 6:
                masked = random.choice([0, 0, 0.3])
                yield kb_lesson(self.wiki, self.whole_kb, pages, Scenario(number, masked=masked), loose)
            elif number % 12 < 10:
                yield kb_lesson(self.wiki, random.choice(self.registers), pages, Scenario(number), loose)
            else:
                kb, its_pages = random.choice(self.small_kbs)
                yield kb_lesson(
                    self.wiki, kb, random.choices(its_pages, k=PAGES_PER_LESSON), Scenario(number), loose
                )

    def _small_kb(self, number: int) -> tuple[Engine, list[LinkingPage]]:
        """A user's small KB is about the same things as their documents, and has namesakes."""
        random, known = Random(number), articles(self.wiki)
        pages = random.sample(
            [page for page in self.pages if page.prose.mentions], random.choice([2, 6, 16, 48])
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
        style, aliases = _STYLES[number % len(_STYLES)], self._aliases if number % 3 else None
        return exported_index(
            self.wiki, np.unique(members), style, self.work / f"small-{number}", aliases
        ), pages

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
            Lesson(kb, labelled_texts(kb, labels)) for kb in (self.whole_kb, *self.registers[:2])
        ]


@dataclass
class Pretrained:
    """A model that has seen no gold label, and the examples that it learnt from."""

    model: Model
    spans: Choices
    members: list[Network]
    """`model.joint` is their average."""
    rankings: Choices


def _sometimes(lexicon: Lexicon, number: int) -> Lexicon:
    """Other languages have no lexicon."""
    return Lexicon.empty() if number % 19 == 3 else lexicon


def pretrain(material: Material) -> Pretrained:
    lexicon = count_lexicon(material.wiki, material.wiki.terms, material.pages)  # type: ignore[attr-defined]
    spans, detector = pretrain_detector(material, lexicon)
    examples = link_examples(material, Model(lexicon, detector, detector, detector), _LESSONS)
    local, members, rankings = pretrain_rankers(examples)
    return Pretrained(Model(lexicon, detector, local, averaged(members)), spans, members, rankings)


def link_examples(material: Material, model: Model, lesson_count: int) -> list[RankingExamples]:
    """Of the model, only the lexicon and the detector are used."""
    return [
        ranking_examples(lesson, replace(model, lexicon=_sometimes(model.lexicon, number)))
        for number, lesson in enumerate(material.lessons(lesson_count, seed=0, loose=True))
    ]


def pretrain_detector(material: Material, lexicon: Lexicon) -> tuple[Choices, Network]:
    lessons = enumerate(material.lessons(_LESSONS // 6, seed=7, loose=False))
    spans = Choices.joined(
        [span_examples(lesson, _sometimes(lexicon, n), is_complete=False) for n, lesson in lessons]
    )
    return spans, fit(
        new_network(spans.features, (64, 32)), [(spans, 1)], Schedule(5000, groups_per_step=512)
    )


def pretrain_rankers(
    examples: Sequence[RankingExamples], without: Sequence[str] = (), member_count: int = 3, steps: int = 8000
) -> tuple[Network, list[Network], Choices]:
    """`without` names groups of features to leave out."""

    def fitted(choices: Choices, hidden: tuple[int, ...], steps: int, seed: int = 0) -> Network:
        features = [name for name in choices.features if name.partition("/")[0] not in without]
        plain, supports = (
            [name for name in features if (name in SUPPORTS) == wanted] for wanted in (False, True)
        )
        return fit(new_network(plain, hidden, supports, seed), [(choices, 1)], Schedule(steps), seed)

    local = fitted(Choices.joined([e.choices(e.rows.local) for e in examples]), (64, 32), steps * 5 // 16)
    rankings = Choices.joined([e.choices(e.rows.joint(local)) for e in examples])
    return local, [fitted(rankings, (96, 32), steps, seed) for seed in range(member_count)], rankings


@dataclass
class GoldExamples:
    spans: list[Choices]
    rankings: list[Choices]


def gold_examples(material: Material, model: Model, corpus: str, rows: Sequence[Row]) -> GoldExamples:
    lessons = material.gold_lessons(rows)
    # Only gum marks every name in its texts.
    spans = [span_examples(lesson, model.lexicon, is_complete=True) for lesson in lessons if corpus == "gum"]
    examples = (ranking_examples(lesson, model) for lesson in lessons)
    return GoldExamples(spans, [e.choices(e.rows.joint(model.local)) for e in examples])


def finish(pretrained: Pretrained, gold: Sequence[GoldExamples]) -> Model:
    """Goes on with gold examples mixed in. The links stay in the mix, so that what they taught is kept."""
    model, spans = pretrained.model, [choices for part in gold for choices in part.spans]
    rankings = Choices.joined([choices for part in gold for choices in part.rankings])
    sources = [(pretrained.rankings, 0.75), (rankings, 0.25)]
    joint = averaged(
        [fit(it, sources, Schedule(1000, 2e-3), seed) for seed, it in enumerate(pretrained.members)]
    )
    if spans:
        mix = [(pretrained.spans, 0.35), (Choices.joined(spans), 0.65)]
        model = replace(model, detector=fit(model.detector, mix, Schedule(1000, 1e-3, 512)))
    # People's labels are less predictable than links, so scores are flattened to fit them. How much is
    # chosen with the network from before, to which those labels are still new.
    whole = Choices.joined([part.rankings[0] for part in gold])
    trials = (
        replace(pretrained.model.joint, sharpness=joint.sharpness * percent / 100)
        for percent in range(60, 101, 5)
    )
    return replace(
        model, joint=replace(joint, sharpness=min(trials, key=lambda it: loss(it, whole)).sharpness)
    )


def read_gold(folder: Path, corpus: str) -> list[Row]:
    with (folder / f"{corpus}.jsonl").open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("index", "gold", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    arguments = parser.parse_args()
    material = Material(arguments.index, arguments.work)
    pretrained = pretrain(material)
    gold = [
        gold_examples(material, pretrained.model, c, read_gold(arguments.gold, c)) for c in FITTED_CORPORA
    ]
    arguments.output.write_bytes(finish(pretrained, gold).to_bytes())


if __name__ == "__main__":
    main()
