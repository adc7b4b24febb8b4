"""Describes routes in OpenAPI from the msgspec types that they read and write, which FastAPI can't see."""

from collections.abc import Mapping
from typing import Any

import msgspec
from fastapi import FastAPI

from kbpir.web.messages import Problem

_SCHEMAS = "x-schemas"


def described(
    answer: Any = None, *, query: type[msgspec.Struct] | None = None, body: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """A route's keywords. `answer` is the type of its JSON, and `body` gives a type for each media type."""
    schemas: dict[str, Any] = {}

    def content(types: Mapping[str, Any]) -> dict[str, Any]:
        found, named = msgspec.json.schema_components(
            types.values(), ref_template="#/components/schemas/{name}"
        )
        schemas.update(named)
        return {"content": {media: {"schema": schema} for media, schema in zip(types, found, strict=True)}}

    problem = content({"application/json": Problem})
    responses: dict[int | str, Any] = {
        "4XX": {"description": "The request is wrong, too large or not allowed", **problem},
        503: {"description": "The index can't be reached", **problem},
    }
    if answer is not None:
        responses[200] = content({"application/json": answer})
    extra: dict[str, Any] = {_SCHEMAS: schemas}
    if body:
        extra["requestBody"] = {"required": True, **content(body)}
    if query:
        fields = msgspec.json.schema(query)["$defs"][query.__name__]
        extra["parameters"] = [
            {
                "name": name,
                "in": "query",
                "required": name in fields["required"],
                "description": schema.pop("description", ""),
                "schema": schema,
            }
            for name, schema in fields["properties"].items()
        ]
    return {"responses": responses, "openapi_extra": extra}


def gather_schemas(app: FastAPI) -> None:
    """Moves each route's named schemas to where its references point."""
    generate = app.openapi

    def complete() -> dict[str, Any]:
        document = generate()
        schemas = document.setdefault("components", {}).setdefault("schemas", {})
        for operations in document["paths"].values():
            for operation in operations.values():
                schemas.update(operation.pop(_SCHEMAS, {}))
        # A link's `extra` is spread among its other fields.
        schemas["Link"]["properties"].pop("extra", None)
        return document

    app.openapi = complete  # type: ignore[method-assign]
