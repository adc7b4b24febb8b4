"""Times one pass over JSON Lines documents in a fresh process, once the index or model is open.

python time_linking.py spacy FILE              spaCy's NER alone; this runs in the peers' environment
python time_linking.py INDEX FILE JOBS [detect]
"""

import json
import sys
import time
from pathlib import Path


def main(system: str, file: str, jobs: str = "1", detect: str = "") -> None:
    documents = [json.loads(line) for line in Path(file).read_text(encoding="utf-8").splitlines()]
    if system == "spacy":
        import spacy

        nlp = spacy.load("en_core_web_sm", enable=["ner"])
        nlp("Warm up in Paris.")
        began = time.perf_counter()
        mentions = sum(len(found.ents) for found in nlp.pipe(document["text"] for document in documents))
    else:
        from kbpir import Linker

        linker = Linker.open(system, detect=bool(detect))
        linker.link("Warm up in Paris.")
        began = time.perf_counter()
        mentions = sum(len(linked.mentions) for linked in linker.link_many(documents, jobs=int(jobs)))
    print(json.dumps({"seconds": time.perf_counter() - began, "mentions": mentions}))


if __name__ == "__main__":
    main(*sys.argv[1:])
