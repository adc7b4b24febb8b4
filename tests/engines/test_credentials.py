"""Addresses, authentication and TLS."""

import shutil
import ssl
import subprocess
from base64 import b64encode

import pytest

from kbpir import Linker, build_index
from kbpir.engines.elastic.layout import Layout
from kbpir.errors import InputError, ServerError
from tests.conftest import missing
from tests.engines.relay import error, serving
from tests.engines.world import answer, write_kb
from tests.wikis import run_kbpir

PASSWORD = "s3cr/t#p@ss"
BASIC = "Basic " + b64encode(f"ana:{PASSWORD}".encode()).decode()
VARIABLES = ("KBPIR_ES_API_KEY", "KBPIR_ES_USERNAME", "KBPIR_ES_PASSWORD", "KBPIR_ES_CA_FILE")


@pytest.fixture
def environment():
    """Restored before the test server is cleaned up, which may need credentials of its own."""
    with pytest.MonkeyPatch.context() as patch:
        for name in VARIABLES:
            patch.delenv(name, raising=False)
        yield patch


@pytest.fixture
def location(relay, tmp_path):
    build_index(write_kb(tmp_path / "kb.jsonl", Q1="Mara Quill"), relay.location)
    relay.seen.clear()
    return relay.location


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    if not shutil.which("openssl"):
        missing("openssl is needed to make a certificate")
    folder = tmp_path_factory.mktemp("tls")
    command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out ca.pem -subj /CN=test"
    subprocess.run(
        [*command.split(), "-addext", "subjectAltName=IP:127.0.0.1"],
        cwd=folder,
        check=True,
        capture_output=True,
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "ca.pem", folder / "key.pem")
    return folder / "ca.pem", context


def test_addresses(environment):
    layout = Layout.at(f"HTTPS://ana:{PASSWORD}@a.example:9200,[::1]/search/kb.v2/")
    assert layout.server.address.urls == ["https://a.example:9200/search", "https://[::1]/search"]
    assert layout.server.address.authorization == BASIC
    assert layout.location == "https://a.example:9200,[::1]/search/kb.v2"
    assert PASSWORD not in repr(layout.server.address)


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("a.example:9200", "add a name after the port"),
        ("a.example:99999/kb", "has the form"),
        ("/kb", "has the form"),
        ("a.example/kb?x=1", "has the form"),
        *((f"a.example/{prefix}", "a prefix has") for prefix in ("KB", "kb*", "_all", "a,b", "..")),
    ],
)
def test_bad_addresses(environment, rest, message):
    with pytest.raises(InputError, match=message) as raised:
        Layout.at(f"http://ana:{PASSWORD}@{rest}")
    assert "s3cr" not in str(raised.value)


@pytest.mark.parametrize(
    "values",
    [
        {"KBPIR_ES_API_KEY": "s3cr\net"},
        {"KBPIR_ES_PASSWORD": "s3cr"},
        {"KBPIR_ES_API_KEY": "s3cr", "KBPIR_ES_USERNAME": "ana"},
    ],
)
def test_unusable_credentials(environment, values):
    for name, value in values.items():
        environment.setenv(name, value)
    with pytest.raises(InputError, match="KBPIR_ES_") as raised:
        Layout.at("http://a.example/kb")
    assert "s3cr" not in str(raised.value)


def test_credentials_go_with_every_request(relay, location, environment):
    # Without the cluster privilege `monitor`, a server won't tell its version.
    relay.meddle = lambda request, forward: (
        error(403, "security_exception", "unauthorized") if request.target == "/" else forward(request)
    )
    for values, header in (
        ({"KBPIR_ES_API_KEY": "aWQ6a2V5\n"}, "ApiKey aWQ6a2V5"),
        ({"KBPIR_ES_API_KEY": "id:key"}, "ApiKey aWQ6a2V5"),
        ({"KBPIR_ES_API_KEY": "", "KBPIR_ES_USERNAME": "ana", "KBPIR_ES_PASSWORD": PASSWORD}, BASIC),
    ):
        for name, value in values.items():
            environment.setenv(name, value)
        relay.seen.clear()
        with Linker.open(location) as linker:
            assert answer(linker, "Mara Quill") == "Q1"
        assert {seen.headers.get("authorization") for seen in relay.seen} == {header}


def test_credentials_are_never_shown(relay, location, environment):
    with_login = location.replace("://", f"://ana:{PASSWORD}@")
    for status, expected in ((200, location), (401, "were not accepted"), (403, "indices:data/read")):
        if status != 200:
            reason = f"action [indices:data/read] is unauthorized for user [ana]: {BASIC} {PASSWORD}"
            relay.meddle = lambda *_, status=status, reason=reason: error(
                status, "security_exception", reason
            )
        done = run_kbpir("info", "--index", with_login)
        shown = done.stdout + done.stderr
        assert expected in shown
        assert not any(secret in shown for secret in ("s3cr", BASIC[6:], "ana"))


def test_a_path_before_the_prefix(relay, location):
    def behind_proxy(request):
        root, _, target = request.target.partition("/search")
        return relay(request._replace(target=target)) if target and not root else (404, {}, {})

    with serving(behind_proxy) as url, Linker.open(f"{url}/search/{location.rpartition('/')[2]}") as linker:
        assert answer(linker, "Mara Quill") == "Q1"


def test_tls_is_verified(relay, location, certificate, environment):
    ca_file, context = certificate
    with serving(relay, context) as url:
        secure = f"{url}/{location.rpartition('/')[2]}"
        with pytest.raises(ServerError, match=r"TLS failed .*KBPIR_ES_CA_FILE"):
            Linker.open(secure)
        environment.setenv("KBPIR_ES_CA_FILE", f"{ca_file}.absent")
        with pytest.raises(InputError, match="KBPIR_ES_CA_FILE"):
            Linker.open(secure)
        environment.setenv("KBPIR_ES_CA_FILE", str(ca_file))
        with pytest.raises(ServerError, match=r"TLS failed .*mismatch"):
            Linker.open(secure.replace("127.0.0.1", "localhost"))
        assert not relay.seen
        with Linker.open(secure) as linker:
            assert answer(linker, "Mara Quill") == "Q1"
