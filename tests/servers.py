"""Fixtures for tests that need a server. KBPIR_TEST_SERVER is its URL, as scripts/opensearch.sh prints."""

import os
import secrets
from contextlib import closing, contextmanager

import pytest

from tests.conftest import missing


def index_names(location):
    """Every index whose name starts with the location's prefix."""
    from kbpir.engines.elastic.layout import Layout

    layout = Layout.at(location)
    with closing(layout.server) as server:
        found = server.call("GET", f"/_resolve/index/{layout.prefix}*")
    return sorted(index["name"] for index in found["indices"])


@contextmanager
def fresh_location(url):
    """A prefix of its own, under which everything is deleted afterwards."""
    from kbpir.engines.elastic.layout import Layout

    location = f"{url}/kbpir-test-{secrets.token_hex(4)}"
    try:
        yield location
    finally:
        names = index_names(location)
        with closing(Layout.at(location).server) as server:
            for first in range(0, len(names), 40):
                server.call("DELETE", "/" + ",".join(names[first : first + 40]))


@pytest.fixture(scope="session")
def server_url(tmp_path_factory):
    url = os.environ.get("KBPIR_TEST_SERVER", "").rstrip("/")
    if not url:
        missing("no server; run `export KBPIR_TEST_SERVER=$(scripts/opensearch.sh start)`")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KBPIR_WORK_DIR", str(tmp_path_factory.mktemp("builds")))
        yield url


@pytest.fixture
def server_location(server_url):
    with fresh_location(server_url) as location:
        yield location


@pytest.fixture(params=["embedded", "server"])
def location(request, tmp_path):
    """Where there is no index yet, once for each engine."""
    return (
        str(tmp_path / "index") if request.param == "embedded" else request.getfixturevalue("server_location")
    )
