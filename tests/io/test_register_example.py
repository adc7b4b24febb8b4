"""The links that docs/own-kb.md leads a reader to expect."""

import csv

import kbpir
from tests.conftest import ROOT
from tests.wikis import run_kbpir

REGISTER = ROOT / "examples" / "register"


def test_the_register_example(tmp_path):
    columns = kbpir.Columns(id="Reg No", name=("Company Name",), aliases=("Trading As", "Former Name"))
    kbpir.build_index([REGISTER / "companies.csv"], tmp_path / "index", columns=columns)
    rows = csv.DictReader((REGISTER / "news.csv").read_text("utf-8").splitlines())
    with kbpir.Linker.open(tmp_path / "index") as linker:
        documents = linker.link_many(f"{row['Headline']}\n\n{row['Body']}" for row in rows)
        links = [{link.name: link.entity for link in document if link.entity} for document in documents]
    assert links == [
        {"Harrowgate Marine": "00104417"},
        {"Pellinore": "00228190", "Brückner Kältetechnik": "00519764"},
        {"Pellinore": "00391856"},
        {},
    ]


def test_explain_reads_the_same_articles_as_link(tmp_path):
    columns = kbpir.Columns(id="Reg No", name=("Company Name",))
    kbpir.build_index([REGISTER / "companies.csv"], tmp_path / "index", columns=columns)
    options = ("--index", tmp_path / "index", "--id-field", "Article", "--text-field", "Body")
    done = run_kbpir("explain", "Harrowgate Marine", REGISTER / "news.csv", *options)
    assert done.returncode == 0 and "[00104417]" in done.stdout
    assert "the name to explain is empty" in run_kbpir("explain", " ", *options).stderr
