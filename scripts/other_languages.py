"""The figures of docs/ranker.md for other languages: held-out pages of a wiki, linked against the rest.

python -m scripts.other_languages DATA_FOLDER WORK_FOLDER [--model FILE]
"""

import argparse
import csv
from collections.abc import Sequence
from pathlib import Path

from kbpir import Linker, train_model
from scripts.gold_variants import Row, held_out_pages
from scripts.outcomes import Outcome, Trial, print_comparison, print_row, run
from scripts.training_material import LATGALIAN, LATGALIAN_HELD_OUT

_ITALIAN, _ITALIAN_HELD_OUT = "dumps/itwiki-sample.xml.gz", (0, 3, 4)
_JUDGEMENTS = Path(__file__).with_name("italian_redirects.csv")
_RUNS = ("dictionary", "ranker", "ranker after --from-links")

Judgements = dict[tuple[str, str], bool]
"""For a title that the sample lacks and an article that some run answered: are they one page?"""


def link_fifths(
    dump: Path, fifths: Sequence[int], work: Path, model: Path | None, judgements: Judgements
) -> tuple[list[Outcome], list[Row]]:
    """An outcome for each of _RUNS, and the same pages labelled as if the dump had the judged redirects."""
    pooled, mended = [Outcome([], []) for _ in _RUNS], []
    for fifth in fifths:
        index, pages = held_out_pages(dump, work / f"{dump.name}-{fifth}", fifth)
        train_model(adapted := index.with_name("adapted.npz"), index=index, from_links=True, model=model)
        settings = ({"method": "dictionary"}, {"model": model}, {"model": adapted})
        for outcome, options in zip(pooled, settings, strict=True):
            outcome.extend(run(Trial("", "", index), pages, **options))
        with Linker.open(index) as linker:
            same = [pair for pair, is_same in judgements.items() if is_same]
            entries = linker.entries([article for _, article in same])
        redirects = {title: article for (title, article), entry in zip(same, entries, strict=True) if entry}
        mended += [_redirected(page, redirects) for page in pages]
    return pooled, mended


def _redirected(page: Row, redirects: dict[str, str]) -> Row:
    labels = [m | {"entity": m["entity"] or redirects.get(m["cluster"])} for m in page["mentions"]]
    return page | {"mentions": labels}


def _answers(outcome: Outcome) -> list[tuple[Row, str | None]]:
    return [
        (label, link.entity)
        for page, linked in zip(*outcome, strict=True)
        for label, link in zip(page["mentions"], linked, strict=True)
    ]


def report(name: str, outcomes: Sequence[Outcome]) -> None:
    labels = [label for label, _ in _answers(outcomes[0])]
    print(f"\n{name}: {len(labels)} links, {sum(bool(label['entity']) for label in labels)} in the KB")
    for run_name, outcome in zip(_RUNS, outcomes, strict=True):
        wrong = [bool(label["entity"]) for label, answer in _answers(outcome) if label["entity"] != answer]
        print_row(f"{run_name}: errors on links in the KB, and on the others", sum(wrong), wrong.count(False))
        if outcome is not outcomes[0]:
            print_comparison(run_name, outcome, outcomes[0], digits=4)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("data", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    data, work, model = arguments.data, arguments.work, arguments.model
    with _JUDGEMENTS.open(encoding="utf-8", newline="") as file:
        judgements = {(row["title"], row["article"]): row["same"] == "yes" for row in csv.DictReader(file)}

    report("Latgalian", link_fifths(data / LATGALIAN, LATGALIAN_HELD_OUT, work, model, {})[0])
    outcomes, mended = link_fifths(data / _ITALIAN, _ITALIAN_HELD_OUT, work, model, judgements)
    report("Italian", outcomes)
    report("Italian, with the judged redirects", [Outcome(mended, outcome.linked) for outcome in outcomes])
    disputed = {
        (label["cluster"], answer)
        for outcome in outcomes
        for label, answer in _answers(outcome)
        if answer and not label["entity"]
    }
    # In one list by title, so that whoever judges them can't tell which run gave which.
    for title, article in sorted(disputed - judgements.keys()):
        print_row("Not judged, so counted wrong", title, article)


if __name__ == "__main__":
    main()
