"""Makes the model that kbpir ships.

    python -m scripts.train_model MOSAIC_INDEX DATA_FOLDER WORK_FOLDER -o kbpir/linking/ranker/model.npz

It learns from the index's own links, under many scenarios and against KBs exported from it, and then from
gum.jsonl, wned-wiki.jsonl and three fifths of the Latgalian Wikipedia. It never reads kore50 or Italian.
"""

import argparse
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from kbpir.linking.ranker.model import Model
from kbpir.linking.ranker.network import Network
from kbpir.linking.ranker.ranking import SUPPORTS
from kbpir.training.fitting import Choices, Schedule, averaged, fit, loss, new_network
from kbpir.training.ranking_examples import RankingExamples, ranking_examples
from kbpir.training.span_examples import span_examples
from scripts.gold_variants import Row
from scripts.training_material import Material
from scripts.workers import in_parallel

FITTED_CORPORA = ("gum", "wned-wiki")

LOCAL_LAYERS, JOINT_LAYERS = (64, 32), (128, 40)

_LESSONS = 4400
_MEMBERS, _STEPS = 2, 22_000


@dataclass
class Pretrained:
    """A model that has seen no gold label, and the examples that it learnt from."""

    model: Model
    spans: Choices
    members: list[Network]
    """`model.joint` is their average."""
    rankings: Choices
    foreign: Choices
    """Examples in another language, which it has yet to learn from."""


def pretrain(material: Material) -> Pretrained:
    lexicon = material.lexicons[-1]
    spans, detector = pretrain_detector(material)
    local, rankings = link_examples(material, Model(lexicon, detector, detector, detector))
    members = pretrain_joint(rankings)
    model = Model(lexicon, detector, local, averaged(members))
    return Pretrained(model, spans, members, rankings, foreign_examples(material, model))


def foreign_examples(material: Material, model: Model) -> Choices:
    lessons = material.foreign_lessons()
    return Choices.joined([ranking_examples(it, model).second_round(model.local) for it in lessons])


def link_examples(material: Material, model: Model) -> tuple[Network, Choices]:
    """The first round's network, and examples for the second from lessons that it has not seen."""

    examples, split = partial(lesson_examples, material, model), _LESSONS // 4
    first_round = in_parallel(lambda number: examples(number).first_round(), range(split))
    local = fitted(Choices.joined(first_round), LOCAL_LAYERS, 12_000)
    second_round = in_parallel(lambda number: examples(number).second_round(local), range(split, _LESSONS))
    return local, Choices.joined(second_round)


def lesson_examples(material: Material, model: Model, number: int) -> RankingExamples:
    """Of the model, only the detector is used."""
    lesson, lexicon = material.lesson(number, loose=True)
    return ranking_examples(lesson, replace(model, lexicon=lexicon))


def pretrain_detector(material: Material) -> tuple[Choices, Network]:
    def examples(number: int) -> Choices:
        return span_examples(*material.lesson(_LESSONS + number, loose=False), is_complete=False)

    spans = Choices.joined(in_parallel(examples, range(_LESSONS // 7)))
    return spans, fit(
        new_network(spans, spans.features, (96, 48)), [(spans, 1)], Schedule(10_000, groups_per_step=512)
    )


def pretrain_joint(rankings: Choices) -> list[Network]:
    return in_parallel(lambda seed: fitted(rankings, JOINT_LAYERS, _STEPS, seed), range(_MEMBERS))


def fitted(
    choices: Choices, hidden: tuple[int, ...], steps: int, seed: int = 0, without: Sequence[str] = ()
) -> Network:
    """`without` names groups of features to leave out."""
    features = [name for name in choices.features if name.partition("/")[0] not in without]
    plain, supports = (
        [name for name in features if (name in SUPPORTS) == wanted] for wanted in (False, True)
    )
    return fit(new_network(choices, plain, hidden, supports, seed), [(choices, 1)], Schedule(steps), seed)


@dataclass
class GoldExamples:
    spans: list[Choices]
    rankings: list[Choices]


def gold_examples(material: Material, model: Model, corpus: str, rows: Sequence[Row]) -> GoldExamples:
    lessons = material.gold_lessons(rows)
    # Only gum marks every name in its texts.
    whole, sentences, lower_case, *against_kbs = lessons
    marked = [whole, whole, sentences, lower_case, against_kbs[0], against_kbs[-1]] if corpus == "gum" else []
    spans = [span_examples(lesson, model.lexicon, is_complete=True) for lesson in marked]
    # Cut into sentences, an encyclopedia's links would pass for a tagger's mentions.
    examples = (ranking_examples(it, model) for it in (lessons if corpus == "gum" else [whole, *against_kbs]))
    return GoldExamples(spans, [e.second_round(model.local) for e in examples])


def finish(pretrained: Pretrained, gold: Sequence[GoldExamples]) -> Model:
    """Goes on with gold examples mixed in. The links stay in the mix, so that what they taught is kept.

    Whole documents against the wiki count four times.
    """
    model, spans = pretrained.model, [choices for part in gold for choices in part.spans]
    rankings = Choices.joined([it for part in gold for it in (*part.rankings, *part.rankings[:1] * 3)])
    sources = [(pretrained.rankings, 0.73), (rankings, 0.25), (pretrained.foreign, 0.02)]
    joint = averaged(
        in_parallel(
            lambda it: fit(it[1], sources, Schedule(2500, 2e-3), it[0]), enumerate(pretrained.members)
        )
    )
    if spans:
        mix = [(pretrained.spans, 0.5), (Choices.joined(spans), 0.5)]
        model = replace(model, detector=fit(model.detector, mix, Schedule(3000, 2e-3, 512)))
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


def read_gold(data: Path, corpus: str) -> list[Row]:
    with (data / "gold" / f"{corpus}.jsonl").open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def final_model(material: Material, pretrained: Pretrained) -> Model:
    examples = [
        gold_examples(material, pretrained.model, it, read_gold(material.data, it)) for it in FITTED_CORPORA
    ]
    return finish(pretrained, examples)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("index", "data", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    arguments = parser.parse_args()
    material = Material(arguments.index, arguments.data, arguments.work)
    arguments.output.write_bytes(final_model(material, pretrain(material)).to_bytes())


if __name__ == "__main__":
    main()
