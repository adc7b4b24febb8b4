import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")

pytest_plugins = ["tests.servers"]

ROOT = Path(__file__).parent.parent


def missing(reason):
    """CI provides everything, so there a missing prerequisite is a failure."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@pytest.fixture(scope="session")
def data():
    """The benchmark data, which is not part of the project."""
    folder = Path(os.environ.get("KBPIR_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        missing(f"no benchmark data in {folder}; set KBPIR_TEST_DATA")
    return folder


@pytest.fixture(scope="session", autouse=True)
def own_settings(tmp_path_factory):
    """Tests neither read the user's index nor write to their cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("KBPIR_INDEX", raising=False)
        patch.setenv("KBPIR_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
