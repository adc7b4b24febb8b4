import pytest

import kbpir
from tests.conftest import missing
from tests.wikis import write_dump, write_jsonl


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("KBPIR_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def nltk_data():
    import nltk

    try:
        nltk.data.find("taggers/averaged_perceptron_tagger_eng/")
    except LookupError:
        missing("NLTK's data is not installed; see docs/methods.md")


@pytest.fixture(scope="session")
def indexed(tmp_path_factory):
    """Makes a linker. `kb` holds entries, or titles that are their own ids; `anchors` holds rows."""

    def build(pages=None, kb=(), anchors=(), **options):
        folder = tmp_path_factory.mktemp("papers")
        sources = [write_dump(folder / "wiki.xml", pages)] if pages else []
        if kb:
            entries = [
                {"id": one, "name": one, "wikipedia": one} if isinstance(one, str) else one for one in kb
            ]
            sources.append(write_jsonl(folder / "kb.jsonl", entries))
        if anchors:
            options["anchors"] = folder / "anchors.tsv"
            options["anchors"].write_text(
                "".join("\t".join(map(str, row)) + "\n" for row in anchors), "utf-8"
            )
        kbpir.build_index(sources, folder / "index", jobs=1, **options)
        return kbpir.Linker.open(folder / "index")

    return build
