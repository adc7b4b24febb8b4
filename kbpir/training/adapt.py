"""`kbpir train`: go on from a model with a user's labels, or with the index's own links."""

import os
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from kbpir.engines.locations import Location
from kbpir.engines.protocol import Engine
from kbpir.errors import InputError
from kbpir.files.paths import PathLike, file_names
from kbpir.formats.destinations import check_output
from kbpir.linking.linker import Linker
from kbpir.linking.ranker.model import Model, load_model
from kbpir.linking.ranker.network import Network
from kbpir.progress import progress_bar
from kbpir.training.fitting import Choices, Schedule, accuracy, fit, loss
from kbpir.training.held_out import Scenario
from kbpir.training.labels import read_labels
from kbpir.training.link_lessons import PAGES_PER_LESSON, Lesson, link_lesson
from kbpir.training.pages import linking_pages
from kbpir.training.ranking_examples import ranking_examples
from kbpir.training.span_examples import span_examples

_HELD_OUT_EVERY = 5
_LINKS_SAMPLED = 1_000_000
_LINK_LESSONS = 200
_TEXTS_PER_LESSON = 40
_STEPS_TRIED = (30, 100, 300, 1000)


class TrainingReport(NamedTuple):
    """The accuracies are those of the top candidate, on the fifth of the names that set how long to train."""

    names: int
    accuracy_before: float
    accuracy_after: float


def train_model(
    output: PathLike,
    labels: PathLike | Sequence[PathLike] = (),
    index: Location = None,
    *,
    from_links: bool = False,
    queries: PathLike | None = None,
    key: PathLike | None = None,
    model: PathLike | None = None,
) -> TrainingReport:
    """`labels` are JSON Lines files with gold entities or, with `queries` and `key`, a TAC corpus."""
    paths = [labels] if isinstance(labels, str | os.PathLike) else list(labels)
    if bool(paths) == from_links:
        raise InputError("give either labelled documents or --from-links")
    if (queries is None) != (key is None):
        raise InputError("--queries and --key go together")
    target, start = Path(output), load_model(None if model is None else os.fspath(model))
    with Linker.open(index) as linker:
        inputs = [*paths, *(path for path in (queries, key, model) if path)]
        check_output(target, file_names(inputs), linker.store.location)
        engine = linker.engine
        lessons = _link_lessons(engine) if from_links else _label_lessons(engine, paths, queries, key)
        adapted, report = _adapted(start, lessons, from_links)
    with TemporaryDirectory(dir=target.parent, prefix=".kbpir-") as scratch:
        draft = Path(scratch) / "model"
        draft.write_bytes(adapted.to_bytes())
        draft.replace(target)
    return report


def _link_lessons(engine: Engine) -> list[Lesson]:
    found = (page for page in linking_pages(engine, _LINKS_SAMPLED) if page.prose.mentions)
    pages = list(islice(found, _LINK_LESSONS * PAGES_PER_LESSON))
    if len(pages) < _HELD_OUT_EVERY:
        raise InputError(
            "the index has too few pages with links to train on; give labelled documents instead"
        )
    # A small wiki is gone through several times, each with other excerpts, and few pages held out at once.
    count = _lesson_count(len(pages), max(min(PAGES_PER_LESSON, len(pages) // 50), 1))
    rounds = min(max(_LINK_LESSONS * PAGES_PER_LESSON // len(pages), 1), 4)
    return [
        link_lesson(engine, pages[number % count :: count], Scenario(number), loose=False)
        for number in range(count * rounds)
    ]


def _label_lessons(
    engine: Engine, paths: Sequence[PathLike], queries: PathLike | None, key: PathLike | None
) -> list[Lesson]:
    texts = [text for text in read_labels(engine, paths, queries, key) if text.mentions]
    if len(texts) < _HELD_OUT_EVERY:
        raise InputError(f"{paths[0]}: training needs labelled names in at least {_HELD_OUT_EVERY} documents")
    count = _lesson_count(len(texts), _TEXTS_PER_LESSON)
    return [Lesson(engine, texts[number::count]) for number in range(count)]


def _lesson_count(items: int, per_lesson: int) -> int:
    """A multiple of the hold-out's period, so that no page is on both sides of it."""
    return max(items // per_lesson // _HELD_OUT_EVERY, 1) * _HELD_OUT_EVERY


def _adapted(model: Model, lessons: Sequence[Lesson], with_detector: bool) -> tuple[Model, TrainingReport]:
    """Labels leave the detector alone, since they may mark only some of a text's names."""
    if with_detector:
        spans = [span_examples(lesson, model.lexicon, is_complete=False) for lesson in lessons]
        model = replace(model, detector=_tuned(model.detector, spans)[0])
    rankings = []
    with progress_bar("Scoring candidates", len(lessons), " batches") as progress:
        for lesson in lessons:
            rankings.append(ranking_examples(lesson, model).second_round(model.local))
            progress.update()
    joint, before, after = _tuned(model.joint, rankings)
    names = sum(len(choices.weights) for choices in rankings)
    return replace(model, joint=joint), TrainingReport(names, before, after)


def _tuned(start: Network, parts: Sequence[Choices]) -> tuple[Network, float, float]:
    """Trains for as long as helps the held-out parts, which may be not at all; then does so on all parts."""
    held_out = Choices.joined(parts[::_HELD_OUT_EVERY])
    rest = Choices.joined([part for number, part in enumerate(parts) if number % _HELD_OUT_EVERY])
    if not len(held_out.weights) or not len(rest.weights):
        raise InputError("too few documents have a name that matches anything in the index; label more")

    def trained(choices: Choices, steps: int) -> Network:
        return fit(start, [(choices, 1)], Schedule(steps, rate=5e-4, pull=2, stay_near=True))

    trials = {steps: trained(rest, steps) for steps in (0, *_STEPS_TRIED)}
    steps = min(trials, key=lambda steps: loss(trials[steps], held_out))
    return trained(Choices.joined(parts), steps), accuracy(start, held_out), accuracy(trials[steps], held_out)
