"""Building, updating and replacing an index. `location` runs a test on each engine."""

import random
import subprocess
import sys
import time

import pytest

from kbpir import Linker, build_index, update_index
from kbpir.engines.elastic import lease
from kbpir.engines.elastic.catalogue import KEPT_OVERLAYS
from kbpir.engines.elastic.layout import TABLES, Layout
from kbpir.engines.locations import store_at
from kbpir.errors import InputError, UnusableIndexError
from tests.engines.world import answer, write_kb, write_world
from tests.servers import index_names
from tests.wikis import run_kbpir

KILLS = 20


@pytest.fixture
def old(tmp_path):
    return write_kb(tmp_path / "old.jsonl", old="Mara Quill", town="Saltmarsh")


@pytest.fixture
def new(tmp_path):
    return write_kb(tmp_path / "new.jsonl", extra="Aaron Extra", new="Mara Quill")


def quill(location):
    with Linker.open(location) as linker:
        return answer(linker, "Mara Quill")


def generations(location):
    layout = Layout.at(location)
    return [generation for name in index_names(location) if (generation := layout.generation_of(name))]


def documents(location, part):
    layout = Layout.at(location)
    layout.server.call("POST", f"/{layout.name(part)}/_refresh")
    hits = layout.server.call("POST", f"/{layout.name(part)}/_search", {"size": 2000})["hits"]["hits"]
    return [hit["_source"] for hit in hits]


def test_no_index_is_named_as_such(location, new):
    with pytest.raises(UnusableIndexError, match="no kbpir index here"):
        Linker.open(location)
    with pytest.raises(UnusableIndexError, match="no kbpir index here"):
        update_index(new, location)


def test_updates_add_change_and_delete(location, old, tmp_path):
    build_index(old, location)
    names = {f"N{number}": f"Orla {letter}arrow" for number, letter in enumerate("BCDFGHJKLM")}
    update_index(write_kb(tmp_path / "ten.jsonl", **names), location, delete="old")
    update_index(write_kb(tmp_path / "one.jsonl", town="Saltings"), location, delete="N0")
    with Linker.open(location) as linker:
        assert [answer(linker, name) for name in names.values()] == [None, *list(names)[1:]]
        assert [answer(linker, name) for name in ("Mara Quill", "Saltmarsh", "Saltings")] == [
            None,
            None,
            "town",
        ]
        assert linker.search("Quill") == []
    build_index(old, location)
    assert quill(location) == "old"


def test_a_reader_keeps_its_generation(location, old, new, tmp_path):
    build_index(old, location)
    update_index(write_kb(tmp_path / "more.jsonl", more="Idris Vane"), location)
    with Linker.open(location) as linker:
        update_index(index=location, delete="more")
        build_index(new, location)
        update_index(index=location, delete="extra")
        assert [answer(linker, name) for name in ("Mara Quill", "Idris Vane")] == ["old", "more"]
        assert answer(linker.refreshed(), "Mara Quill") == "new"


def test_two_writers_at_once(location, old, new):
    build_index(old, location)
    with store_at(location).writing():
        second = run_kbpir("index", new, "--index", location)
    assert second.returncode == 1
    assert "another kbpir is writing" in second.stderr
    assert quill(location) == "old"


def test_a_writer_on_another_machine_is_kept_out(server_location, old, tmp_path, monkeypatch):
    monkeypatch.setattr(lease, "RENEWAL_SECONDS", 0.2)
    with store_at(server_location).writing():
        monkeypatch.setenv("KBPIR_WORK_DIR", str(tmp_path / "elsewhere"))
        with pytest.raises(UnusableIndexError, match="another kbpir is writing"):
            build_index(old, server_location)
    build_index(old, server_location)


def test_a_writer_that_stalls_is_replaced_and_cannot_publish(
    server_location, old, new, tmp_path, monkeypatch
):
    from kbpir.engines.elastic import loading

    monkeypatch.setattr(lease.Lease, "_keep", lambda *_: None)
    monkeypatch.setattr(lease, "LAPSE_SECONDS", 0.3)
    real_load = loading.load

    def overtaken(*arguments):
        monkeypatch.setattr(loading, "load", real_load)
        monkeypatch.setenv("KBPIR_WORK_DIR", str(tmp_path / "elsewhere"))
        build_index(new, server_location)
        return real_load(*arguments)

    monkeypatch.setattr(loading, "load", overtaken)
    with pytest.raises(UnusableIndexError, match="took over"):
        build_index(old, server_location)
    assert quill(server_location) == "new"
    assert len(generations(server_location)) == len(TABLES)


def test_replaced_generations_are_bounded(server_location, old, new, monkeypatch):
    first = build_index(old, server_location).generation
    with Linker.open(server_location) as linker:
        kept = {build_index(source, server_location).generation for source in (new, old)}
        with pytest.raises(UnusableIndexError, match=f"{first} was deleted while in use"):
            answer(linker, "Mara Quill")
    overlays = [update_index(new, server_location).generation for _ in range(KEPT_OVERLAYS + 2)]
    assert set(generations(server_location)) == kept | set(overlays[1:])
    monkeypatch.setenv("KBPIR_ES_KEEP_HOURS", "0")
    last = build_index(old, server_location).generation
    assert generations(server_location) == [last] * len(TABLES)


