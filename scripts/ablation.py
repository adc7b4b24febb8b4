"""What each group of features earns: small models, trained on links alone, each without one group."""

from collections.abc import Sequence

import numpy as np

from kbpir.linking.ranker.model import Model
from kbpir.training.fitting import Choices, loss
from kbpir.training.ranking_examples import RankingExamples, ranking_examples
from scripts.gold_variants import Row
from scripts.train_model import JOINT_LAYERS, LOCAL_LAYERS, fitted, lesson_examples
from scripts.training_material import Material
from scripts.workers import in_parallel

COLUMNS = ("held-out links", "those in lists", "gum", "wned-wiki", "gum in sentences", "gum, own KB")

_LESSONS, _HELD_OUT_LESSONS, _SEEDS = 560, 112, 2


def _in_lists(choices: Choices) -> Choices:
    """The names that are listed with two others or more."""
    assert choices.offsets is not None
    others = choices.matrix[choices.offsets[:-1], choices.features.index("list/other names")]
    return choices.take(np.flatnonzero(others > 0.35))


def ablate(
    material: Material, model: Model, gum: Sequence[Row], wned: Sequence[Row]
) -> list[tuple[object, ...]]:
    """The group left out and its COLUMNS: log losses, which vary less by chance than accuracy does."""
    lessons = in_parallel(lambda number: lesson_examples(material, model, number), range(_LESSONS))
    held_out, lessons = lessons[:_HELD_OUT_LESSONS], lessons[_HELD_OUT_LESSONS:]
    whole, in_sentences, _, own_kb, *_ = material.gold_lessons(gum)
    gold = (whole, material.gold_lessons(wned)[0], in_sentences, own_kb)
    tests = [held_out, *([ranking_examples(lesson, model)] for lesson in gold)]

    def measured(group: str) -> tuple[object, ...]:
        first_round = Choices.joined([it.first_round() for it in lessons])
        local = fitted(first_round, LOCAL_LAYERS, 1500, without=[group])

        def second_round(examples: Sequence[RankingExamples]) -> Choices:
            return Choices.joined([it.second_round(local) for it in examples])

        choices, trials = second_round(lessons), list(map(second_round, tests))
        trials.insert(1, _in_lists(trials[0]))
        networks = (fitted(choices, JOINT_LAYERS, 2500, seed, [group]) for seed in range(_SEEDS))
        figures = [[loss(network, trial) for trial in trials] for network in networks]
        return group, *np.mean(figures, axis=0).tolist()

    groups = sorted({name.partition("/")[0] for name in model.joint.inputs} - {"page", "first round"})
    return in_parallel(measured, ["nothing", *groups])
