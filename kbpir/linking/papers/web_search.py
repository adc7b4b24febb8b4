"""A MediaWiki site's search, asked politely: one request at a time, spaced out, and never twice."""

import re
import time
from collections.abc import Iterable
from importlib.metadata import version

import httpx
import msgspec
from filelock import FileLock

from kbpir.engines.manifest import Manifest
from kbpir.errors import InputError, ServerError
from kbpir.linking.papers.disk_cache import DiskCache

RESULTS = 10
INTERVAL = 1.0
"""Seconds after each request."""

_ATTEMPTS = 4
_BUSY = (429, 502, 503, 504)
_LONGEST_WAIT = 60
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
        try:
            self._url = httpx.URL(endpoint)
        except httpx.InvalidURL:
            self._url = httpx.URL()
        if self._url.scheme not in ("http", "https") or not self._url.host:
            raise InputError("--web-endpoint must be a URL such as https://en.wikipedia.org/w/api.php")
        self._shown = str(self._url.copy_with(userinfo=b"", query=None))
        self._cache = DiskCache("web")

    def titles(self, names: Iterable[str]) -> dict[str, list[str]]:
        """The articles found for each name, best first."""
        headers = {"User-Agent": f"kbpir/{version('kbpir')} (entity linker; one search per distinct name)"}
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
        for attempt in range(_ATTEMPTS):
            time.sleep(INTERVAL * (2**attempt - 1))
            try:
                response = client.get(url)
            except httpx.HTTPError as error:
                cause = str(error) or type(error).__name__
                continue
            finally:
                time.sleep(INTERVAL)
            if response.is_success:
                return response.content
            cause = f"HTTP {response.status_code} {response.reason_phrase}"
            asked = response.headers.get("Retry-After", "")
            wait = float(asked) if asked.isdecimal() else 0
            if response.status_code not in _BUSY or wait > _LONGEST_WAIT:
                break
            time.sleep(wait)
        raise ServerError(f"{self._shown}: {cause}; the searches made so far are cached")
