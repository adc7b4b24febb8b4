"""Requests into typed values, and values into responses."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar
from urllib.parse import parse_qs

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from kbpir.errors import InputError

Fields = TypeVar("Fields", bound=msgspec.Struct)

FORM = "application/x-www-form-urlencoded"
_MAX_FIELDS = 2000


class Problem(msgspec.Struct):
    """Why a request failed, in one line."""

    detail: str


def json_response(value: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def refusal(status: int, detail: str) -> Response:
    return json_response(Problem(detail), status)


def media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def base_url(request: Request) -> str:
    return str(request.base_url).removesuffix("/")


@contextmanager
def reading(place: str) -> Iterator[None]:
    """What can't be decoded is the client's mistake."""
    try:
        yield
    except UnicodeDecodeError:
        raise InputError(f"{place}: not UTF-8") from None
    except (msgspec.DecodeError, ValueError) as error:
        raise InputError(f"{place}: {error}") from None


def query_fields(request: Request, kind: type[Fields]) -> Fields:
    return _fields(request.scope["query_string"], kind)


async def form_fields(request: Request, kind: type[Fields]) -> Fields:
    """From the query string and, in a POST, the form."""
    form = await request.body() if request.method == "POST" else b""
    if form and media_type(request) != FORM:
        raise HTTPException(415, f"send the parameters as {FORM}")
    return _fields(request.scope["query_string"] + b"&" + form, kind)


def _fields(encoded: bytes, kind: type[Fields]) -> Fields:
    """Starlette's own parser reads unescaped bytes, as `curl -d` sends them, as Latin-1."""
    lists = _list_fields(kind)
    with reading("parameters"):
        given = parse_qs(
            encoded.decode(), keep_blank_values=True, errors="strict", max_num_fields=_MAX_FIELDS
        )
        values = {name: each if name in lists else each[-1] for name, each in given.items()}
        # A form's empty field means the default, but a list's empty item keeps its place.
        return msgspec.convert({name: value for name, value in values.items() if value}, kind, strict=False)


@cache
def _list_fields(kind: type[msgspec.Struct]) -> frozenset[str]:
    properties = msgspec.json.schema(kind)["$defs"][kind.__name__]["properties"]
    return frozenset(name for name, schema in properties.items() if schema.get("type") == "array")
