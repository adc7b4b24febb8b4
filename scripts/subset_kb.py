"""Make the papers' set-up out of a Wikipedia index: a KB that is a subset of it, and gold labels to match."""

import argparse
import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from kbpir.engines.locations import open_engine, store_at
from kbpir.engines.schema import Kind
from kbpir.files.json_lines import read_json_lines

_PER_CALL = 10_000


def is_kept(title: str, share: float) -> bool:
    """By a hash, so the choice knows nothing of the gold labels."""
    return zlib.crc32(title.encode()) < share * 2**32


def entries(index: str, share: float) -> Iterator[dict[str, Any]]:
    with closing(open_engine(store_at(index))) as engine:
        count = engine.manifest.entity_count
        for first in range(0, count, _PER_CALL):
            numbers = np.arange(first, min(first + _PER_CALL, count))
            for label in engine.labels(numbers[engine.entities(numbers)["kind"] == Kind.TARGET]):
                if is_kept(label.id, share):
                    yield {"id": label.id, "name": label.title, "wikipedia": label.article}


def relabelled(gold: Path, share: float) -> Iterator[dict[str, Any]]:
    for row in read_json_lines(gold):
        for mention in row.values["mentions"]:
            if mention["entity"] is not None and not is_kept(mention["entity"], share):
                mention.update(entity=None, cluster=mention["entity"])
        yield row.values


def write(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    with path.open("x", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index", help="an index of Wikipedia alone")
    parser.add_argument("folder", type=Path, help="a new folder, for kb.jsonl and the gold files")
    parser.add_argument("gold", type=Path, nargs="+", help="labelled JSON Lines")
    parser.add_argument("--share", type=float, default=0.75, help="of the articles that are kept")
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    write(given.folder / "kb.jsonl", entries(given.index, given.share))
    for gold in given.gold:
        write(given.folder / gold.name, relabelled(gold, given.share))


if __name__ == "__main__":
    main()
