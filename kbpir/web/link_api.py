"""Linking over HTTP. A body is a JSON Lines document, or a list of them; options go in the query string."""

import asyncio
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, HTTPException, Request, Response
from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import asdict, replace

from kbpir.documents import Document
from kbpir.errors import InputError
from kbpir.formats.document_fields import as_document
from kbpir.formats.jsonl import document_object
from kbpir.options import Flavour, LinkOptions, MethodName, TfidfContext, TitleSearch
from kbpir.results import Link, LinkedDocument
from kbpir.web import settings
from kbpir.web.messages import json_response, media_type, query_fields, reading
from kbpir.web.openapi import described
from kbpir.web.service import service_of

router = APIRouter(prefix="/api", tags=["Linking"])

_EXAMPLE = {"id": "a", "text": "Mara Quill sailed from Saltmarsh."}

Name = Annotated[str, Meta(max_length=settings.MAX_NAME)]
Text = Annotated[str, Meta(max_length=settings.MAX_TEXT)]


class ClientOptions(Struct, forbid_unknown_fields=True):
    """The link options that a client may set. Those that name a file, a model or a server are not here."""

    method: MethodName | UnsetType = UNSET
    detect: Annotated[bool, Meta(description="Find mentions even if some are given.")] | UnsetType = UNSET
    min_score: Annotated[float, Meta(ge=0, le=1, description="A weaker link is NIL.")] | UnsetType = UNSET
    top: (
        Annotated[int, Meta(ge=0, le=settings.MAX_CANDIDATES, description="How many candidates to list.")]
        | UnsetType
    ) = UNSET
    explain: Annotated[bool, Meta(description="List candidates with their evidence.")] | UnsetType = UNSET
    fields: Annotated[tuple[str, ...], Meta(max_length=50, description="KB columns to copy.")] | UnsetType = (
        UNSET
    )
    search: TitleSearch | UnsetType = UNSET
    noise: Annotated[int, Meta(ge=0, le=20)] | UnsetType = UNSET
    flavour: Flavour | UnsetType = UNSET
    tfidf_context: TfidfContext | UnsetType = UNSET
    min_article_tokens: Annotated[int, Meta(ge=0, le=1_000_000)] | UnsetType = UNSET


class GivenMention(Struct):
    """A span in code points, with an exclusive end, or a name, which stands at its first occurrence."""

    name: Name | None = None
    start: int | None = None
    end: int | None = None


class GivenDocument(Struct):
    """Without `mentions`, kbpir finds them. Other fields pass through to the answer."""

    text: Text
    id: str | int | None = None
    mentions: Annotated[list[Name | GivenMention], Meta(max_length=settings.MAX_MENTIONS)] | None = None


class Answer(Struct):
    """A line of `kbpir link --format jsonl`."""

    id: str | int
    mentions: list[Link]


OneDocument = Annotated[GivenDocument, Meta(examples=[_EXAMPLE])]
GivenBatch = Annotated[
    list[Text | GivenDocument], Meta(max_length=settings.MAX_DOCUMENTS, examples=[[_EXAMPLE]])
]


@router.post(
    "/link",
    **described(Answer, query=ClientOptions, body={"application/json": OneDocument, "text/plain": Text}),
)
async def link(request: Request) -> Response:
    """Link the names in one document."""
    (linked,) = await _link(request, is_batch=False)
    return json_response(document_object(linked))


@router.post(
    "/link/batch", **described(list[Answer], query=ClientOptions, body={"application/json": GivenBatch})
)
async def link_batch(request: Request) -> Response:
    """Link a list of texts or documents. Answers come in the same order."""
    linked = await _link(request, is_batch=True)
    return await asyncio.to_thread(lambda: json_response(list(map(document_object, linked))))


async def _link(request: Request, is_batch: bool) -> list[LinkedDocument]:
    options = _options(request)
    is_plain = media_type(request) == "text/plain" and not is_batch
    documents = await asyncio.to_thread(_documents, await request.body(), is_plain, is_batch)
    if options.top and (
        sum(len(document.text) for document in documents) > settings.MAX_TEXT_WITH_CANDIDATES
        or sum(len(document.mentions or ()) for document in documents) > settings.MAX_MENTIONS
    ):
        raise HTTPException(
            413,
            f"candidates are listed for at most {settings.MAX_TEXT_WITH_CANDIDATES:,} characters "
            f"and {settings.MAX_MENTIONS:,} given mentions in a request",
        )
    return await service_of(request).link(documents, options)


def _options(request: Request) -> LinkOptions:
    service = service_of(request)
    chosen = asdict(query_fields(request, ClientOptions))
    options = replace(
        service.options, **{name: value for name, value in chosen.items() if value is not UNSET}
    )
    if options.method not in service.methods:
        raise HTTPException(403, "the method web calls a third party, so it needs `kbpir serve --method web`")
    return replace(options, top=options.top or settings.MAX_CANDIDATES) if options.explain else options


def _documents(body: bytes, is_plain: bool, is_batch: bool) -> list[Document]:
    with reading("body"):
        text = body.decode("utf-8-sig")
        value: Any = {"text": text} if is_plain else msgspec.json.decode(text)
        given = msgspec.convert(value, GivenBatch) if is_batch else [msgspec.convert(value, GivenDocument)]
    for number, document in enumerate(given, 1):
        if isinstance(document, GivenDocument) and any(map(_is_too_long, document.mentions or ())):
            raise InputError(f"document {number}: a mention spans more than {settings.MAX_NAME:,} characters")
    return [as_document(each, number) for number, each in enumerate(value if is_batch else [value], 1)]


def _is_too_long(mention: str | GivenMention) -> bool:
    return isinstance(mention, GivenMention) and (mention.end or 0) - (mention.start or 0) > settings.MAX_NAME
