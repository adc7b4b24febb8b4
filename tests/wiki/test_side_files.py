import gzip

import pytest

from kbpir.errors import InputError
from kbpir.sources.wiki.anchors import read_anchor_counts
from kbpir.sources.wiki.page_props import read_page_props

SQL = rb"""-- MariaDB dump 10.19
CREATE TABLE `page_props` (
  `pp_page` int(10) unsigned NOT NULL
);
INSERT INTO `page_props` VALUES (1,'wikibase_item','Q90',NULL),(2,'sortkey','(7,\'disambiguation\',',NULL);
INSERT INTO `page_props` VALUES
(3,'disambiguation','',NULL),
(3,'wikibase_item','Q5',NULL);

-- Dump completed on 2026-01-01
"""


@pytest.mark.parametrize(("name", "pack"), [("page_props.sql", bytes), ("page_props.sql.gz", gzip.compress)])
def test_page_props(tmp_path, name, pack):
    (path := tmp_path / name).write_bytes(pack(SQL))
    assert list(read_page_props(path)) == [(1, "Q90", False), (3, "", True), (3, "Q5", False)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.sql", SQL[: SQL.index(b"(3,'wiki")], "truncated"),
        ("a.sql", SQL[: SQL.rindex(b"INSERT")], "truncated"),
        ("a.sql.gz", gzip.compress(SQL)[:-20], "cut short"),
        ("a.sql", SQL.replace(b"page_props", b"redirect"), "not an SQL dump of the page_props"),
    ],
    ids=range(4),
)
def test_bad_page_props(tmp_path, name, content, cause):
    (path := tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        list(read_page_props(path))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_anchor_counts(tmp_path, encoding):
    rows = 'anchor\tpage\tcount\r\n"Hank"\tHank_Williams\t12\r\n\r\nKöln\thttps://x.org/wiki/K\t3\t\r\n\tA\t1'
    (path := tmp_path / "a.tsv.gz").write_bytes(gzip.compress(rows.encode(encoding)))
    expected = [('"Hank"', "Hank_Williams", 12), ("Köln", "https://x.org/wiki/K", 3)]
    assert list(read_anchor_counts(path)) == expected


@pytest.mark.parametrize("row", [b"a,B,1", b"a\tB\tmany", b"a\tB\t-1", b"a\t\t1", b"\xe9\tB\t1"])
def test_a_bad_anchor_row_is_named(tmp_path, row):
    (path := tmp_path / "a.tsv").write_bytes(b"a\tB\t1\n" + row)
    with pytest.raises(InputError, match=r"a\.tsv, line 2: "):
        list(read_anchor_counts(path))
