"""Kibana's import API."""

import re
from collections.abc import Sequence
from contextlib import closing
from typing import Any

import msgspec
from urllib3 import encode_multipart_formdata

from kbpir.engines.elastic.address import Address, parse_address
from kbpir.engines.elastic.batches import lines
from kbpir.engines.elastic.clients import PlainClient, Request
from kbpir.engines.elastic.retries import request_timeout
from kbpir.engines.elastic.server import Nodes, refusal
from kbpir.errors import InputError, ServerError
from kbpir.kibana.saved_objects import SavedObject

_IMPORT = "/api/saved_objects/_import"


class _Imported(msgspec.Struct):
    success: bool
    errors: list[dict[str, Any]] = []
    results: list[dict[str, Any]] = msgspec.field(default=[], name="successResults")


def install(url: str, space: str | None, objects: Sequence[SavedObject]) -> str:
    """Returns the URL of the last object, a dashboard."""
    address = parse_address(url)
    if space is not None and not re.fullmatch(r"[a-z0-9_-]+", space):
        raise InputError(f"--space {space!r}: give the space's id, which has only a-z, 0-9, '_' and '-'")
    root = f"/s/{space}" if space else ""
    body, content_type = encode_multipart_formdata(
        {"file": ("kbpir.ndjson", lines(*objects), "application/ndjson")}
    )
    request = Request("POST", f"{root}{_IMPORT}?overwrite=true", body, content_type, request_timeout())
    with closing(PlainClient(address, address.urls[0], **{"kbn-xsrf": "true"})) as client:
        reply = Nodes(address, [client], is_first_contact=True).send(request)
    if client.is_elasticsearch:
        raise InputError(f"{address}: is Elasticsearch; give Kibana's URL, such as http://localhost:5601")
    if reply.status != 200:
        raise refusal(address, f"POST {root}{_IMPORT}", reply)
    # In a second space, Kibana gives objects new ids.
    wanted = objects[-1]["id"]
    moved = {one["id"]: one.get("destinationId") for one in _checked(address, reply.body).results}
    return f"{address}{root}/app/dashboards#/view/{moved.get(wanted) or wanted}"


def _checked(address: Address, body: bytes | str) -> _Imported:
    """Kibana answers 200 even if it imported nothing."""
    try:
        imported = msgspec.json.decode(body, type=_Imported)
    except msgspec.DecodeError:
        raise ServerError(f"{address}: did not answer as Kibana does") from None
    if not imported.success:
        faults = "; ".join(
            f"{one.get('type')} {one.get('id')}: {one.get('error')}" for one in imported.errors
        )
        raise ServerError(f"{address}: the import failed ({address.quoted(faults)})")
    return imported
