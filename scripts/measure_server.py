"""The figures of docs/elasticsearch.md.

`parity`, `speed` and `update` take the location of an index that is already built. `cluster` starts and
stops two OpenSearch nodes of its own, with scripts/opensearch.sh.
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any
from unittest import mock

import typer

from kbpir import Document, Linker, build_index
from kbpir.engines.elastic.layout import Layout
from kbpir.engines.elastic.server import Nodes
from kbpir.formats.inputs import read_documents

METHODS = ["ir", "ranker"]
KBPIR = [sys.executable, "-m", "kbpir"]

Gold = Annotated[list[Path], typer.Argument(help="JSON Lines documents with mentions.")]
app = typer.Typer(add_completion=False, help=__doc__, pretty_exceptions_enable=False)


@app.command()
def parity(server: str, embedded: str, gold: Gold, method: list[str] = METHODS) -> None:
    """How many mentions get the same answer from two indexes of the same sources."""
    documents = list(read_documents(gold))
    for name in method:
        ours, theirs = (_links(location, name, documents) for location in (server, embedded))
        pairs = list(zip(ours, theirs, strict=True))
        print(
            f"{name}: of {len(pairs):,} mentions, {sum(a.entity == b.entity for a, b in pairs):,} have the "
            f"same entity and {sum(a == b for a, b in pairs):,} the same whole result"
        )


def _links(location: str, method: str, documents: list[Document]) -> list[Any]:
    with Linker.open(location, method=method) as linker:
        return [link for document in linker.link_many(documents) for link in document]


@app.command()
def speed(server: str, gold: Gold, method: list[str] = METHODS, every: int = 10) -> None:
    """Batches against one request per step per mention, in one process, by the wall clock.

    The second links every `every`th mention in a call of its own: with the cache off, and for comparison with
    it on. That repeats the analysis of the document, so only its time inside requests is counted.
    """
    documents = list(read_documents(gold))
    single = [(one.text, mention) for one in documents for mention in one.mentions or ()]
    sample = single[::every]
    for name in method:
        # Warms the server. Each run below opens the index anew, so kbpir's own cache starts empty.
        _links(server, name, documents)
        with Linker.open(server, method=name) as linker, _request_times() as waits:
            began = time.perf_counter()
            list(linker.link_many(documents))
            rate = len(single) / (time.perf_counter() - began)
        print(f"{name}, batched: {rate:,.0f} mentions/s, {len(waits)} requests, {sum(waits):.1f} s in them")
        for cache, setting in (("off", {"KBPIR_ES_CACHE_MB": "0"}), ("on", {})):
            with (
                mock.patch.dict(os.environ, setting),
                Linker.open(server, method=name) as linker,
                _request_times() as waits,
            ):
                for text, mention in sample:
                    linker.link(text, [mention])
            baseline = len(sample) / sum(waits)
            print(
                f"{name}, one by one, cache {cache}: {baseline:,.0f} mentions/s, "
                f"{len(waits) / len(sample):.1f} requests each; ratio {rate / baseline:.1f}"
            )


@contextmanager
def _request_times() -> Iterator[list[float]]:
    waits: list[float] = []
    send = Nodes.send

    def timed_send(*arguments: Any) -> Any:
        began = time.perf_counter()
        reply = send(*arguments)
        waits.append(time.perf_counter() - began)
        return reply

    with mock.patch.object(Nodes, "send", timed_send):
        yield waits


@app.command()
def update(location: str) -> None:
    """From starting `kbpir update` with ten entries to linking them. Deletes them afterwards."""
    names = {f"measure-{letter}": f"Orla {letter}arrowgate" for letter in "BCDFGHJKLM"}
    with tempfile.TemporaryDirectory() as folder:
        entries = Path(folder) / "ten.csv"
        entries.write_text("id,name\n" + "".join(f"{key},{name}\n" for key, name in names.items()))
        began = time.perf_counter()
        subprocess.run([*KBPIR, "update", entries, "--index", location], check=True)
    linked, seconds = _answers(location, names), time.perf_counter() - began
    subprocess.run([*KBPIR, "update", "--index", location, *(f"--delete={key}" for key in names)], check=True)
    print(f"{linked} of 10 linked after {seconds:.1f} s; {_answers(location, names)} once deleted")


def _answers(location: str, names: dict[str, str]) -> int:
    with Linker.open(location) as linker:
        links = linker.link(", ".join(names.values()), list(names.values()))
    return sum(link.entity == key for link, key in zip(links, names, strict=True))


@app.command()
def cluster(dump: Path, gold: Gold, method: list[str] = METHODS, port: int = 9260) -> None:
    """One node against two with two shards and a replica, and then with each node killed during a run."""
    first, second = port, port + 1
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, OPENSEARCH_NODES=folder):
        # The nodes may run as another user.
        Path(folder).chmod(0o755)
        try:
            _node("start", first, first)
            build_index(dump, f"http://127.0.0.1:{first}/one", replicas=0)
            expected = {name: list(_output(f"http://127.0.0.1:{first}/one", name, gold)) for name in method}
            _node("start", second, first)
            build_index(dump, f"http://127.0.0.1:{first}/two", shards=2, replicas=1)
            for name in method:
                for victim, other in ((None, first), (second, first), (first, second)):
                    _await_replicas(first)
                    location = f"http://127.0.0.1:{victim or second},127.0.0.1:{other}/two"
                    found = []
                    for line in _output(location, name, gold):
                        found.append(line)
                        if victim and len(found) == len(expected[name]) // 3:
                            os.kill(int((Path(folder) / str(victim) / "pid").read_text()), signal.SIGKILL)
                    same = sum(a == b for a, b in zip(found, expected[name], strict=True))
                    fate = {None: "two nodes", second: "data node killed", first: "manager node killed"}[
                        victim
                    ]
                    print(f"{name}, {fate}: {same} of {len(found)} documents as on one node", flush=True)
                    if victim:
                        _node("start", victim, first)
        finally:
            _node("stop", second, first)
            _node("stop", first, first)


def _node(action: str, port: int, first_port: int) -> None:
    script = Path(__file__).with_name("opensearch.sh")
    subprocess.run([script, action, str(port), str(first_port)], check=True, stdout=subprocess.DEVNULL)


def _await_replicas(port: int) -> None:
    server = Layout.at(f"http://127.0.0.1:{port}/two").server
    server.call("GET", "/_cluster/health?wait_for_status=green&wait_for_nodes=2&timeout=5m", timeout=330)


def _output(location: str, method: str, gold: list[Path]) -> Iterator[str]:
    """One job, so that the run waits for its reader and is still under way when a node is killed."""
    command = [*KBPIR, "link", *map(str, gold), "--index", location, "--method", method, "--jobs", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        yield from process.stdout or ()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)


if __name__ == "__main__":
    app()
