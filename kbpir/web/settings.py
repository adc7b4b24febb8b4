"""What the operator decides, and the limits of a request."""

from msgspec import Struct

from kbpir.options import LinkOptions

MAX_MEGABYTES = 10
MAX_CONNECTIONS = 512
MAX_DOCUMENTS = 10_000
MAX_TEXT = 1_000_000
"""Characters in one document."""
MAX_MENTIONS = 10_000
"""Given with one document."""
MAX_NAME = 1000
MAX_CANDIDATES = 100
MAX_TEXT_WITH_CANDIDATES = 200_000
"""Characters in a whole request, since candidates make an answer a hundred times larger."""
MAX_QUERIES = 1000
"""Reconciliation queries, or entry ids, in one request."""


class Settings(Struct, frozen=True, kw_only=True):
    index: str | None = None
    options: LinkOptions = LinkOptions()
    hosts: tuple[str, ...] = ()
    """Names that the server answers to, besides localhost and IP addresses."""
    origins: tuple[str, ...] = ()
    """Origins whose web pages may read its answers."""
    max_megabytes: int = MAX_MEGABYTES
