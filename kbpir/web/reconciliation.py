"""The Reconciliation Service API 0.2, which OpenRefine speaks: matching, suggestions and data extension."""

from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, HTTPException, Request, Response
from msgspec import Meta, Struct
from msgspec.structs import replace

from kbpir.linking.linker import Linker
from kbpir.web.entry_page import entry_url
from kbpir.web.kb_api import find_entries
from kbpir.web.link_api import Name
from kbpir.web.matching import CANDIDATES, Query, candidates, entry_columns, entry_summary
from kbpir.web.messages import FORM, base_url, form_fields, json_response, query_fields, reading
from kbpir.web.openapi import described
from kbpir.web.service import Service, service_of
from kbpir.web.settings import MAX_CANDIDATES, MAX_QUERIES, MAX_TEXT

router = APIRouter(prefix="/reconcile", tags=["Reconciliation"])

_BATCH_SIZE = 100
_SUGGESTIONS = 10
_Object = dict[str, Any]


class Reconcile(Struct):
    queries: Annotated[str, Meta(max_length=MAX_TEXT, examples=['{"q0": {"query": "Mara Quill"}}'])] = ""
    extend: Annotated[str, Meta(examples=['{"ids": ["P1"], "properties": [{"id": "type"}]}'])] = ""


class Suggest(Struct):
    prefix: Name = ""
    cursor: Annotated[int, Meta(ge=0, le=MAX_CANDIDATES)] = 0


class Propose(Struct):
    type: str = ""
    limit: Annotated[int, Meta(ge=0, le=MAX_QUERIES)] = 0


class _Column(Struct):
    id: str


class _Extension(Struct):
    ids: Annotated[list[str], Meta(max_length=MAX_QUERIES)]
    properties: Annotated[list[_Column], Meta(max_length=100)]


@router.get("", operation_id="reconcile_query", **described(_Object, query=Reconcile))
@router.post("", **described(_Object, body={FORM: Reconcile}))
async def reconcile(request: Request) -> Response:
    """Match a batch of `queries`, or fetch the columns in `extend`. With neither, the service's manifest."""
    asked, service = await form_fields(request, Reconcile), service_of(request)
    if asked.queries:
        with reading("queries"):
            queries = msgspec.json.decode(asked.queries, type=dict[str, Query])
        return json_response(await _match(service, queries))
    if asked.extend:
        with reading("extend"):
            extension = msgspec.json.decode(asked.extend, type=_Extension)
        return json_response(await service.read(lambda linker: _extend(linker, extension)))
    return json_response(_manifest(request))


@router.get("/suggest/entity", **described(_Object, query=Suggest))
async def suggest_entity(request: Request) -> Response:
    """Entries that have this id, or these words in a name."""
    asked = query_fields(request, Suggest)
    limit = asked.cursor + _SUGGESTIONS
    found = await service_of(request).read(lambda linker: find_entries(linker, asked.prefix, limit))
    summaries = [entry_summary(entry) for entry in found[asked.cursor :]]
    return json_response({"result": [{"notable": each.pop("type"), **each} for each in summaries]})


@router.get("/suggest/property", **described(_Object, query=Suggest))
async def suggest_property(request: Request) -> Response:
    """The KB's columns that have this in their name."""
    asked, columns = query_fields(request, Suggest), await service_of(request).read(_columns)
    found = [column for column in columns if asked.prefix.casefold() in column["name"].casefold()]
    return json_response({"result": found[asked.cursor :][:_SUGGESTIONS]})


@router.get("/properties", **described(_Object, query=Propose))
async def propose_properties(request: Request) -> Response:
    """The columns that `extend` can fetch."""
    asked, columns = query_fields(request, Propose), await service_of(request).read(_columns)
    return json_response({"type": asked.type, "properties": columns[: asked.limit or None]})


def _manifest(request: Request) -> _Object:
    """Says nothing of the KB, since any local page may read it."""

    def service(path: str) -> _Object:
        return {"service_url": f"{base_url(request)}/reconcile", "service_path": path}

    template = entry_url(request) + "{{id}}"
    return {
        "versions": ["0.2"],
        "name": f"kbpir at {request.url.netloc}",
        "identifierSpace": entry_url(request),
        "schemaSpace": "https://schema.org/Thing",
        "defaultTypes": [],
        "batchSize": _BATCH_SIZE,
        "view": {"url": template},
        "preview": {"url": template, "width": 420, "height": 200},
        "suggest": {"entity": service("/suggest/entity"), "property": service("/suggest/property")},
        "extend": {"propose_properties": service("/properties")},
    }


async def _match(service: Service, batch: dict[str, Query]) -> _Object:
    if len(batch) > MAX_QUERIES:
        raise HTTPException(413, f"queries: a batch holds at most {MAX_QUERIES:,}")
    queries = list(batch.values())
    options = replace(service.options, detect=False, top=CANDIDATES, explain=False, fields=())
    linked = await service.link([query.document() for query in queries], options)
    results = await service.read(lambda linker: candidates(linker, queries, linked))
    return {key: {"result": result} for key, result in zip(batch, results, strict=True)}


def _columns(linker: Linker) -> list[dict[str, str]]:
    names = dict.fromkeys(("type", "description", "aliases", *linker.engine.manifest.fact_names))
    return [{"id": name, "name": name} for name in names]


def _extend(linker: Linker, extension: _Extension) -> _Object:
    names = [column.id for column in extension.properties]
    rows = {}
    for entry_id, entry in zip(extension.ids, linker.entries(extension.ids), strict=True):
        columns = entry_columns(entry) if entry else {}
        rows[entry_id] = {name: [{"str": value} for value in columns.get(name, ())] for name in names}
    return {"meta": [{"id": name, "name": name} for name in names], "rows": rows}
