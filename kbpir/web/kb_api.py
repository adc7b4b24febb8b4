"""The KB's entries, and the state of the server."""

import asyncio
from typing import Annotated, Literal

from fastapi import APIRouter, Request, Response
from msgspec import Meta, Struct

from kbpir.linking.linker import Linker
from kbpir.results import KbEntry
from kbpir.web.link_api import Name
from kbpir.web.messages import json_response, query_fields, refusal
from kbpir.web.openapi import described
from kbpir.web.service import service_of
from kbpir.web.settings import MAX_CANDIDATES, MAX_QUERIES

router = APIRouter(tags=["Knowledge base"])

_HEALTH_SECONDS = 3


class Search(Struct, forbid_unknown_fields=True):
    q: Annotated[Name, Meta(description="A name, some of its words, or an id.")]
    limit: Annotated[int, Meta(ge=1, le=MAX_CANDIDATES)] = 10


class Ids(Struct, forbid_unknown_fields=True):
    id: Annotated[list[str], Meta(max_length=MAX_QUERIES, description="Repeat it for each entry.")]


class Info(Struct):
    """`version` changes with every build and update."""

    version: str
    built: str
    language: str
    entries: int
    method: str
    methods: list[str]


class Health(Struct):
    status: Literal["ok"]


def find_entries(linker: Linker, query: str, limit: int) -> list[KbEntry]:
    """The entry that has this id, unless its name finds it too, and then those that have this name."""
    named = linker.search(query, limit)
    identified = [entry for entry in linker.entries([query.strip()]) if entry and entry not in named]
    return (identified + named)[:limit]


@router.get("/api/search", **described(list[KbEntry], query=Search))
async def search(request: Request) -> Response:
    """Find entries, likeliest first."""
    asked = query_fields(request, Search)
    return json_response(
        await service_of(request).read(lambda linker: find_entries(linker, asked.q, asked.limit))
    )


@router.get("/api/entries", **described(list[KbEntry | None], query=Ids))
async def entries(request: Request) -> Response:
    """The entry that has each id, or null."""
    ids = query_fields(request, Ids).id
    return json_response(await service_of(request).read(lambda linker: linker.entries(ids)))


@router.get("/api/info", **described(Info))
async def info(request: Request) -> Response:
    """The index that is being served, and the methods that a request may choose."""
    service = service_of(request)
    known = await service.read(lambda linker: linker.engine.manifest)
    return json_response(
        Info(
            known.generation,
            known.built,
            known.language,
            known.target_count,
            service.options.method,
            service.methods,
        )
    )


@router.get("/health", **described(Health))
async def health(request: Request) -> Response:
    """200 while the newest index can be read, and otherwise 503 with the cause."""
    index = service_of(request).index
    try:
        await asyncio.wait_for(asyncio.to_thread(index.current), _HEALTH_SECONDS)
    except TimeoutError:
        # An engine retries for far longer than a health check waits.
        return refusal(503, f"the index did not answer within {_HEALTH_SECONDS} s")
    return refusal(503, index.fault) if index.fault else json_response(Health("ok"))
