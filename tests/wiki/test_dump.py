import bz2
import gzip
import pickle
import random
import re

import pytest

from kbpir.errors import InputError
from kbpir.sources.records import Page, Skipped
from kbpir.sources.wiki import chunks, dump
from kbpir.sources.wiki.dump import read_pages, read_site, split_dump
from tests.wikis import dump_xml, write_dump


def read_all(path):
    site = read_site(path)
    pieces = pickle.loads(pickle.dumps(list(split_dump(path))))
    assert sum(piece.size for piece in pieces) == path.stat().st_size
    return [page for piece in pieces for page in read_pages(piece, site)]


def saved(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def streams(parts):
    return b"".join(bz2.compress(part, 1) for part in parts)


_random = random.Random(0)
TEXTS = {f"P{n}": _random.randbytes(120_000 if n == 9 else _random.randrange(900)).hex() for n in range(300)}
XML = dump_xml(TEXTS).encode()
PACKED = {
    "plain.xml": XML,
    "windows.xml": b"\xef\xbb\xbf" + XML.replace(b"\n", b"\r\n"),
    "gzip.xml.gz": gzip.compress(XML),
    "single.xml.bz2": streams([XML]),
    "multi.xml.bz2": streams(re.split(rb"(?=<page>\n<title>P\d*0<|</mediawiki>)", XML)),
    "unaligned.xml-p1p9.bz2": streams([*(XML[at : at + 3001] for at in range(0, len(XML), 3001)), b""]),
}


@pytest.mark.parametrize("chunk_bytes", [20_011, 6 << 20])
@pytest.mark.parametrize("name", PACKED)
def test_every_packing_gives_every_page_once(tmp_path, monkeypatch, name, chunk_bytes):
    monkeypatch.setattr(chunks, "_CHUNK_BYTES", chunk_bytes)
    monkeypatch.setattr(chunks, "_READ_BYTES", 7001)
    path = saved(tmp_path / name, PACKED[name])
    assert [(page.title, page.text) for page in read_all(path)] == list(TEXTS.items())
    assert (len(list(split_dump(path))) > 1) == (chunk_bytes < len(XML))


def test_a_chunk_may_end_at_any_byte(tmp_path, monkeypatch):
    path = saved(tmp_path / "a.xml", dump_xml({"A": "a", "B": "b", "C": "c"}).replace("</page>", "", 1))
    for chunk_bytes in range(1, 120):
        monkeypatch.setattr(chunks, "_CHUNK_BYTES", chunk_bytes)
        monkeypatch.setattr(chunks, "_READ_BYTES", 1 + chunk_bytes % 13)
        first, *rest = read_all(path)
        assert first == Skipped("A", "malformed XML")
        assert [page.text for page in rest] == ["b", "c"]


@pytest.mark.parametrize("name", PACKED)
def test_a_truncated_dump_is_an_error(tmp_path, name):
    content = PACKED[name]
    for length in (len(content) // 2, len(content) - 5):
        with pytest.raises(InputError, match=rf"{name}: .*(truncated|cut short)"):
            read_all(saved(tmp_path / name, content[:length]))


def test_a_multistream_dump_cut_between_streams_is_an_error(tmp_path):
    content = PACKED["multi.xml.bz2"]
    with pytest.raises(InputError, match="truncated"):
        next(split_dump(saved(tmp_path / "a.xml.bz2", content[: content.rindex(b"BZh1")])))


@pytest.mark.parametrize("name", ["gzip.xml.gz", "single.xml.bz2", "multi.xml.bz2"])
def test_a_flipped_bit_is_an_error(tmp_path, name):
    block_marks = [mark.start() for mark in re.finditer(b"1AY&SY", PACKED[name])]
    for place in [*block_marks[::4], *block_marks[-1:], *range(100, len(PACKED[name]), 40_000)]:
        content = bytearray(PACKED[name])
        content[place] ^= 4
        with pytest.raises(InputError, match=name):
            read_all(saved(tmp_path / name, content))


def test_a_hole_of_zeros_is_an_error(tmp_path):
    with pytest.raises(InputError, match="corrupt"):
        read_all(saved(tmp_path / "a.xml", XML[:9000] + bytes(8192) + XML[17192:]))


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "not a MediaWiki"), (b"<html/>", "not a MediaWiki"), (dump_xml({}).encode("utf-16"), "UTF-16")],
)
def test_other_files_are_refused(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read_site(saved(tmp_path / "a.xml", content))


def test_bad_pages_are_named_and_the_rest_are_read(tmp_path, monkeypatch):
    def fragile(page_id, title, wikitext, site):
        return Page(id=page_id, title=title, text=str(1 / len(wikitext)))

    monkeypatch.setattr(dump, "read_article", fragile)
    monkeypatch.setattr(dump, "MAX_TEXT_CHARACTERS", 100)
    monkeypatch.setattr(chunks, "_READ_BYTES", 500)
    for module in (dump, chunks):
        monkeypatch.setattr(module, "MAX_PAGE_BYTES", 2000)
    pages = {"A & B": "BAD", "Bytes": "BYTE", "Empty": "", "Long": "x" * 101, "Huge": "x" * 9000, "Good": "x"}
    content = dump_xml(pages).encode().replace(b"BAD", b"<b>").replace(b"BYTE", b"\xff")
    assert read_all(saved(tmp_path / "a.xml", content)) == [
        Skipped("A & B", "malformed XML"),
        Skipped("Bytes", "malformed XML"),
        Skipped("Empty", "unreadable page (ZeroDivisionError)"),
        Skipped("Long", "page too large"),
        Skipped("Huge", "page too large"),
        Page(id=6, title="Good", text="1.0"),
    ]


def test_entities_are_never_expanded(tmp_path):
    secret = saved(tmp_path / "secret.txt", "SECRET")
    doctype = f'<!DOCTYPE mediawiki [<!ENTITY out SYSTEM "{secret.as_uri()}"><!ENTITY in "SECRET">]>'
    xml = dump_xml({"A": "OUT", "B": "IN", "C": "c"}).replace("OUT", "&out;").replace("IN", "&in;")
    path = saved(tmp_path / "a.xml", doctype + xml.replace(">File<", ">&out;<"))
    first, second, third = read_all(path)
    assert (first, second, third.text) == (Skipped("A", "malformed XML"), Skipped("B", "malformed XML"), "c")
    assert "secret" not in str(read_site(path)).lower()


def test_a_dump_of_2008(tmp_path):
    texts = {
        "Köln": "[[Bild:Dom.jpg|Dom]] Stadt [[Kategorie:Ort]]",
        "Cöln": "#WEITERLEITUNG [[köln#Name]]",
        "Koeln": " #redirect:[[Köln|x]]",
        "Liste": "#Dom [[Köln]]",
        "Kategorie:Ort": "x",
        "Orte": "#REDIRECT [[:Kategorie:Ort]]",
    }
    xml = re.sub(r"<ns>0</ns>|<redirect .*?/>", "", dump_xml(texts, "de")).replace("Category", "Kategorie")
    city, old, ascii_only, listing, *others = read_all(saved(tmp_path / "a.xml", xml))
    assert (city.text, old.redirect, ascii_only.redirect, listing.redirect) == ("Stadt", "Köln", "Köln", None)
    assert [(other.name, other.is_fault) for other in others] == [("Kategorie:Ort", False), ("Orte", False)]


def test_the_latest_revision_and_its_main_slot_count(tmp_path):
    revisions = "".join(
        f"<revision><id>9</id><timestamp>{year}-01-01T00:00:00Z</timestamp><text bytes='4'>{year}</text>"
        "<content><role>other</role><text>slot</text></content></revision>"
        for year in (2020, 2026, 2023)
    )
    xml = dump_xml({"A": "x"}).replace("<revision><text>x</text></revision>", revisions)
    assert read_all(saved(tmp_path / "a.xml", xml.replace("0.10", "0.11"))) == [
        Page(id=1, title="A", text="2026")
    ]


def test_site(tmp_path):
    site = read_site(write_dump(tmp_path / "a.xml", {}, "nl"))
    assert (site.language, site.article_url) == ("nl", "https://nl.wikipedia.org/wiki/")
    assert site.capital_titles
    assert site.namespaces["image"] == site.namespaces["file"] == 6


@pytest.mark.parametrize(
    ("name", "title", "start", "infobox"),
    [
        ("enwiki-2016-sample.xml.bz2", "Alabama", "Alabama is a state", "infobox u.s. state"),
        ("enwiki-2021-sample.xml.bz2", "? (film)", "? (also written Tanda Tanya", "infobox film"),
        ("itwiki-sample.xml.gz", "Armonium", "L'armonium", "strumento musicale"),
        ("ltgwiki.xml.bz2", "Aluojis pogosts", "Aluojis pogosts irā", "infoskreine latvejis nūvods"),
        ("nlwiki-sample.xml.bz2", "Albert Speer", "Berthold Konrad", "infobox persoon tweede wereldoorlog"),
    ],
)
def test_real_dumps(data, name, title, start, infobox):
    records = read_all(data / "dumps" / name)
    assert not [record for record in records if isinstance(record, Skipped) and record.is_fault]
    (page,) = (record for record in records if isinstance(record, Page) and record.title == title)
    assert (page.text[: len(start)], page.infobox) == (start, infobox)
