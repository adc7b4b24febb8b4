import bz2
import gzip

import pytest

from kbpir.errors import InputError
from kbpir.sources.discover import find_sources

DUMP = b'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/"></mediawiki>'


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)


def test_a_folder_gives_its_sources_sorted_and_once(tmp_path, caplog):
    fill(
        tmp_path,
        {
            "a.xml-p1p41242.bz2": bz2.compress(DUMP),
            "b.xml": DUMP,
            "b.xml.gz": gzip.compress(DUMP),
            "data/kb_part-0001.xml": b"<knowledge_base/>",
            "enwiki-page_props.sql.gz": b"",
            "register.XLSX": b"",
            "queries.xml": b"<kbpentlink/>",
        },
    )
    clutter = "README.md readme.csv SHA256SUMS enwiki-md5sums.txt enwiki-multistream-index1.txt-p1p41242.bz2"
    fill(tmp_path, dict.fromkeys([*clutter.split(), "~$register.xlsx", "._b.xml", ".git/x.csv"], b"x"))
    sources = find_sources([tmp_path, tmp_path / "data" / ".." / "b.xml"])
    assert [(source.path.name, source.kind) for source in sources] == [
        ("a.xml-p1p41242.bz2", "dump"),
        ("b.xml", "dump"),
        ("kb_part-0001.xml", "tac-kb"),
        ("enwiki-page_props.sql.gz", "page-props"),
        ("register.XLSX", "table"),
    ]
    assert caplog.messages == [f"{tmp_path}: passing over queries.xml"]


def test_a_source_is_not_passed_over_for_a_name_like_a_readmes(tmp_path):
    fill(tmp_path, {"license-holders.csv": b"", "md5-tools.csv": b""})
    assert len(find_sources([tmp_path])) == 2


@pytest.mark.parametrize(
    ("files", "path", "message"),
    [
        ({"a.xml": DUMP, "b.xml.bz2.part": b""}, "", r"b\.xml\.bz2\.part: an unfinished download"),
        ({"a.xml": DUMP, "b.xml.bz2": b""}, "", r"b\.xml\.bz2: .*cut short"),
        ({"README": b""}, "", "nothing to index"),
        ({"a.pdf": b""}, "a.pdf", "not a MediaWiki dump"),
        ({}, "gone.csv", "no such file"),
    ],
)
def test_unusable_paths_are_errors(tmp_path, files, path, message):
    fill(tmp_path, files)
    with pytest.raises(InputError, match=message):
        find_sources([tmp_path / path])
