"""Asking somebody else's web server politely: saying who asks, and waiting when it is busy."""

import logging
import time
from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import TypeVar

import httpx

from kbpir.errors import InputError, ServerError

Result = TypeVar("Result")

_BUSY_STATUSES = (408, 429, 500, 502, 503, 504)
_LONGEST_WAIT_SECONDS = 120
_log = logging.getLogger("kbpir")


class PassingError(Exception):
    """Worth another try, after at least `wait` seconds."""

    def __init__(self, cause: str, wait: int = 0) -> None:
        super().__init__(cause)
        self.wait = wait


def web_address(url: str, option: str) -> httpx.URL:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host:
        raise InputError(f"{option} must be a URL that starts with https:// or http://")
    return parsed


def without_secrets(url: httpx.URL) -> str:
    return str(url.copy_with(userinfo=b"", query=None))


def user_agent(purpose: str) -> str:
    """Wikimedia refuses clients that don't say what they are."""
    return f"kbpir/{version('kbpir')} (entity linker; {purpose}) httpx/{httpx.__version__}"


def check_status(response: httpx.Response, place: str) -> None:
    status = f"HTTP {response.status_code} {response.reason_phrase}"
    if response.status_code in _BUSY_STATUSES:
        wait = response.headers.get("Retry-After", "")
        raise PassingError(status, int(wait) if wait.isdecimal() else 0)
    if not response.is_success:
        raise ServerError(f"{place}: {status}")


def retried(
    attempt: Callable[[], Result],
    pauses: Sequence[float],
    place: str,
    advice: str,
    progress: Callable[[], int] = lambda: 0,
) -> Result:
    """Only tries that make no `progress` use up the pauses, so a long download outlasts many breaks."""
    failures, furthest = 0, progress()
    while True:
        try:
            return attempt()
        except (httpx.RequestError, PassingError) as error:
            cause = f"{place}: {str(error) or type(error).__name__}"
            asked = error.wait if isinstance(error, PassingError) else 0
        if progress() > furthest:
            failures, furthest = 0, progress()
        if failures == len(pauses) or asked > _LONGEST_WAIT_SECONDS:
            raise ServerError(f"{cause}; {advice}")
        wait = max(pauses[failures], asked)
        _log.info("%s; trying again in %d s", cause, wait)
        time.sleep(wait)
        failures += 1
