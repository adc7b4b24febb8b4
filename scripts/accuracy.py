"""The English figures of docs/ranker.md. It trains afresh, so that no model scores a document that it saw.

python -m scripts.accuracy MOSAIC_INDEX DATA_FOLDER WORK_FOLDER [--ablation]

It leaves WORK_FOLDER/model.npz, which is what `scripts.train_model` makes.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import chain, product
from pathlib import Path
from typing import Any

from msgspec import structs

from kbpir.linking.ranker.model import Model
from kbpir.linking.ranker.name_features import route_name
from kbpir.linking.ranker.rewrites import Route
from scripts.ablation import COLUMNS, ablate
from scripts.gold_variants import SENTENCE_MARK, Row, as_sentences
from scripts.kb_exports import exported_index, register_members
from scripts.outcomes import (
    Outcome,
    Trial,
    is_studied,
    print_clusters,
    print_comparison,
    print_links,
    print_row,
    run,
)
from scripts.train_model import (
    FITTED_CORPORA,
    Pretrained,
    final_model,
    finish,
    gold_examples,
    pretrain,
    read_gold,
)
from scripts.training_material import Material
from scripts.workers import in_parallel

_FOLDS = 5
_REGISTER_SEEDS = (0, 100, 101, 102, 103)


def saved(model: Model, path: Path) -> Path:
    path.write_bytes(model.to_bytes())
    return path


def cross_validate(
    material: Material, pretrained: Pretrained, gold: dict[str, list[Row]], trials: Sequence[Trial]
) -> dict[str, Outcome]:
    folds = [{corpus: gold[corpus][fold::_FOLDS] for corpus in FITTED_CORPORA} for fold in range(_FOLDS)]
    examples = [[gold_examples(material, pretrained.model, *pair) for pair in fold.items()] for fold in folds]
    outcomes: dict[str, Outcome] = defaultdict(lambda: Outcome([], []))
    for number, fold in enumerate(folds):
        others = [part for other, parts in enumerate(examples) if other != number for part in parts]
        model = saved(finish(pretrained, others), material.work / f"fold-{number}.npz")
        results = in_parallel(partial(_run_fold, fold, model), trials)
        for trial, result in zip(trials, results, strict=True):
            outcomes[trial.name].extend(result)
    return outcomes


def _run_fold(fold: dict[str, list[Row]], model: Path, trial: Trial) -> Outcome:
    return run(trial, fold[trial.corpus], model=model, top=1)


def report(material: Material, pretrained: Pretrained, index: Path) -> None:
    work, gold = (
        material.work,
        {corpus: read_gold(material.data, corpus) for corpus in (*FITTED_CORPORA, "kore50")},
    )
    registers: dict[str, list[Trial]] = defaultdict(list)
    for style, seed in product(("titles", "names"), _REGISTER_SEEDS):
        folder = work / f"drawn-{style}-{seed}"
        exported_index(material.wiki, register_members(material.wiki, seed), style, folder)
        for name, detect in ((f"register of {style}", False), (f"register of {style}, detected", True)):
            registers[name].append(Trial(f"{name}, draw {seed}", "gum", folder, detect=detect))
    given = [
        Trial("gum", "gum", index),
        Trial("wned-wiki", "wned-wiki", index),
        Trial("gum, single sentences", "gum", index, as_sentences),
        Trial("gum, lower-case sentences", "gum", index, partial(as_sentences, lower_case=True)),
    ]
    found = [
        trial._replace(name=f"{trial.name}, detected", detect=True)
        for trial in given
        if trial.corpus == "gum"
    ]
    own = [Trial(f"{corpus}, own KB", corpus, work / "whole-kb") for corpus in FITTED_CORPORA]
    outcomes = cross_validate(material, pretrained, gold, [*given, *found, *own, *chain(*registers.values())])

    def baseline(trial: Trial, outcome: Outcome, **options: Any) -> Outcome:
        return run(trial._replace(change=list), outcome.gold, **options)

    print(
        "\nAgainst `dictionary`: accuracy (theirs, ours, gain), the same on in-KB mentions, calibration error"
    )
    for trial in given:
        for suffix, outcome in (
            ("", outcomes[trial.name]),
            (", unstudied half", outcomes[trial.name].unstudied()),
        ):
            print_comparison(trial.name + suffix, outcome, baseline(trial, outcome, method="dictionary"))
    links_only = saved(pretrained.model, work / "links-only.npz")
    for corpus in FITTED_CORPORA:
        outcome = run(Trial("", corpus, index), gold[corpus], model=links_only)
        print_comparison(
            f"{corpus}, fitted to no gold", outcome, baseline(given[0], outcome, method="dictionary")
        )
    final = saved(final_model(material, pretrained), work / "model.npz")
    outcome = run(given[0], gold["kore50"], model=final)
    print_comparison("kore50", outcome, baseline(given[0], outcome, method="dictionary"))

    print("\nAgainst `ir`, on the mosaic as an own KB")
    for trial in own:
        for noise in (1, 0):
            outcome = outcomes[trial.name]
            print_comparison(
                f"{trial.name}, noise {noise}", outcome, baseline(trial, outcome, method="ir", noise=noise)
            )

    print("\nLinks: in-KB mentions, precision, recall, F1")
    for trial in (*found, *registers["register of titles"]):
        print_links(trial.name, outcomes[trial.name])
    print_links("gum, detected, unstudied half", outcomes["gum, detected"].unstudied())
    print_links("kore50, detected", run(found[0], gold["kore50"], model=final))
    for name, trials in registers.items():
        pooled = Outcome([], [])
        for trial in trials:
            pooled.gold.extend(
                row | {"id": f"{row['id']}{SENTENCE_MARK}{trial.name}"} for row in outcomes[trial.name].gold
            )
            pooled.linked.extend(
                structs.replace(d, id=f"{d.id}{SENTENCE_MARK}{trial.name}")
                for d in outcomes[trial.name].linked
            )
        print_links(f"{name}, pooled", pooled)
        print_links(f"{name}, pooled, unstudied half", pooled.unstudied())

    print("\nB-cubed+ F1: NILs clustered by name, and by kbpir")
    for corpus in FITTED_CORPORA:
        print_clusters(corpus, outcomes[corpus])
    print(
        "\nRight links that only one route found, in gum and wned-wiki: on the mosaic, and on it as an own KB"
    )
    counts = [_sole_routes([outcomes[trial.name] for trial in trials]) for trials in (given[:2], own)]
    for route in list(Route)[1:]:
        print_row(route_name(route), *(count[route_name(route)] for count in counts))


def _sole_routes(outcomes: Sequence[Outcome]) -> Counter[str]:
    return Counter(
        link.candidates[0].routes[0]
        for outcome in outcomes
        for row, document in zip(*outcome, strict=True)
        for label, link in zip(row["mentions"], document, strict=True)
        if link.entity
        and link.entity == label["entity"]
        and link.candidates
        and len(link.candidates[0].routes) == 1
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("index", "data", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--ablation", action="store_true")
    arguments = parser.parse_args()
    material = Material(arguments.index, arguments.data, arguments.work)
    pretrained = pretrain(material)
    report(material, pretrained, arguments.index)
    if arguments.ablation:
        unstudied = (
            [row for row in read_gold(arguments.data, c) if not is_studied(row)] for c in FITTED_CORPORA
        )
        for cells in (("without", *COLUMNS), *ablate(material, pretrained.model, *unstudied)):
            print_row(*cells)


if __name__ == "__main__":
    main()
