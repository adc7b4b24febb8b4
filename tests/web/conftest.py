import httpx
import pytest

import kbpir
from scripts.serving import chromium_is_installed, headless_chromium, running_server
from tests.conftest import ROOT, missing
from tests.web.samples import ODD_ENTRIES, PAGES
from tests.wikis import write_dump, write_jsonl


@pytest.fixture(scope="session")
def kb_index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kb")
    kbpir.build_index(
        [ROOT / "examples/kb.csv", write_jsonl(folder / "odd.jsonl", ODD_ENTRIES)], folder / "index", jobs=1
    )
    return folder / "index"


@pytest.fixture(scope="session")
def wiki_index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wiki")
    kbpir.build_index(write_dump(folder / "wiki.xml", PAGES), folder / "index", jobs=1)
    return folder / "index"


@pytest.fixture(scope="session")
def server(kb_index, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KBPIR_CACHE", str(tmp_path_factory.mktemp("cache")))
        with running_server(kb_index) as url:
            patch.undo()
            yield url


@pytest.fixture(scope="session")
def wiki_server(wiki_index):
    with running_server(wiki_index) as url:
        yield url


@pytest.fixture
def client(server):
    with httpx.Client(base_url=server, timeout=60, trust_env=False) as client:
        yield client


@pytest.fixture(scope="session")
def chromium():
    if not chromium_is_installed():
        missing("needs chromium and chromedriver")
    with headless_chromium("--window-size=1200,900") as browser:
        yield browser


@pytest.fixture
def browser(chromium):
    chromium.get("about:blank")
    chromium.get_log("browser")
    return chromium
