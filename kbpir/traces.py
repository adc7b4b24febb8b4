"""A record of every mention and candidate in the matches index, to be looked at in Kibana."""

import logging
import secrets
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from hashlib import blake2b
from typing import TYPE_CHECKING, Any, NamedTuple

from kbpir.engines.elastic.batches import lines, search_many, write_many
from kbpir.engines.elastic.layout import Layout, ensure_index, is_present
from kbpir.engines.elastic.store import server_layout
from kbpir.engines.protocol import Store
from kbpir.errors import InputError
from kbpir.results import Candidate, Link, LinkedDocument

if TYPE_CHECKING:
    from kbpir.linking.linker import Linker

CONTEXT_CHARACTERS = 100
"""On each side of a name."""
MAX_RUN_NAME = 200

_RECORDS_PER_WRITE = 5000
_LISTED_RUNS = 10_000
_DELETION_SECONDS = 3600
_NIL = "NIL"

_log = logging.getLogger("kbpir")


class Run(NamedTuple):
    name: str
    started: str
    mentions: int
    records: int


def trace(
    linker: "Linker", documents: Iterable[LinkedDocument], run: str | None = None, sample: float = 1.0
) -> Iterator[LinkedDocument]:
    """Passes on documents that were linked with `explain`, recording the share `sample` of them.

    A document's id decides whether it is sampled, so that runs can be compared.
    """
    layout = server_layout(linker.store, "tracing")
    if not 0 <= sample <= 1:
        raise InputError(f"the share of documents to trace is between 0 and 1, not {sample}")
    run = run or f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
    if len(run) > MAX_RUN_NAME or not run.isprintable():
        raise InputError(f"a run's name has up to {MAX_RUN_NAME} printable characters")
    ensure_index(layout.server, layout.name("matches"), "matches")
    _log.info("Tracing into %s as run %s", layout.name("matches"), run)
    return _traced(layout, documents, run, linker, sample)


def _traced(
    layout: Layout, documents: Iterable[LinkedDocument], run: str, linker: "Linker", sample: float
) -> Iterator[LinkedDocument]:
    index = layout.name("matches")
    settings = _digest(run, linker.options, linker.engine.manifest.generation)
    pending: list[bytes] = []
    for document in documents:
        if int(_digest(document.id), 16) < sample * 2**96:
            # The same records get the same ids, so a resumed run repeats none.
            key = _digest(settings, document.id, document.text, [(m.start, m.name) for m in document])
            shared = {"@timestamp": datetime.now(UTC), "run": run, "method": linker.options.method}
            for number, link in enumerate(document):
                mention = shared | _mention_fields(document, link) | {"mention": f"{key}-{number}"}
                pending += (
                    lines({"index": {"_index": index, "_id": f"{key}-{number}-{one['rank']}"}}, mention | one)
                    for one in _candidate_fields(link)
                )
        if len(pending) >= _RECORDS_PER_WRITE:
            write_many(layout.server, pending)
            pending = []
        yield document
    write_many(layout.server, pending)


def _mention_fields(document: LinkedDocument, link: Link) -> dict[str, Any]:
    start, end = link.start or 0, link.end or 0
    context = document.text[max(start - CONTEXT_CHARACTERS, 0) : end + CONTEXT_CHARACTERS]
    candidates = link.candidates or ()
    return {
        "document": _encodable(str(document.id)),
        "name": _encodable(link.name),
        "start": link.start,
        "end": link.end,
        "context": _encodable(" ".join(context.split())),
        "answer": link.title or _NIL,
        "nil": link.entity is None,
        "confidence": link.score,
        "margin": round(candidates[0].score - candidates[1].score, 4) if len(candidates) > 1 else None,
        "candidates": len(candidates),
    }


def _candidate_fields(link: Link) -> Iterator[dict[str, Any]]:
    """Exactly one has won. A NIL that no candidate stands for is added last."""
    candidates = list(link.candidates or ())
    if all(candidate.entity != link.entity for candidate in candidates):
        candidates.append(Candidate(link.entity, link.title, link.score))
    winner = next(candidate for candidate in candidates if candidate.entity == link.entity)
    for rank, candidate in enumerate(candidates, 1):
        yield {
            "rank": rank,
            "won": candidate is winner,
            "entity": candidate.entity,
            "title": candidate.title or _NIL,
            "routes": candidate.routes,
            "score": candidate.score,
            # A dot would make a nested field.
            "scores": {
                name.replace(".", "_"): float(value) for name, value in (candidate.evidence or {}).items()
            },
            "context_words": candidate.context_words,
        }


def list_runs(store: Store) -> list[Run]:
    """Oldest first."""
    layout = server_layout(store, "listing traces")
    if not _refreshed(layout):
        return []
    counts = {"started": {"min": {"field": "@timestamp"}}, "mentions": {"filter": {"term": {"won": True}}}}
    body = {"size": 0, "aggs": {"runs": {"terms": {"field": "run", "size": _LISTED_RUNS}, "aggs": counts}}}
    (found,) = search_many(layout.server, [(layout.name("matches"), body)])
    runs = (
        Run(one["key"], one["started"]["value_as_string"], one["mentions"]["doc_count"], one["doc_count"])
        for one in found.aggregations["runs"]["buckets"]
    )
    return sorted(runs, key=lambda run: run.started)


def delete_run(store: Store, run: str) -> int:
    """Returns how many records it had."""
    records = next((one.records for one in list_runs(store) if one.name == run), 0)
    if not records:
        raise InputError(f"{store.location}: no traced run is called {run!r}; `kbpir traces` lists them")
    layout = server_layout(store, "deleting traces")
    path, body = f"/{layout.name('matches')}/_delete_by_query", {"query": {"term": {"run": run}}}
    outcome = layout.server.call(
        "POST", path, body, timeout=_DELETION_SECONDS, conflicts="proceed", refresh="true"
    )
    if outcome["failures"] or outcome["timed_out"]:
        raise layout.server.error(
            f"only {outcome['deleted']:,} of {records:,} records were deleted; run again"
        )
    return records


def _refreshed(layout: Layout) -> bool:
    """False if nothing was ever traced."""
    exists = is_present(layout.server, layout.name("matches"), "matches")
    if exists:
        layout.server.call("POST", f"/{layout.name('matches')}/_refresh")
    return exists


def _digest(*parts: object) -> str:
    return blake2b(ascii(parts).encode(), digest_size=12).hexdigest()


def _encodable(text: str) -> str:
    """A text may hold half a surrogate pair, which UTF-8 can't."""
    return text.encode(errors="replace").decode()
