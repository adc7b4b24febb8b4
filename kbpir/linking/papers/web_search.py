"""A MediaWiki site's search, asked politely: one request at a time, spaced out, and never twice."""

import re
import time
from collections.abc import Iterable

import httpx
import msgspec
from filelock import FileLock

from kbpir.engines.manifest import Manifest
from kbpir.errors import ServerError
from kbpir.files.remote import check_status, retried, user_agent, web_address, without_secrets
from kbpir.linking.papers.disk_cache import DiskCache

RESULTS = 10
INTERVAL = 1.0
"""Seconds after each request."""

_RETRY_INTERVALS = (1, 3, 7)
_TIMEOUT = 30
_LONGEST_QUERY = 300
# What the search would take for a phrase, wildcard, keyword or exclusion. Lower case disarms AND, OR and NOT.
_SYNTAX = re.compile(r'["*?~:!\\|&]|(?<!\w)-+')


class _Hit(msgspec.Struct):
    title: str


class _Results(msgspec.Struct):
    search: list[_Hit]


class _Refusal(msgspec.Struct):
    info: str


class _Reply(msgspec.Struct):
    query: _Results | None = None
    error: _Refusal | None = None


def default_endpoint(manifest: Manifest) -> str:
    """The API of the indexed wiki or, for a KB alone, of Wikipedia in the index's language."""
    site = httpx.URL(manifest.article_url or f"https://{manifest.language}.wikipedia.org/")
    return str(site.copy_with(scheme="https").join("/w/api.php"))


class WebSearch:
    def __init__(self, endpoint: str) -> None:
        self._url = web_address(endpoint, "--web-endpoint")
        self._shown = without_secrets(self._url)
        self._cache = DiskCache("web")

    def titles(self, names: Iterable[str]) -> dict[str, list[str]]:
        """The articles found for each name, best first."""
        headers = {"User-Agent": user_agent("one search per distinct name")}
        with httpx.Client(headers=headers, timeout=_TIMEOUT) as client:
            return {name: self._cached(client, name) for name in dict.fromkeys(names)}

    def _cached(self, client: httpx.Client, name: str) -> list[str]:
        query = " ".join(_SYNTAX.sub(" ", name).lower().split())[:_LONGEST_QUERY]
        if not query:
            return []
        key = (str(self._url), query)
        if (stored := self._cache.get(*key)) is None:
            # Held across processes and threads, so that --jobs does not multiply the rate.
            with FileLock(self._cache.folder / "turn.lock"):
                if (stored := self._cache.get(*key)) is None:
                    stored = msgspec.json.encode(self._search(client, query))
                    self._cache.put(stored, *key)
        return msgspec.json.decode(stored, type=list[str])

    def _search(self, client: httpx.Client, query: str) -> list[str]:
        url = self._url.copy_merge_params(
            {"action": "query", "list": "search", "srsearch": query, "srnamespace": 0, "srlimit": RESULTS,
             "srprop": "", "format": "json"}
        )  # fmt: skip
        try:
            reply = msgspec.json.decode(self._get(client, url), type=_Reply)
        except msgspec.DecodeError:
            reply = _Reply()
        if reply.query is None:
            cause = reply.error.info[:200] if reply.error else "not a reply of MediaWiki's api.php"
            raise ServerError(f"{self._shown}: the search for {query!r} failed: {cause!r}")
        return [hit.title for hit in reply.query.search]

    def _get(self, client: httpx.Client, url: httpx.URL) -> bytes:
        def attempt() -> bytes:
            try:
                response = client.get(url)
            finally:
                time.sleep(INTERVAL)
            check_status(response, self._shown)
            return response.content

        pauses = [INTERVAL * count for count in _RETRY_INTERVALS]
        return retried(attempt, pauses, self._shown, "the searches made so far are cached")
