import pytest

from tests.engines.relay import Relay, serving


@pytest.fixture(params=["elasticsearch", "opensearch"])
def relay(request, server_location, monkeypatch):
    """For each client. Its `location` is `server_location`, reached through the relay."""
    monkeypatch.setenv("KBPIR_ES_RETRIES", "3")
    upstream, _, prefix = server_location.rpartition("/")
    relay = Relay(upstream, request.param == "elasticsearch")
    with serving(relay) as url:
        relay.location = f"{url}/{prefix}"
        yield relay