def test_killed_rebuilds_lose_nothing(server_location, old, new, monkeypatch):
    """The moments are spread over the part of a rebuild that follows its first new index."""
    monkeypatch.setenv("KBPIR_ES_KEEP_HOURS", "0")

    def started(source):
        command = [sys.executable, "-m", "kbpir", "index", source, "--index", server_location]
        known, process = set(generations(server_location)), subprocess.Popen(command)
        while process.poll() is None and known.issuperset(generations(server_location)):
            time.sleep(0.02)
        return process

    build_index(new, server_location)
    with started(old) as process:
        began = time.monotonic()
        assert process.wait() == 0
    duration, pick = time.monotonic() - began, random.Random(0)
    serving, left_debris = "old", False
    for _ in range(KILLS):
        version, wanted = store_at(server_location).version(), {"old": "new", "new": "old"}[serving]
        with started({"old": old, "new": new}[wanted]) as process:
            time.sleep(pick.uniform(0, duration))
            process.kill()
        with Linker.open(server_location) as linker:
            serving = serving if linker.engine.manifest.generation == version else wanted
            assert answer(linker, "Mara Quill") == serving
        left_debris |= len(generations(server_location)) > len(TABLES)
    assert left_debris
    last = build_index(new, server_location).generation
    assert generations(server_location) == [last] * len(TABLES)
    assert len(documents(server_location, "state")) == 1


def test_nothing_stays_on_the_local_disk(server_location, old, tmp_path, monkeypatch):
    monkeypatch.setenv("KBPIR_WORK_DIR", str(tmp_path / "work"))
    build_index(old, server_location)
    assert sum(path.stat().st_size for path in (tmp_path / "work").iterdir()) == 0


def test_only_exact_names_are_deleted(server_location, old, monkeypatch):
    monkeypatch.setenv("KBPIR_ES_KEEP_HOURS", "0")
    layout = Layout.at(server_location)
    build_index(old, f"{server_location}-names")
    for part in ("entities-2024", f"names-{'0' * 17}", f"news-{'0' * 16}"):
        layout.server.call("PUT", f"/{layout.name(part)}")
    others = index_names(server_location)
    for _ in range(2):
        build_index(old, server_location)
    assert set(others) < set(index_names(server_location))
    assert quill(f"{server_location}-names") == "old"


@pytest.mark.parametrize(
    ("index", "alias"), [("articles", None), ("state", None), ("own", "titles"), ("own", "state")]
)
def test_a_users_index_or_alias_with_our_name_is_refused(server_location, old, index, alias):
    layout = Layout.at(server_location)
    layout.server.call(
        "PUT", f"/{layout.name(index)}", {"aliases": {layout.name(alias): {}} if alias else {}}
    )
    with pytest.raises(InputError, match=f"{layout.name(alias or index)} exists and kbpir did not make it"):
        build_index(old, server_location)
    assert index_names(server_location) == [layout.name(index)]


@pytest.mark.parametrize(
    ("method", "path", "body", "message"),
    [
        ("DELETE", "/{prefix}-names-{generation}", None, "damaged .*is missing"),
        ("DELETE", "/{prefix}-words-{generation}/_doc/0", None, "damaged .*documents instead of"),
        ("DELETE", "/{prefix}-state", None, "damaged .*no manifest"),
        ("POST", "/{prefix}-state/_update/{generation}", {"doc": {"manifest": "{"}}, "damaged .*manifest"),
        (
            "POST",
            "/{prefix}-state/_update/{generation}",
            {"doc": {"manifest": '{"format_version": 99}'}},
            "format 99, newer",
        ),
    ],
)
def test_a_damaged_or_newer_index_is_named_and_can_be_rebuilt(
    server_location, old, method, path, body, message
):
    layout, generation = Layout.at(server_location), build_index(old, server_location).generation
    layout.server.call(method, path.format(prefix=layout.prefix, generation=generation), body)
    layout.server.call("POST", f"/{layout.prefix}-*/_refresh")
    with pytest.raises(UnusableIndexError, match=message):
        Linker.open(server_location)
    build_index(old, server_location)
    assert quill(server_location) == "old"


def test_people_can_read_the_indexes(server_location, new, tmp_path):
    build_index(write_world(tmp_path), server_location, shards=2, replicas=0)
    update_index(new, server_location)

    def one(part, field, value):
        return next(found for found in documents(server_location, part) if found.get(field) == value)

    entry = one("kb", "id", "Q1")
    assert {"name": "zone", "value": "north"} in entry["facts"]
    assert {"mara", "ferry", "captain"} < entry["terms"].keys()
    assert "Strait Bank" not in str(documents(server_location, "kb"))
    assert one("articles", "title", "Strait Bank")["kind"] == "outside"
    assert one("titles", "spelling", "Salt Marsh Town")["title"] == "Saltmarsh"
    assert one("phonetic", "spelling", "Mara Quill")["sounds"] == "MR KL"
    assert "redirect" in one("names", "lnrm", "saltmarshtown")["senses"][0]["evidence"]
    assert {found["id"] for found in documents(server_location, "updates")} == {"new", "extra"}
    layout = Layout.at(server_location)
    for part, shards in (("kb", "2"), ("updates", "1")):
        (found,) = layout.server.call("GET", f"/{layout.name(part)}/_settings").values()
        assert (
            found["settings"]["index"]["number_of_shards"],
            found["settings"]["index"]["number_of_replicas"],
        ) == (shards, "0")
