import pytest

import kbpir
from tests.core.test_indexing import KB, WIKI
from tests.wikis import run_kbpir, write_dump, write_jsonl

METHODS = ("ranker", "dictionary", "ir", "caps")


class Index:
    def __init__(self, folder, location, kb=KB, pages=WIKI):
        self.folder, self.location = folder, location
        sources = [write_dump(folder / "wiki.xml", pages)] if pages else []
        kbpir.build_index(sources + ([write_jsonl(folder / "kb.jsonl", kb)] if kb else []), location)

    def update(self, *entries, delete=()):
        sources = [write_jsonl(self.folder / "changes.jsonl", entries)] if entries else []
        return kbpir.update_index(sources, self.location, delete=delete).counts

    def links(self, *names, method="dictionary"):
        with kbpir.Linker.open(self.location, method=method) as linker:
            return [linker.link(f"We saw {name} there.", [name]).mentions[0].entity for name in names]

    def entry(self, entity):
        with kbpir.Linker.open(self.location) as linker:
            return linker.entries([entity])[0]


def test_adding_changing_and_deleting(tmp_path, location):
    index = Index(tmp_path, location)
    new, changed = (
        {"id": "N1", "name": "Quillon Tessarine", "city": "Thornby"},
        {"id": "E1", "name": "Swiftworld"},
    )
    assert index.update(new, changed, delete=["E2"]) == {"added": 1, "changed": 1, "deleted": 1}
    for method in METHODS:
        assert index.links("Quillon Tessarine", "Swiftworld", "Lost", method=method) == ["N1", "E1", None]
    # A changed entry loses its old name but keeps its article.
    assert index.links("Innermost", "Sol I") == [None, "E1"]
    assert index.entry("N1").facts == {"city": "Thornby"} and index.entry("E2") is None

    index.update({"id": "E2", "name": "Found Again"}, delete=["E1"])
    for method in METHODS:
        names = ("Quillon Tessarine", "Found Again", "Swiftworld", "Sol I", "Sol I")
        assert index.links(*names, method=method) == ["N1", "E2", None, None, None]
    with kbpir.Linker.open(location) as linker:
        assert linker.engine.manifest.target_count == 3
        assert linker.search("Mercury planet") == []


@pytest.mark.parametrize(
    ("entries", "delete", "message"),
    [
        ([{"id": "N1", "name": "Newt Gale"}], ["nobody"], "no entry has the id 'nobody'"),
        ([{"id": "N1", "name": "Newt Gale"}, {"id": "N2"}], ["E1"], "line 2: no name"),
        ([{"id": "N1", "name": "Newt Gale"}] * 2, ["E1"], r"line 2: .* already used .*line 1"),
        ([{"id": "N1", "name": "Newt Gale", "wikipedia": "Sol I"}], [], "belongs to another entry"),
        ([{"id": "E1", "name": "Newt Gale"}], ["E1"], "also given to --delete"),
    ],
)
def test_a_bad_update_changes_nothing(tmp_path, entries, delete, message):
    index = Index(tmp_path, tmp_path / "index")
    with pytest.raises(kbpir.KbpirError, match=message):
        index.update(*entries, delete=delete)
    assert index.links("Newt Gale", "Innermost") == [None, "E1"]


def test_an_entry_can_take_over_an_article_or_an_absent_page(tmp_path):
    index = Index(tmp_path, tmp_path / "index", kb=None)
    index.update({"id": "V", "name": "Venus"}, {"id": "M", "name": "Swiftworld", "wikipedia": "Sol I"})
    assert index.links("Venus", "Sol I") == ["V", "M"]
    assert index.entry("Mercury (planet)") is None and index.entry("M").url.endswith("Mercury_(planet)")
    index.update({"id": "Sun", "name": "Sun", "aliases": ["Daystar"]}, delete=["Ada Brightwell", "V"])
    assert index.links("Daystar", "Ada Brightwell", "Venus", "Sol I") == ["Sun", None, None, "M"]
    index.update(delete=["M", "Sun"])
    assert index.links("Sol I", "Sun") == ["Mercury (planet)", None]
    assert kbpir.Linker.open(index.location).engine.manifest.target_count == 2


def test_deleting_alone_and_a_rebuild_that_drops_the_changes(tmp_path):
    index = Index(tmp_path, tmp_path / "index", pages=None)
    done = run_kbpir("update", "--index", index.location, "--delete", "E1")
    assert (done.returncode, done.stderr.strip()) == (0, "Added 0, changed 0, deleted 1")
    for method in METHODS:
        assert index.links("Innermost", method=method) == [None]
    assert Index(tmp_path, index.location, pages=None).links("Innermost") == ["E1"]


def test_updating_where_there_is_no_index_creates_nothing(tmp_path):
    with pytest.raises(kbpir.KbpirError, match="no kbpir index here"):
        kbpir.update_index(index=tmp_path / "none", delete="E1")
    assert not (tmp_path / "none").exists()


def test_one_update_can_swap_two_entries_articles(tmp_path):
    first, second = {"id": 1, "name": "Swiftworld"}, {"id": 2, "name": "Daystar"}
    kb = [first | {"wikipedia": "Sun"}, second | {"wikipedia": "Sol I"}]
    index = Index(tmp_path, tmp_path / "index", kb)
    index.update(first | {"wikipedia": "Sol I"}, second | {"wikipedia": "Sun"})
    assert index.links("Sol I", "Sun", "Swiftworld", "Daystar") == ["1", "2", "1", "2"]
    assert index.update(delete=[1])["deleted"] == 1
    assert index.links("Sol I", "Sun") == [None, "2"]


def test_a_changed_entry_that_names_no_known_article_is_reported(tmp_path, caplog):
    index = Index(tmp_path, tmp_path / "index")
    index.update({"id": "E1", "name": "Swiftworld", "wikipedia": "Mercuri"})
    assert "found no article: 1, such as Mercuri" in caplog.text
