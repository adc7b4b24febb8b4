import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")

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
