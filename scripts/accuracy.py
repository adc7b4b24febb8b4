"""The figures of docs/ranker.md. It trains afresh, so that no model scores a document that it saw.

python -m scripts.accuracy MOSAIC_INDEX DATA_FOLDER WORK_FOLDER [--ablation]

It leaves WORK_FOLDER/model.npz, which is what `scripts.train_model` makes.
"""

import argparse
import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, product
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import structs

from kbpir import LinkedDocument, Linker, train_model
from kbpir.evaluation import align, annotate, compare, score
from kbpir.evaluation.alignment import Alignment
from kbpir.linking.ranker.model import Model
from kbpir.linking.ranker.name_features import route_name
from kbpir.linking.ranker.rewrites import Route
from kbpir.text.folding import lnrm
from scripts.ablation import COLUMNS, ablate
from scripts.gold_variants import SENTENCE_MARK, Row, as_sentences, held_out_pages
from scripts.kb_exports import exported_index, register_members, restricted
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
_UNSTUDIED_FIFTHS = (0, 3, 4)
_REGISTER_SEEDS = (0, 100, 101, 102, 103)


def is_studied(row: Row) -> bool:
    """Errors were read, and features and settings chosen, on this half of the documents only."""
    return hashlib.sha256(str(row["id"]).partition(SENTENCE_MARK)[0].encode()).digest()[0] % 2 == 0


class Trial(NamedTuple):
    """A way to put a corpus to an index."""

    name: str
    corpus: str
    index: Path
    change: Callable[[list[Row]], list[Row]] = list
    detect: bool = False


class Outcome(NamedTuple):
    gold: list[Row]
    linked: list[LinkedDocument]

    def extend(self, other: "Outcome") -> None:
        self.gold.extend(other.gold)
        self.linked.extend(other.linked)

    def aligned(self) -> Alignment:
        """Sentences of one document are resampled together."""
        found = align(annotate(self.gold), annotate(self.linked))
        whole = [
            p._replace(gold=structs.replace(p.gold, document=p.gold.document.partition(SENTENCE_MARK)[0]))
            for p in found.pairs
        ]
        answered = [
            p._replace(answer=p.answer and structs.replace(p.answer, document=p.gold.document)) for p in whole
        ]
        return found._replace(pairs=answered, documents=sorted({pair.gold.document for pair in whole}))

    def unstudied(self) -> "Outcome":
        kept = [number for number, row in enumerate(self.gold) if not is_studied(row)]
        return Outcome([self.gold[number] for number in kept], [self.linked[number] for number in kept])


def run(trial: Trial, rows: list[Row], **options: Any) -> Outcome:
    with Linker.open(trial.index, detect=trial.detect, **options) as linker:
        gold = restricted(trial.change(rows), linker.engine)
        return Outcome(gold, list(linker.link_many(gold)))


def saved(model: Model, path: Path) -> Path:
    path.write_bytes(model.to_bytes())
    return path


def print_row(*cells: object) -> None:
    print(
        "| " + " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |",
        flush=True,
    )


def print_comparison(name: str, ours: Outcome, theirs: Outcome) -> None:
    runs = [theirs.aligned(), ours.aligned()]
    (base, scores), gains = map(score, runs), compare(runs)[1].differences
    cells: list[object] = []
    for part, measure in (("all", "accuracy"), ("kb", "kb_accuracy")):
        gain = gains[measure]
        cells += [getattr(it.accuracy, part).micro for it in (base, scores)]
        cells.append(f"{gain.value:+.3f} ({gain.low:+.3f} to {gain.high:+.3f})")
    print_row(name, *cells, scores.calibration_error)


def print_links(name: str, outcome: Outcome) -> None:
    links = score(align(annotate(outcome.gold), annotate(outcome.linked))).exact
    in_kb = sum(mention["entity"] is not None for row in outcome.gold for mention in row["mentions"])
    print_row(name, in_kb, links.precision, links.recall, links.f1)


def print_clusters(name: str, outcome: Outcome) -> None:
    by_name = [
        structs.replace(
            document, mentions=tuple(structs.replace(m, cluster=m.cluster and lnrm(m.name)) for m in document)
        )
        for document in outcome.linked
    ]
    print_row(
        name, *(score(one.aligned()).b_cubed_plus.f1 for one in (Outcome(outcome.gold, by_name), outcome))
    )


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


def report_italian(dump: Path, work: Path, model: Path) -> None:
    """Each fifth of the pages is linked against the other four. Few of its links are to the sample."""
    pooled = [Outcome([], []) for _ in range(3)]
    for fifth in _UNSTUDIED_FIFTHS:
        index, pages = held_out_pages(dump, work / f"italian-{fifth}", fifth)
        train_model(adapted := work / f"italian-{fifth}.npz", index=index, from_links=True, model=model)
        trial = Trial(f"Italian sample, fifth {fifth}", "", index)
        outcomes = [
            run(trial, pages, **it) for it in ({"method": "dictionary"}, {"model": model}, {"model": adapted})
        ]
        print_comparison(trial.name, outcomes[1], outcomes[0])
        for whole, part in zip(pooled, outcomes, strict=True):
            whole.extend(part)
    for name, outcome in zip(("pooled", "pooled, after --from-links"), pooled[1:], strict=True):
        print_comparison(f"Italian sample, {name}", outcome, pooled[0])
    wrong = [
        sum(pair.answer.entity != pair.gold.entity for pair in it.aligned().pairs if pair.answer)
        for it in pooled
    ]
    print_row(
        "Italian errors of dictionary, ranker and adapted; links", *wrong, len(pooled[0].aligned().pairs)
    )


def report(material: Material, pretrained: Pretrained, index: Path, data: Path) -> None:
    work, gold = (
        material.work,
        {corpus: read_gold(data / "gold", corpus) for corpus in (*FITTED_CORPORA, "kore50")},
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
    final = saved(final_model(material, pretrained, data / "gold"), work / "model.npz")
    outcome = run(given[0], gold["kore50"], model=final)
    print_comparison("kore50", outcome, baseline(given[0], outcome, method="dictionary"))
    report_italian(data / "dumps" / "itwiki-sample.xml.gz", work, final)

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
    material = Material(arguments.index, arguments.work)
    pretrained = pretrain(material)
    report(material, pretrained, arguments.index, arguments.data)
    if arguments.ablation:
        unstudied = (
            [row for row in read_gold(arguments.data / "gold", c) if not is_studied(row)]
            for c in FITTED_CORPORA
        )
        for cells in (("without", *COLUMNS), *ablate(material, pretrained.model, *unstudied)):
            print_row(*cells)


if __name__ == "__main__":
    main()
