"""Makes the model that kbpir ships.

    python scripts/train_model.py MOSAIC_INDEX GOLD_FOLDER WORK_FOLDER -o kbpir/linking/ranker/model.npz

It learns from the index's own links, under many scenarios and against KBs exported from it, and then from
gum.jsonl and wned-wiki.jsonl. kore50.jsonl is never read.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from kb_exports import Style, articles, exported_index, register_members

from kbpir import Linker
from kbpir.engines.protocol import Engine
from kbpir.engines.schema import IN_LINK
from kbpir.formats.document_fields import as_document
from kbpir.linking.batch import NIL
from kbpir.linking.ranker.lexicon import Lexicon
from kbpir.linking.ranker.model import Model
from kbpir.linking.ranker.network import Network
from kbpir.training import variations
from kbpir.training.examples import RankingExamples, ranking_examples, span_examples
from kbpir.training.fitting import Choices, Schedule, fit, new_network
from kbpir.training.held_out import HeldOutEngine, Scenario
from kbpir.training.labelled import Labelled
from kbpir.training.labels import label_documents
from kbpir.training.lexicon_counts import count_lexicon
from kbpir.training.link_lessons import PAGES_PER_LESSON, Lesson, link_lesson, varied_texts
from kbpir.training.pages import LinkingPage, linking_pages

Row = dict[str, Any]

FITTED_CORPORA = ("gum", "wned-wiki")

_LESSONS = 400
_SMALL_KBS = 24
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


def kb_lesson(wiki: Engine, kb: Engine, pages: Sequence[LinkingPage], scenario: Scenario) -> Lesson:
    """The pages' links, to be linked against a KB whose ids are the wiki's titles."""
    texts = varied_texts(wiki, pages, Random(scenario.seed))
    numbers = np.unique([*(page.entity for page in pages), *(e for text in texts for e in text.entities)])
    found = kb.numbers([label.title for label in wiki.labels(numbers)])
    in_kb = {old: NIL if new is None else new for old, new in zip(numbers.tolist(), found, strict=True)}
    no_links = np.zeros(0, IN_LINK), np.zeros(0, np.int64)
    own = [LinkingPage(in_kb[page.entity], page.title, Labelled("", [], []), *no_links) for page in pages]
    relabelled = [text._replace(entities=[in_kb[entity] for entity in text.entities]) for text in texts]
    return Lesson(HeldOutEngine(kb, own, scenario), relabelled)


class Material:
    """The indexes and pages that training draws on."""

    def __init__(self, index: Path, work: Path) -> None:
        self.work, self.wiki = work, Linker.open(index).engine
        self.pages = [p for p in linking_pages(self.wiki, self.wiki.manifest.link_count) if p.prose.mentions]
        self.whole_kb = exported_index(self.wiki, articles(self.wiki), "described", work / "whole-kb")
        # Seed 0 is left for measuring.
        self.registers = [
            exported_index(self.wiki, register_members(self.wiki, seed), style, work / f"register-{seed}")
            for seed, style in ((1, "names"), (2, "facts"), (3, "brief"))
        ]

    def lessons(self, count: int, seed: int) -> Iterator[Lesson]:
        random = Random(seed)
        for number in range(seed * count, (seed + 1) * count):
            pages = random.sample(self.pages, PAGES_PER_LESSON)
            if number % 10 < 6:
                yield link_lesson(self.wiki, pages, random_scenario(number))
            elif number % 10 < 7:
                masked = random.choice([0, 0, 0.3])
                yield kb_lesson(self.wiki, self.whole_kb, pages, Scenario(number, masked=masked))
            elif number % 10 < 9:
                yield kb_lesson(self.wiki, random.choice(self.registers), pages, Scenario(number))
            else:
                yield self._small_kb_lesson(random.randrange(_SMALL_KBS), number)

    def _small_kb_lesson(self, kb_number: int, seed: int) -> Lesson:
        """A user's small KB is about the same things as their documents."""
        random = Random(kb_number)
        pages = random.sample(self.pages, random.choice([2, 6, 16, 48]))
        linked = np.intersect1d(np.concatenate([page.targets for page in pages]), articles(self.wiki)).tolist()
        members = np.sort(random.sample(linked, max(1, int(len(linked) * random.uniform(0.2, 0.8)))))
        kb = exported_index(self.wiki, members, _STYLES[kb_number % len(_STYLES)], self.work / f"small-{kb_number}")
        return kb_lesson(self.wiki, kb, Random(seed).choices(pages, k=PAGES_PER_LESSON), Scenario(seed))

    def gold_lessons(self, rows: Sequence[Row]) -> list[Lesson]:
        """Each document whole, in sentences and in lower case; and whole against KBs without links."""
        documents = [as_document(row, number) for number, row in enumerate(rows)]
        ids = [[mention["entity"] for mention in row["mentions"]] for row in rows]
        whole = label_documents(self.wiki, documents, ids)
        single = [sentence for text in whole for sentence in variations.sentences(text) if sentence.mentions]
        lessons = [Lesson(self.wiki, texts) for texts in (whole, single, [variations.recased(s, str.lower) for s in single])]
        return lessons + [Lesson(kb, label_documents(kb, documents, ids)) for kb in (self.whole_kb, *self.registers[:2])]


