"""Copy what `svm` needs from an old NLTK data folder, converting the tagger's pickle to today's JSON.

Usage: python scripts/convert_nltk_data.py OLD NEW
"""

import json
import os
import pickle
import shutil
import sys
from pathlib import Path
from typing import Any


class _DataOnly(pickle.Unpickler):
    """The tagger is dictionaries and a set, so no other class is ever loaded."""

    def find_class(self, module: str, name: str) -> Any:
        if module in ("builtins", "__builtin__") and name == "set":
            return set
        raise pickle.UnpicklingError(f"unexpected {module}.{name}")


def convert(old: Path, new: Path) -> None:
    with (old / "taggers/averaged_perceptron_tagger/averaged_perceptron_tagger.pickle").open("rb") as file:
        weights, tagdict, classes = _DataOnly(file).load()
    tagger = new / "taggers/averaged_perceptron_tagger_eng"
    tagger.mkdir(parents=True, exist_ok=True)
    for part, value in (("weights", weights), ("tagdict", tagdict), ("classes", sorted(classes))):
        (tagger / f"{tagger.name}.{part}.json").write_text(json.dumps(value), "utf-8")
    wordnet = new / "corpora/wordnet"
    wordnet.mkdir(parents=True, exist_ok=True)
    for path in (old / "corpora/wordnet").iterdir():
        shutil.copyfile(path, wordnet / path.name)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    # NLTK reads no data that another account may write to.
    os.umask(0o022)
    convert(*map(Path, sys.argv[1:]))
