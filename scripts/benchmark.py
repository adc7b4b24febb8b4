"""kbpir beside its peers: the figures of docs/benchmarks.md. Run it on a quiet Linux machine.

    scripts/peers.sh PEERS
    python -m scripts.benchmark DATA PEERS WORK [SECTION...] [--server URL/PREFIX]

DATA holds mosaic/ and gold/. The `index` section leaves WORK/mosaic, which the others use.
"""

import argparse
import bz2
import json
import os
import shutil
import sys
from collections.abc import Callable, Iterable
from itertools import cycle, islice
from pathlib import Path
from statistics import mean, median
from typing import Any, NamedTuple, get_args

from kbpir.formats.names import OutputFormat
from kbpir.options import MethodName
from scripts import extraction, generate_dumps
from scripts.measured_run import Run, folder_megabytes, kbpir, measured
from scripts.server_load import article_texts, cut_documents, measure_server

_REPEATS = 5
_CORPORA = ("gum", "wned-wiki", "kore50")


class Setup(NamedTuple):
    data: Path
    peers: Path
    work: Path
    server: str | None

    @property
    def index(self) -> Path:
        return self.work / "mosaic"

    def gold(self) -> list[dict[str, Any]]:
        files = (self.data / "gold" / f"{corpus}.jsonl" for corpus in _CORPORA)
        return [json.loads(line) for file in files for line in file.read_text(encoding="utf-8").splitlines()]

    def write(self, name: str, rows: Iterable[dict[str, Any]]) -> Path:
        with (self.work / name).open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)
        return self.work / name


def _build(source: Path, index: Path) -> Run:
    shutil.rmtree(index, ignore_errors=True)
    run = kbpir("index", source, "--index", index, watch=index)
    counts = json.loads(kbpir("info", "--json", "--index", index).output)["counts"]
    print(
        f"kbpir index {source.name}: {run.seconds:.1f} s ({run.cpu_seconds:.0f} s CPU), "
        f"{run.megabytes:.0f} MB of memory, {folder_megabytes(index):.0f} MB on disk "
        f"(peak {run.disk_megabytes:.0f}); {counts}"
    )
    return run


def index(setup: Setup) -> None:
    ours, folder = _build(setup.data / "mosaic", setup.index), setup.work / "wikipedia2vec"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    parts = [bz2.decompress(path.read_bytes()) for path in sorted((setup.data / "mosaic").glob("*.bz2"))]
    pages = [part[part.index(b"<page>") : part.rindex(b"</mediawiki>")] for part in parts]
    dump, pages_db, names = folder / "joined.xml.bz2", folder / "db", folder / "dictionary"
    dump.write_bytes(
        bz2.compress(b"".join([parts[0][: parts[0].index(b"<page>")], *pages, b"</mediawiki>\n"]))
    )
    steps = [
        ["build-dump-db", dump, pages_db],
        ["build-dictionary", pages_db, names, "--min-entity-count=0", "--min-paragraph-len=1"],
        ["build-mention-db", pages_db, names, folder / "mentions", "--min-link-prob=0", "--min-prior-prob=0",
         "--max-mention-len=100"],
        ["build-link-graph", pages_db, names, folder / "graph"],
    ]  # fmt: skip
    seconds = sum(measured(setup.peers / "bin" / "wikipedia2vec", *step).seconds for step in steps)
    print(
        f"wikipedia2vec: {seconds:.1f} s; ratio {seconds / ours.seconds:.1f}. "
        f"XML: {sum(map(len, parts)) / 1e6:.0f} MB"
    )


def extract(setup: Setup) -> None:
    part = min((setup.data / "mosaic").glob("*.bz2"))
    speed = extraction.measure_speed(part, setup.peers / "bin" / "wikiextractor")
    print(f"{speed}; ratio {speed.ratio:.1f}; links agree for {extraction.measure_agreement(part).share:.2%}")


def _pass_seconds(
    python: Path | str, *arguments: object, one_core: bool = True, repeats: int = _REPEATS
) -> float:
    script = Path(__file__).with_name("time_linking.py")
    runs = (measured(python, script, *arguments, one_core=one_core, memory=False) for _ in range(repeats))
    return median(json.loads(run.output)["seconds"] for run in runs)


def raw(setup: Setup) -> None:
    articles = [{"text": text} for text in islice(cut_documents(article_texts(setup.index)), 500)]
    for name, rows in (("gold texts", setup.gold()), ("articles", articles)):
        file, kilobytes = (
            setup.write("raw.jsonl", rows),
            sum(len(row["text"].encode()) for row in rows) / 1000,
        )
        ours = _pass_seconds(sys.executable, setup.index, file, 1, "detect")
        theirs = _pass_seconds(setup.peers / "bin" / "python", "spacy", file, repeats=3)
        print(
            f"{name}, {kilobytes:.0f} KB: kbpir {kilobytes / ours:.0f} KB/s, "
            f"spaCy NER {kilobytes / theirs:.0f} KB/s; ratio {theirs / ours:.1f}"
        )


