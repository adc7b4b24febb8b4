"""Measures `kbpir serve` on loopback: python -m scripts.server_load INDEX [TEXTS...]

The texts, by default a sample of the index's own articles, are cut into documents of 3 KB. These are dealt
out among the runs, so none is sent twice, and a run ends when its share or its time is used up. The clients
share the machine with the server.
"""

import argparse
import http.client
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import msgspec
import numpy as np

from kbpir import Linker
from kbpir.formats.inputs import read_documents
from scripts.serving import running_server

DOCUMENT_BYTES = 3000
_WARM_UP = 20
_MOST_DOCUMENTS = 10_000


class Load(NamedTuple):
    clients: int
    documents: int
    mentions: int
    per_second: float
    p50_ms: float
    p90_ms: float
    p99_ms: float


def article_texts(index: str | Path) -> Iterator[str]:
    """Those that fill a document, in a fixed random order: good for timing, and no test of accuracy."""
    with Linker.open(index) as linker:
        numbers = np.random.default_rng(0).permutation(linker.engine.manifest.entity_count)
        for start in range(0, len(numbers), 1000):
            for record in linker.engine.records(numbers[start : start + 1000]):
                if len(record.text) >= DOCUMENT_BYTES:
                    yield record.text


def cut_documents(texts: Iterable[str]) -> Iterator[str]:
    """Short texts are joined and long ones cut."""
    pending = b""
    for text in texts:
        pending += text.encode() + b"\n\n"
        whole = len(pending) - len(pending) % DOCUMENT_BYTES
        for start in range(0, whole, DOCUMENT_BYTES):
            yield pending[start : start + DOCUMENT_BYTES].decode(errors="ignore")
        pending = pending[whole:]


def measure(url: str, documents: Sequence[str], clients: int, seconds: float) -> Load:
    """Each client keeps one connection, and sends its next document as soon as it has an answer."""
    bodies = iter([msgspec.json.encode({"text": text}) for text in documents])
    started = time.perf_counter()

    def client(_: int) -> list[tuple[float, bytes]]:
        connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=120)
        answers = []
        while (sent := time.perf_counter()) < started + seconds and (body := next(bodies, None)):
            connection.request("POST", "/api/link", body, {"content-type": "application/json"})
            response = connection.getresponse()
            answer = response.read()
            if response.status != 200:
                raise RuntimeError(f"the server answered {response.status}: {answer!r}")
            answers.append((time.perf_counter() - sent, answer))
        connection.close()
        return answers

    with ThreadPoolExecutor(clients) as pool:
        answers = [answer for own in pool.map(client, range(clients)) for answer in own]
    rate = len(answers) / (time.perf_counter() - started)
    mentions = sum(len(msgspec.json.decode(answer)["mentions"]) for _, answer in answers)
    percentiles = np.percentile([1000 * took for took, _ in answers], (50, 90, 99)).tolist()
    return Load(clients, len(answers), mentions, rate, *percentiles)


def measure_server(
    index: str | Path,
    texts: Iterable[str],
    clients: Sequence[int] = (1, 32),
    seconds: float = 10,
    options: Sequence[str] = (),
) -> list[Load]:
    """Starts a server with these command-line `options`, and gives a `Load` for each number of clients."""
    documents = list(dict.fromkeys(islice(cut_documents(texts), _MOST_DOCUMENTS)))
    warm_up, measured = documents[:_WARM_UP], documents[_WARM_UP:]
    if len(measured) < len(clients):
        raise ValueError(f"the texts make only {len(documents)} documents of {DOCUMENT_BYTES} bytes")
    with running_server(index, *options) as url:
        measure(url, warm_up, 1, 60)
        return [
            measure(url, measured[run :: len(clients)], count, seconds) for run, count in enumerate(clients)
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index")
    parser.add_argument("texts", type=Path, nargs="*", help="as for `kbpir link`; mentions are ignored")
    parser.add_argument("--clients", type=int, nargs="+", default=[1, 32])
    parser.add_argument("--seconds", type=float, default=10, help="the most that each run takes")
    parser.add_argument("--method", default="ranker")
    parser.add_argument("--jobs", default="1", help="the server's processes")
    given = parser.parse_args()
    texts = (each.text for each in read_documents(given.texts)) if given.texts else article_texts(given.index)
    options = ("--method", given.method, "--jobs", given.jobs)
    loads = measure_server(given.index, texts, given.clients, given.seconds, options)
    print("".join(f"{name:>12}" for name in Load._fields))
    for load in loads:
        print("".join(f"{round(figure, 1):>12,}" for figure in load))


if __name__ == "__main__":
    main()
