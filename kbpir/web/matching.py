"""Reconciliation as linking: a cell is a mention, and the rest of its row is the context."""

from collections.abc import Sequence
from typing import Annotated, Any

from msgspec import Meta, Struct

from kbpir.documents import Document, Mention
from kbpir.linking.linker import Linker
from kbpir.results import KbEntry, LinkedDocument
from kbpir.text.folding import lnrm
from kbpir.web.link_api import Name
from kbpir.web.settings import MAX_CANDIDATES

SURE = 0.8
"""From this score, a client may accept the best candidate unseen."""
CANDIDATES = 25

_DESCRIPTION_LENGTH = 300
_GAIN_BY_TYPE = 2
"""An unknown namesake is of the wanted type at most half the time, so an entry that is gains on NIL."""


class Reconciled(Struct):
    id: str
    name: str = ""


Value = str | bool | int | float | Reconciled | None


class Property(Struct):
    pid: str
    v: Value | list[Value]

    def texts(self) -> list[str]:
        values = self.v if isinstance(self.v, list) else [self.v]
        texts = (v.name or v.id if isinstance(v, Reconciled) else str(v) for v in values if v is not None)
        return [text for text in texts if text.strip()]


class Query(Struct):
    query: Name | None = None
    type: str | list[str] | None = None
    limit: Annotated[int, Meta(ge=0)] | None = None
    properties: Annotated[list[Property], Meta(max_length=100)] | None = None

    @property
    def name(self) -> str:
        return (self.query or "").strip()

    def document(self) -> Document:
        context = (text for each in self.properties or () for text in each.texts())
        mentions = (Mention(self.name, 0, len(self.name)),) if self.name else ()
        return Document(1, "\n".join((self.name, *context)), mentions)


def entry_columns(entry: KbEntry) -> dict[str, Sequence[str]]:
    own = {"type": [entry.type], "description": [entry.description], "aliases": entry.aliases}
    columns = own | {name: [value] for name, value in entry.facts.items()}
    return {name: [value for value in values if value] for name, values in columns.items()}


def entry_summary(entry: KbEntry) -> dict[str, Any]:
    types = [{"id": entry.type, "name": entry.type}] if entry.type else []
    return {
        "id": entry.id,
        "name": entry.title,
        "description": entry.description[:_DESCRIPTION_LENGTH],
        "type": types,
    }


def candidates(
    linker: Linker, queries: Sequence[Query], linked: Sequence[LinkedDocument]
) -> list[list[dict[str, Any]]]:
    """For each query, in the Reconciliation API's form."""
    scores = [
        {
            each.entity: each.score
            for link in document
            for each in link.candidates or ()
            if each.entity is not None
        }
        for document in linked
    ]
    ids = list({query.name for query in queries if query.name}.union(*scores))
    entries = {entry.id: entry for entry in linker.entries(ids) if entry}
    results = []
    for query, scored in zip(queries, scores, strict=True):
        if query.name in entries and query.name not in scored:
            # The cell holds an id. If it is also a name, such as 1984, neither reading is sure.
            scored = {query.name: 0.5 if scored else 1.0} | {key: score / 2 for key, score in scored.items()}
        found = [(entries[key], score) for key, score in scored.items() if key in entries]
        limit = min(query.limit or 10, MAX_CANDIDATES)
        if query.name and not found:
            found = [(entry, 0.0) for entry in linker.search(query.name, limit)]
        results.append(_ranked(query, found)[:limit])
    return results


def _ranked(query: Query, found: list[tuple[KbEntry, float]]) -> list[dict[str, Any]]:
    """What the type or a column rules out gives up its share of the score to the rest, NIL included."""
    wanted = {
        name.casefold()
        for name in ([query.type] if isinstance(query.type, str) else query.type or ())
        if name
    }
    fitting = [
        (entry, score * (_GAIN_BY_TYPE if wanted and entry.type else 1), _agreement(query, entry))
        for entry, score in found
        if not (wanted and entry.type) or entry.type.casefold() in wanted
    ]
    if any(agreement > 0 for _, _, agreement in fitting):
        fitting = [(entry, 0.0 if agreement < 0 else score, agreement) for entry, score, agreement in fitting]
    kept = sum(score for _, score, _ in fitting)
    # Scores are rounded, so what is left of 1 is never taken to be quite nothing.
    elsewhere = max(1 - sum(score for _, score in found), 1e-4)
    fitting.sort(key=lambda each: (-each[1], -each[2]))
    return [
        entry_summary(entry)
        | {
            "score": round(100 * (share := score / (kept + elsewhere)), 1),
            "match": share >= SURE and agreement >= 0,
        }
        for entry, score, agreement in fitting
    ]


def _agreement(query: Query, entry: KbEntry) -> int:
    """-1 if a property differs from the entry's column of that name, else 1 if any is equal, else 0."""
    facts = {lnrm(name): lnrm(value) for name, value in entry.facts.items() if value}
    verdicts = [
        facts[lnrm(each.pid)] in map(lnrm, each.texts())
        for each in query.properties or ()
        if lnrm(each.pid) in facts and each.texts()
    ]
    return 0 if not verdicts else 1 if all(verdicts) else -1
