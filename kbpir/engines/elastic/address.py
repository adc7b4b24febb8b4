"""Where a server is, and the credentials that go with it."""

import os
import re
import ssl
from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import unquote

from kbpir.errors import InputError

_HOST = re.compile(r"(?:[\w.-]+|\[[0-9a-fA-F:.]+\])(?::(\d{1,5}))?", re.ASCII)
_NAMED_PRINCIPAL = re.compile(r"\b(user|key id) \[[^\]]*\]", re.IGNORECASE)


@dataclass(frozen=True)
class Address:
    scheme: str
    hosts: tuple[str, ...]
    """Nodes of one cluster, each with its port if it has one."""
    path: str
    authorization: str = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)

    def __str__(self) -> str:
        return f"{self.scheme}://{','.join(self.hosts)}{self.path}"

    @property
    def urls(self) -> list[str]:
        return [f"{self.scheme}://{host}{self.path}" for host in self.hosts]

    @property
    def headers(self) -> dict[str, str]:
        return {"authorization": self.authorization} if self.authorization else {}

    def tls(self) -> ssl.SSLContext | None:
        if self.scheme == "http":
            return None
        ca_file = os.environ.get("KBPIR_ES_CA_FILE") or None
        try:
            return ssl.create_default_context(cafile=ca_file)
        except OSError as error:
            raise InputError(f"KBPIR_ES_CA_FILE {ca_file}: {error.strerror}") from None

    def quoted(self, message: str) -> str:
        """A server's or library's words as one short line, without credentials."""
        for secret in self.secrets:
            message = message.replace(secret, "***")
        return " ".join(_NAMED_PRINCIPAL.sub(r"\1 [***]", message).split())[:400]


def is_url(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def parse_address(url: str) -> Address:
    """Reads http(s)://[user:password@]host[:port][,host[:port]...][/path]."""
    if not is_url(url):
        raise InputError("a server's URL starts with http:// or https://")
    scheme, _, rest = url.strip().partition("://")
    # Not urlsplit, which would take part of a password with "/" or "#" for the host, and so print it.
    login, _, rest = rest.rpartition("@")
    hosts, slash, path = rest.rstrip("/").partition("/")
    matches = [_HOST.fullmatch(host) for host in hosts.split(",")]
    if not all(match and int(match[1] or 0) < 1 << 16 for match in matches) or re.search(r"[?#\s]", path):
        raise InputError("a server's URL has the form http(s)://host:port/name, with no query or spaces")
    return Address(scheme.lower(), tuple(hosts.split(",")), slash + path, *_credentials(login))


def split_address(url: str) -> tuple[Address, str]:
    """The server, and the URL's last path segment: an index or a prefix."""
    whole = parse_address(url)
    path, _, name = whole.path.rpartition("/")
    if not name:
        raise InputError(f"{whole}: add a name after the port, as in {whole}/kbpir")
    return Address(whole.scheme, whole.hosts, path, whole.authorization, whole.secrets), name


def _credentials(login: str) -> tuple[str, tuple[str, ...]]:
    """The Authorization header and the strings to keep out of messages."""
    key = os.environ.get("KBPIR_ES_API_KEY", "").strip()
    user, password = os.environ.get("KBPIR_ES_USERNAME", ""), os.environ.get("KBPIR_ES_PASSWORD", "")
    if login:
        user, _, own_password = map(unquote, login.partition(":"))
        key, password = "", own_password or password
    if key and user:
        raise InputError("set KBPIR_ES_API_KEY or KBPIR_ES_USERNAME, not both")
    if key:
        token = _base64(key) if ":" in key else key
        if not re.fullmatch(r"[\w+/=-]+", token, re.ASCII):
            raise InputError("KBPIR_ES_API_KEY is neither an encoded API key nor id:key")
        return f"ApiKey {token}", (token, key)
    if bool(user) != bool(password):
        raise InputError("basic authentication needs both KBPIR_ES_USERNAME and KBPIR_ES_PASSWORD")
    token = _base64(f"{user}:{password}")
    return (f"Basic {token}", (token, password)) if user else ("", ())


def _base64(text: str) -> str:
    return b64encode(text.encode(errors="surrogateescape")).decode()
