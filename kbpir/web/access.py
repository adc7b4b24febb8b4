"""Keeps other sites' pages away from the KB. A browser is inside the firewall, and runs anyone's scripts."""

import re
from contextlib import suppress
from ipaddress import ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kbpir.errors import InputError
from kbpir.web.messages import refusal
from kbpir.web.settings import Settings

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+))(?::\d*)?")
_ORIGIN = re.compile(rf"[a-z][a-z0-9+.-]*://{_HOST.pattern}")
_LOCAL_ORIGIN = re.compile(r"http://(localhost|127\.0\.0\.1)(:\d+)?")


def check_origin(origin: str) -> str:
    """As a browser would send it."""
    plain = origin.lower().removesuffix("/")
    if plain != "*" and not _ORIGIN.fullmatch(plain):
        raise InputError(
            f"--allow-origin {origin}: expected a scheme and a host, as in http://127.0.0.1:3333"
        )
    return plain.removesuffix(":443" if plain.startswith("https:") else ":80")


class AccessControl:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._hosts = {"localhost", *(_host_name(host) or host for host in settings.hosts)}
        self._origins = settings.origins
        self._app = CORSMiddleware(app, self._origins, ("GET", "POST"), allow_private_network=True)
        # OpenRefine shows an entry's preview in a frame. It can't read what is inside.
        framers = " ".join(("'self' http://localhost:* http://127.0.0.1:*", *self._origins))
        self._policy = f"default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors {framers}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        origin = headers.get("origin", "")
        # OpenRefine's page fetches the manifest, which says nothing of the KB, and its backend the matches.
        shares_manifest = _asks_for_manifest(scope) and _LOCAL_ORIGIN.fullmatch(origin)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                outgoing = MutableHeaders(scope=message)
                # Swagger UI starts from an inline script.
                inline = "; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'"
                outgoing["content-security-policy"] = self._policy + (
                    inline if scope["path"] == "/docs" else ""
                )
                outgoing["x-content-type-options"] = "nosniff"
                outgoing["referrer-policy"] = "same-origin"
                outgoing.setdefault("cache-control", "no-cache")
                if shares_manifest:
                    outgoing["access-control-allow-origin"] = origin
            await send(message)

        answer: ASGIApp = self._app
        if not self._is_own_host(headers.get("host", "")):
            answer = refusal(403, "this server does not answer to that host name; see --allow-host")
        elif not (shares_manifest or self._is_welcome(scope, headers)):
            answer = refusal(403, "pages from other origins may not use this server; see --allow-origin")
        await answer(scope, receive, send_guarded)
        return None

    def _is_own_host(self, header: str) -> bool:
        """A site can point its own name at this machine (DNS rebinding), but it can't move an address."""
        name = _host_name(header)
        with suppress(ValueError):
            return bool(ip_address(name))
        return bool(name) and name in self._hosts

    def _is_welcome(self, scope: Scope, headers: Headers) -> bool:
        site, origin = headers.get("sec-fetch-site"), headers.get("origin")
        if site == "same-origin" or "*" in self._origins:
            return True
        if origin is not None:
            return origin in self._origins or origin.partition("://")[2] == headers["host"]
        # Following a link is harmless. An image, script or object would tell its page if an entry exists.
        return site is None or (
            scope["method"] == "GET" and headers.get("sec-fetch-dest") in ("document", "iframe")
        )


def _host_name(header: str) -> str:
    found = _HOST.fullmatch(header.lower())
    return found[1] or found[2] if found else ""


def _asks_for_manifest(scope: Scope) -> bool:
    return (scope["method"], scope["path"], scope["query_string"]) == ("GET", "/reconcile", b"")
