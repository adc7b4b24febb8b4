"""Print the IR paper's Table 3 and the dictionary paper's Tables 1 to 4, in Markdown, for any KB and gold."""

import argparse
import sys
from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import kbpir
from kbpir.evaluation import Alignment, Annotations, align, annotate, compare, read_annotations, score
from kbpir.evaluation.reading import with_queries
from kbpir.evaluation.summary import figure
from kbpir.files.rows import strictly
from kbpir.formats.inputs import read_documents
from kbpir.formats.tac_queries import read_queries

ALGORITHMS = {"NB": "naive-bayes", "MaxEnt": "maxent", "IR": "ir"}
RUNS = {
    "run1": "dictionary",
    "run2": "heuristic",
    "goog": "web",
    "supervised": "svm",
    "knowledge": "tfidf",
    "nil": "nil",
}
# Each pair has the paper's better system first.
IR_ORDERINGS = (
    ("IR, 1, token", "NB, 1, token"),
    ("NB, 1, token", "MaxEnt, 1, token"),
    ("IR, 1, token", "IR, 0, token"),
    ("IR, 1, token", "IR, 1, phrase"),
)
DICTIONARY_ORDERINGS = (("run2", "run1"), ("supervised", "run1"), ("run1", "knowledge"), ("knowledge", "nil"))


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")
    print(flush=True)


def print_ir_table(runs: dict[str, Alignment]) -> None:
    rows = []
    for name, run in runs.items():
        found = score(run).accuracy
        rows.append(
            [
                *name.split(", "),
                *map(figure, (found.all.micro, found.nil.micro, found.kb.micro, found.all.macro)),
            ]
        )
    print_table(
        "IR paper, Table 3", ["Algorithm", "Noise", "Search", "Micro", "NIL", "Non-NIL", "Macro"], rows
    )


def print_dictionary_tables(runs: dict[str, Alignment]) -> None:
    scores = {name: score(run) for name, run in runs.items()}
    parts = {
        name: (found.accuracy.all, found.accuracy.kb, found.accuracy.nil) for name, found in scores.items()
    }
    every, kb, nil = parts["nil"]
    print_table(
        "Dictionary paper, Tables 1 and 2",
        ["Run", f"Micro: {every.mentions} queries", f"{kb.mentions} KB", f"{nil.mentions} NIL",
         f"Macro: {every.entities} entities", f"{kb.entities} KB", f"{nil.entities} NIL"],
        ([name, *(figure(one.micro) for one in own), *(figure(one.macro) for one in own)]
         for name, own in parts.items()),
    )  # fmt: skip
    typed = {name: {"queries": scores[name].accuracy} | scores[name].by_type for name in ("run1", "run2")}
    columns = [f"{found.all.mentions} {kind}" for kind, found in typed["run1"].items()]
    print_table(
        "Dictionary paper, Table 3",
        ["Run", *columns],
        ([name, *(figure(found.all.micro) for found in own.values())] for name, own in typed.items()),
    )
    print_table(
        "Dictionary paper, Table 4",
        ["Run", *(f"{column}: {part}" for column in columns for part in ("non-NIL", "NIL"))],
        (
            [name, *(figure(part.micro) for found in own.values() for part in (found.kb, found.nil))]
            for name, own in typed.items()
        ),
    )


def print_orderings(runs: dict[str, Alignment]) -> None:
    rows = []
    for better, worse in (*IR_ORDERINGS, *DICTIONARY_ORDERINGS):
        gain = compare([runs[worse], runs[better]])[1].differences["accuracy"]
        rows.append([better, worse, f"{gain.value:+.3f}", f"{gain.low:+.3f} to {gain.high:+.3f}"])
    print_table(
        "The papers' orderings", ["Better on TAC 2009", "Worse", "Difference here", "95% interval"], rows
    )


def print_tables(
    linker: kbpir.Linker, gold: Annotations, documents: list[kbpir.Document], web_endpoint: str | None
) -> None:
    def run(**options: Any) -> Alignment:
        return align(gold, annotate(linker.link_many(documents, **options)))

    ir = {
        f"{name}, {noise}, {search}": run(method=ALGORITHMS[name], noise=noise, search=search)
        for name, noise, search in product(ALGORITHMS, (1, 0), ("token", "phrase"))
    }
    print_ir_table(ir)
    dictionary = {
        name: run(method=method, web_endpoint=web_endpoint)
        for name, method in RUNS.items()
        if method != "web" or web_endpoint
    }
    print_dictionary_tables(dictionary)
    print_orderings(ir | dictionary)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", metavar="SOURCE", help="a KB and dumps to index first")
    parser.add_argument("--index", required=True, metavar="LOC")
    parser.add_argument(
        "--gold", action="append", default=[], type=Path, help="labelled JSON Lines; repeatable"
    )
    parser.add_argument(
        "--tac",
        action="append",
        default=[],
        type=Path,
        nargs=3,
        metavar=("KEY", "QUERIES", "DOCUMENTS"),
        help="repeatable",
    )
    parser.add_argument(
        "--web-endpoint", metavar="URL", help="adds the goog row, by sending the names to this API"
    )
    given = parser.parse_args()
    if not given.gold and not given.tac:
        parser.error("give --gold or --tac")

    sets = [(path, read_annotations(path), list(read_documents([path]))) for path in given.gold]
    for key, queries, corpus in given.tac:
        documents = list(strictly(read_queries(queries, [corpus])))
        sets.append((key, with_queries(read_annotations(key), documents), documents))
    if given.sources:
        kbpir.build_index(given.sources, given.index)
    with kbpir.Linker.open(given.index) as linker:
        for path, gold, documents in sets:
            print(f"## {path.name}\n")
            print_tables(linker, gold, documents, given.web_endpoint)


if __name__ == "__main__":
    try:
        main()
    except kbpir.KbpirError as error:
        sys.exit(str(error))