def given(setup: Setup) -> None:
    rows = setup.gold()
    file, mentions = setup.write("given.jsonl", rows), sum(len(row["mentions"]) for row in rows)
    distinct = mean(len({mention["name"] for mention in row["mentions"]}) for row in rows)
    one, two = (_pass_seconds(sys.executable, setup.index, file, jobs, one_core=jobs == 1) for jobs in (1, 2))
    print(
        f"{mentions} mentions, {distinct:.1f} distinct names per document: "
        f"{mentions / one:.0f}/s on one core; two jobs {one / two:.2f} times that"
    )
    file = setup.write(
        "many.jsonl", ({"text": text} for text in islice(cut_documents(article_texts(setup.index)), 5000))
    )
    one, two = (
        kbpir("link", file, "--index", setup.index, "-j", jobs, "-o", os.devnull).seconds for jobs in (1, 2)
    )
    print(
        f"CLI, 5,000 raw documents of 3 KB: {one:.1f} s; two jobs {two:.1f} s, {one / two:.2f} times as fast"
    )


def cold(setup: Setup) -> None:
    file = setup.write(
        "sentence.jsonl", [{"text": "Abraham Lincoln practised law in Springfield, Illinois."}]
    )
    for name, arguments in (
        ("one sentence", ("link", file, "--index", setup.index)),
        ("--help", ("--help",)),
    ):
        runs = [kbpir(*arguments) for _ in range(_REPEATS)]
        print(
            f"{name}: {median(run.seconds for run in runs):.2f} s, "
            f"{max(run.megabytes for run in runs):.0f} MB"
        )


def server(setup: Setup) -> None:
    for location in filter(None, (setup.index, setup.server)):
        print(location, *measure_server(location, article_texts(setup.index)), sep="\n  ")


def methods(setup: Setup) -> None:
    """Whole commands on gum.jsonl. `web` needs the internet, and `svm` is timed with an empty cache."""
    gum = ("link", setup.data / "gold" / "gum.jsonl", "-j", 1, "-o", os.devnull, "--index")
    for method in get_args(MethodName):
        if method != "web":
            os.environ["KBPIR_CACHE"] = str(setup.work / "cache")
            shutil.rmtree(setup.work / "cache", ignore_errors=True)
            runs = (
                kbpir(*gum, location, "-m", method) for location in filter(None, (setup.index, setup.server))
            )
            print(f"{method}:", " | ".join(f"{run.seconds:.1f} s" for run in runs))
    for name in get_args(OutputFormat):
        print(f"--format {name}: {kbpir(*gum, setup.index, '--format', name).seconds:.1f} s")


def sizes(setup: Setup) -> None:
    link = ("link", "--index", setup.index, "-o", os.devnull)
    prose = "\n".join(islice(cut_documents(article_texts(setup.index)), 4000))
    for size in (1_000_000, 10_000_000):
        run = kbpir(*link, setup.write("long.jsonl", [{"text": prose[:size]}]))
        print(f"one document of {size:,} characters: {run.seconds:.1f} s, {run.megabytes:.0f} MB")
    sentences = [sentence[:100] for sentence in prose.split(". ")]
    for count in (100_000, 1_000_000):
        run = kbpir(
            *link, setup.write("stream.jsonl", ({"text": text} for text in islice(cycle(sentences), count)))
        )
        print(f"{count:,} short documents, two jobs: {run.seconds:.1f} s, {run.megabytes:.0f} MB")
    corpus = setup.work / "tac"
    corpus.mkdir(exist_ok=True)
    for number, text in enumerate(islice(cycle(sentences), 100_000)):
        document = f"<DOC><DOCID>D.{number}</DOCID><TEXT>Paris. {text}</TEXT></DOC>"
        (corpus / f"D.{number}.sgm").write_text(document, encoding="utf-8")
    queries = "".join(
        f'<query id="EL{n}"><name>Paris</name><docid>D.{100 * n}</docid></query>' for n in range(1000)
    )
    (setup.work / "queries.xml").write_text(f"<kbpentlink>{queries}</kbpentlink>")
    run = kbpir(*link, corpus, "--queries", setup.work / "queries.xml")
    print(f"1,000 TAC queries over 100,000 files: {run.seconds:.1f} s")


def scale(setup: Setup) -> None:
    seconds, file = {}, setup.write("given.jsonl", setup.gold())
    for times in (1, 10):
        dumps, built = setup.work / f"times-{times}", setup.work / f"index-{times}"
        if not dumps.exists():
            generate_dumps.multiply(setup.data / "mosaic", dumps, times)
        seconds[times] = [_build(dumps, built).seconds]
        seconds[times] += [_pass_seconds(sys.executable, built, file, 1, detect) for detect in ("", "detect")]
        print(f"  {folder_megabytes(dumps):.0f} MB of XML")
    ratios = (large / small for small, large in zip(seconds[1], seconds[10], strict=True))
    print(
        "ten times over one: index {:.1f}, link given mentions {:.2f}, link raw text {:.2f}".format(*ratios)
    )


def links(setup: Setup) -> None:
    dumps = setup.work / "links"
    if not dumps.exists():
        generate_dumps.link_heavy(dumps, 100_000_000)
    _build(dumps, setup.work / "index-links")
    print(f"  {folder_megabytes(dumps):.0f} MB of XML")


SECTIONS: dict[str, Callable[[Setup], None]] = {
    section.__name__: section
    for section in (index, extract, raw, given, cold, server, methods, sizes, scale, links)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("data", "peers", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument(
        "sections", nargs="*", metavar="section", help=f"of {', '.join(SECTIONS)}; all by default"
    )
    parser.add_argument("--server", help="where the mosaic is indexed on a server, to time that engine too")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    for name in arguments.sections or SECTIONS:
        print(f"\n## {name}", flush=True)
        SECTIONS[name](Setup(arguments.data, arguments.peers, arguments.work, arguments.server))


if __name__ == "__main__":
    main()