@dataclass
class Pretrained:
    """A model that has seen no gold label, and the examples that it learnt from."""

    model: Model
    spans: Choices
    rankings: Choices


def _sometimes(lexicon: Lexicon, number: int) -> Lexicon:
    """Other languages have no lexicon."""
    return Lexicon.empty() if number % 20 == 3 else lexicon


def pretrain(material: Material) -> Pretrained:
    lexicon = count_lexicon(material.wiki, material.wiki.terms, material.pages)  # type: ignore[attr-defined]
    spans, detector = pretrain_detector(material, lexicon)
    untrained = Model(lexicon, detector, detector, detector)
    examples = [
        ranking_examples(lesson, replace(untrained, lexicon=_sometimes(lexicon, number)))
        for number, lesson in enumerate(material.lessons(_LESSONS, seed=0))
    ]
    local, joint, rankings = pretrain_rankers(examples)
    return Pretrained(Model(lexicon, detector, local, joint), spans, rankings)


def pretrain_detector(material: Material, lexicon: Lexicon) -> tuple[Choices, Network]:
    lessons = enumerate(material.lessons(_LESSONS // 3, seed=7))
    spans = Choices.joined([span_examples(lesson, _sometimes(lexicon, n), is_complete=False) for n, lesson in lessons])
    return spans, fit(new_network(spans.features, (64, 32)), [(spans, 1)], Schedule(5000, groups_per_step=512))


def pretrain_rankers(examples: Sequence[RankingExamples], without: Sequence[str] = ()) -> tuple[Network, Network, Choices]:
    """`without` names groups of features to leave out."""

    def fitted(choices: Choices, hidden: tuple[int, ...], steps: int) -> Network:
        features = [name for name in choices.features if name.partition("/")[0] not in without]
        return fit(new_network(features, hidden), [(choices, 1)], Schedule(steps))

    local = fitted(Choices.joined([e.choices(e.rows.local) for e in examples]), (64, 32), 2500)
    rankings = Choices.joined([e.choices(e.rows.joint(local)) for e in examples])
    return local, fitted(rankings, (96, 48), 5000), rankings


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
    joint = fit(model.joint, [(pretrained.rankings, 0.6), (rankings, 0.4)], Schedule(600, 1e-3))
    if spans:
        mix = [(pretrained.spans, 0.5), (Choices.joined(spans), 0.5)]
        model = replace(model, detector=fit(model.detector, mix, Schedule(1000, 1e-3, 512)))
    return replace(model, joint=joint)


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
    gold = [gold_examples(material, pretrained.model, c, read_gold(arguments.gold, c)) for c in FITTED_CORPORA]
    arguments.output.write_bytes(finish(pretrained, gold).to_bytes())


if __name__ == "__main__":
    main()
