import httpx
import pytest

from kbpir.errors import ServerError
from kbpir.files import remote


@pytest.mark.parametrize(("asked", "waits"), [("", [1, 8]), ("5", [5, 8]), ("3600", [])])
def test_a_busy_server_sets_the_wait_unless_it_is_too_long(monkeypatch, asked, waits):
    slept = []
    monkeypatch.setattr(remote.time, "sleep", slept.append)
    busy = httpx.Response(429, headers={"Retry-After": asked})
    with pytest.raises(ServerError, match="mirror: HTTP 429 Too Many Requests; try later"):
        remote.retried(lambda: remote.check_status(busy, "mirror"), (1, 8), "mirror", "try later")
    assert slept == waits
