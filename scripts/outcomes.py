"""Links gold documents, and prints how that went."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import structs

from kbpir import LinkedDocument, Linker
from kbpir.evaluation import align, annotate, compare, score
from kbpir.evaluation.alignment import Alignment
from kbpir.text.folding import lnrm
from scripts.gold_variants import SENTENCE_MARK, Row
from scripts.kb_exports import restricted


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


def print_row(*cells: object) -> None:
    print(
        "| " + " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |",
        flush=True,
    )


def print_comparison(name: str, ours: Outcome, theirs: Outcome, digits: int = 3) -> None:
    runs = [theirs.aligned(), ours.aligned()]
    (base, scores), gains = map(score, runs), compare(runs)[1].differences
    cells: list[object] = []
    for part, measure in (("all", "accuracy"), ("kb", "kb_accuracy")):
        gain = gains[measure]
        cells += [f"{getattr(it.accuracy, part).micro:.{digits}f}" for it in (base, scores)]
        cells.append(f"{gain.value:+.{digits}f} ({gain.low:+.{digits}f} to {gain.high:+.{digits}f})")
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
