import pytest

import kbpir
from tests.conftest import ROOT
from tests.wikis import write_jsonl

REGISTER = [
    {"id": "C1", "name": "Fenwick Bearings Ltd", "type": "company", "city": "Leeds", "sector": "engineering"},
    {"id": "C2", "name": "Harvest Ltd", "type": "company", "city": "Norwich", "sector": "grocery"},
    {"id": "C3", "name": "Oldacre Shipping & Freight GmbH", "aliases": ["Gullrock"], "type": "company"},
    {"id": "C4", "name": "National Institute of Tidal Research", "type": "organisation"},
    {"id": "P1", "name": "Okonedo, Priya", "type": "person", "city": "Glasgow", "role": "surgeon"},
    {"id": "P2", "name": "Martin Ashgrove", "type": "person", "city": "Cardiff", "role": "architect"},
    {"id": "P3", "name": "Martin Ashgrove", "type": "person", "city": "Toronto", "role": "violinist"},
    {"id": "P4", "name": "Zoë Brännström", "type": "person"},
    {"id": "L1", "name": "Estonia", "type": "country", "description": "A Baltic country north of Latvia."},
    {"id": "L2", "name": "東京", "type": "city"},
    {"id": "L3", "name": "Санкт-Петербург", "type": "city"},
    {"id": "D1", "name": "zolpramide", "description": "A sleeping drug."},
]


@pytest.fixture(scope="session")
def register(tmp_path_factory):
    folder = tmp_path_factory.mktemp("register")
    kbpir.build_index(write_jsonl(folder / "kb.jsonl", REGISTER), folder / "index")
    return kbpir.Linker.open(folder / "index")


@pytest.fixture(scope="session")
def example(tmp_path_factory):
    index = tmp_path_factory.mktemp("example") / "index"
    kbpir.build_index(ROOT / "examples" / "kb.csv", index)
    return kbpir.Linker.open(index)
