import pytest

from kbpir.sources.wiki.article import read_article
from kbpir.sources.wiki.dump import read_site
from tests.wikis import write_dump


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    return read_site(write_dump(tmp_path_factory.mktemp("site") / "empty.xml", {}))


@pytest.fixture(scope="session")
def read(site):
    def read(wikitext, title="Title"):
        page = read_article(1, title, wikitext, site)
        for link in page.links:
            assert (link.start, link.end) == (-1, -1) or page.text[link.start : link.end] == link.anchor
        return page

    return read
