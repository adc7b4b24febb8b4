"""The names and definitions of the indexes under one prefix."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec

import kbpir
from kbpir.engines.elastic.address import split_address
from kbpir.engines.elastic.server import Server, refusal
from kbpir.errors import InputError

TABLES = ("entities", "variants", "names", "words")
"""A generation has one index of each."""

_PREFIX = re.compile(r"[a-z0-9][a-z0-9_.-]{0,199}")
_MARK = "kbpir"
"""The key in a mapping's `_meta` that says which definition made the index."""


@dataclass(frozen=True)
class Layout:
    server: Server
    prefix: str

    @classmethod
    def at(cls, location: str) -> "Layout":
        address, prefix = split_address(location)
        if not _PREFIX.fullmatch(prefix):
            raise InputError(
                f"{address}/{prefix}: a prefix has lower-case letters, digits, '.', '_' and '-', "
                "and starts with a letter or digit"
            )
        return cls(Server(address), prefix)

    @property
    def location(self) -> str:
        return f"{self.server.address}/{self.prefix}"

    def name(self, part: str) -> str:
        """Of an alias or a lasting index. No part has a hyphen, so no two prefixes share a name."""
        return f"{self.prefix}-{part}"

    def index(self, table: str, generation: str) -> str:
        return f"{self.prefix}-{table}-{generation}"

    def generation_of(self, index: str) -> str | None:
        """None for an index that is not exactly one of this prefix's tables."""
        match = re.fullmatch(rf"{re.escape(self.prefix)}-(?:{'|'.join(TABLES)})-([0-9a-f]{{16}})", index)
        return match[1] if match else None


def definition(name: str) -> dict[str, Any]:
    """The body that creates an index, from index_mappings/."""
    package = Path(kbpir.__file__).parent
    # A wheel has the folder inside the package, and a checkout beside it.
    folder = next(path for base in (package, package.parent) if (path := base / "index_mappings").is_dir())
    return msgspec.json.decode((folder / f"{name}.json").read_bytes())


def create_index(server: Server, index: str, body: dict[str, Any]) -> None:
    reply = server.send("PUT", f"/{quote(index)}", body, accept=(400,))
    # Another process, or a try whose reply was lost, may have made it.
    if reply.status == 400 and "resource_already_exists_exception" not in str(reply.body):
        raise refusal(server.address, f"PUT /{index}", reply)


def is_present(server: Server, index: str, kind: str) -> bool:
    """Whether the index exists. It is an error if the definition `kind` did not make it."""
    found = server.call("GET", f"/{quote(index)}/_mapping", accept=(404,))
    if found is not None and found.get(index, {}).get("mappings", {}).get("_meta", {}).get(_MARK) != kind:
        raise name_taken(server, index)
    return found is not None


def ensure_index(server: Server, index: str, kind: str, body: dict[str, Any] | None = None) -> None:
    if not is_present(server, index, kind):
        create_index(server, index, body or definition(kind))


def name_taken(server: Server, name: str) -> InputError:
    return InputError(f"{server.address}: {name} exists and kbpir did not make it; choose another name")
