"""Whatever happens to a build of the embedded index, the previous one answers."""

import json
import os
import random
import resource
import signal
import subprocess
import sys
import time

import psutil
import pytest

import kbpir
from kbpir.engines.locations import store_at
from kbpir.indexing import assembly, reading
from kbpir.sources.wiki.dump import split_dump
from tests.wikis import run_kbpir, write_dump, write_jsonl


@pytest.fixture(scope="module")
def dumps(tmp_path_factory):
    """Several files, so that a build has several parts and uses its workers."""
    folder = tmp_path_factory.mktemp("dumps")
    for part in range(4):
        pages = {f"Page {part} {n}": f"Text {n} on [[Page 0 {n // 2}|page {n}]]. " * 20 for n in range(1500)}
        write_dump(folder / f"part{part}.xml", pages | {"Harbour Light": "A lamp."})
    return folder


@pytest.fixture
def index(tmp_path):
    kbpir.build_index(
        write_jsonl(tmp_path / "kb.jsonl", [{"id": "old", "name": "Harbour Light"}]), tmp_path / "index"
    )
    return tmp_path / "index"


def answer(index):
    with kbpir.Linker.open(index, method="dictionary") as linker:
        return linker.link("Harbour Light", ["Harbour Light"]).mentions[0].entity


def start(*arguments, **options):
    command = [sys.executable, "-m", "kbpir", *map(str, arguments)]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True, **options)


def workers_of(process):
    while not (workers := psutil.Process(process.pid).children()):
        assert process.poll() is None
        time.sleep(0.005)
    return workers


def assert_no_debris(index):
    kinds = sorted(
        path.name.partition("-")[0] for path in index.iterdir() if not path.name.startswith("kbpir-index.")
    )
    assert kinds in (["base"], ["base", "overlay"])


def test_kill_9_at_twenty_random_moments_of_a_rebuild(dumps, index, tmp_path):
    began = time.monotonic()
    assert run_kbpir("index", dumps, "--index", tmp_path / "timed").returncode == 0
    duration, moments, answers = time.monotonic() - began, random.Random(9), []
    for _ in range(20):
        with start("index", dumps, "--index", index) as build:
            time.sleep(moments.uniform(0.1, 1) * duration)
            build.kill()
        answers.append(answer(index))
        if answers[-1] != "old":
            assert kbpir.Linker.open(index).engine.manifest.target_count == 6001
            kbpir.build_index(tmp_path / "kb.jsonl", index)
    assert "old" in answers and set(answers) <= {"old", "Harbour Light"}
    assert run_kbpir("index", dumps, "--index", index).returncode == 0
    assert answer(index) == "Harbour Light"
    assert_no_debris(index)


def test_kill_9_of_an_update_leaves_all_or_nothing(index, tmp_path):
    def update(number):
        rows = [{"id": f"{side}{number}", "name": f"Name {side}{number}"} for side in "ab"]
        return start("update", write_jsonl(tmp_path / "new.jsonl", rows), "--index", index)

    began = time.monotonic()
    with update("first") as first:
        assert first.wait() == 0
    duration, moments = time.monotonic() - began, random.Random(3)
    for number in range(8):
        with update(number) as process:
            time.sleep(moments.uniform(0.4, 1.1) * duration)
            process.kill()
        one, other, earlier = kbpir.Linker.open(index).entries([f"a{number}", f"b{number}", "afirst"])
        assert (one is None) == (other is None) and earlier
    kbpir.update_index(index=index, delete="old")
    assert_no_debris(index)


@pytest.mark.parametrize("victim", ["worker", "group"])
def test_a_killed_worker_or_ctrl_c_ends_the_build_cleanly(dumps, index, victim):
    with start("index", dumps, "--index", index, "--jobs", 2) as build:
        workers = workers_of(build)
        time.sleep(0.05)
        workers[0].kill() if victim == "worker" else os.killpg(build.pid, signal.SIGINT)
        _, message = build.communicate(timeout=30)
    assert build.returncode != 0 and "Traceback" not in message
    assert ("a worker process died" in message) == (victim == "worker")
    assert not psutil.wait_procs(workers, timeout=5)[1]
    assert answer(index) == "old"


@pytest.mark.parametrize("largest_file", [100, 20_000, 200_000, 600_000])
def test_a_full_disk_is_one_line(dumps, index, largest_file):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))

    failed = run_kbpir("index", dumps, "--index", index, preexec_fn=limit)
    assert failed.returncode == 1 and "Traceback" not in failed.stderr
    assert str(index) in failed.stderr.splitlines()[-1]
    assert answer(index) == "old"


def test_a_failed_build_resumes_from_its_finished_parts(dumps, index, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(assembly, "count_names", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            kbpir.build_index(dumps, index)
    read, read_pages = [], reading.read_pages
    monkeypatch.setattr(
        reading, "read_pages", lambda chunk, site: read.append(chunk) or read_pages(chunk, site)
    )
    os.utime(dumps / "part2.xml")
    assert kbpir.build_index(dumps, index, jobs=1).target_count == 6001
    assert read == list(split_dump(dumps / "part2.xml"))
    assert_no_debris(index)


def test_a_second_writer_is_refused_and_readers_are_undisturbed(dumps, index):
    reader = kbpir.Linker.open(index)
    with store_at(index).writing():
        assert "another kbpir is writing" in run_kbpir("index", dumps, "--index", index).stderr
    kbpir.build_index(dumps, index)
    for method in ("ranker", "ir", "caps"):
        assert reader.link("Harbour Light", ["Harbour Light"], method=method).mentions[0].entity == "old"
    assert reader.refreshed().entries(["old"]) == [None]


def test_a_folder_that_is_no_index_is_left_alone(dumps, tmp_path):
    (tmp_path / "thesis.txt").write_text("years of work")
    for place in (tmp_path, tmp_path / "thesis.txt"):
        with pytest.raises(kbpir.KbpirError, match=r"not a kbpir index|is a file"):
            kbpir.build_index(dumps, place)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["years of work"]


def test_a_truncated_dump_is_an_error_not_a_smaller_index(dumps, index, tmp_path):
    (tmp_path / "cut.xml").write_bytes((dumps / "part0.xml").read_bytes()[:-5000])
    with pytest.raises(kbpir.KbpirError, match=r"cut\.xml"):
        kbpir.build_index(tmp_path / "cut.xml", index)
    assert answer(index) == "old"


def test_every_cut_or_missing_file_is_named_as_damage(index):
    files = [path for path in index.rglob("[!.]*") if path.is_file() and path.stat().st_size]
    assert len(files) > 30
    for path in files:
        content = path.read_bytes()
        for harm in (lambda it: it.write_bytes(it.read_bytes()[:-2]), lambda it: it.unlink()):
            harm(path)
            if path.name != "kbpir-index.lock":
                with pytest.raises(kbpir.KbpirError, match=r"is damaged|no kbpir index"):
                    answer(index)
        path.write_bytes(content)
    assert answer(index) == "old"


def test_a_newer_index_is_named_as_such(index):
    (index / "kbpir-index.json").write_text(json.dumps({"format_version": 99}))
    assert "format 99, newer than this kbpir" in run_kbpir("info", "--index", index).stderr


def test_an_index_is_the_same_for_any_number_of_jobs(dumps, tmp_path):
    def tables(jobs):
        kbpir.build_index(dumps, tmp_path / str(jobs), jobs=jobs)
        files = (tmp_path / str(jobs)).glob("base-*/*")
        return {path.name: path.read_bytes() for path in files if path.is_file() and path.suffix != ".json"}

    assert tables(1) == tables(3)
