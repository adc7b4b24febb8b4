import bz2
import gzip
import hashlib
import json
import shutil
import threading
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from filelock import FileLock

from kbpir.errors import InputError, ServerError
from kbpir.sources.discover import find_sources
from kbpir.sources.wiki import transfer
from kbpir.sources.wiki.download import download_wiki
from tests.wikis import dump_xml, run_kbpir

EXPORTS = "/other/mediawiki_content_current/testwiki"
PARTS = {
    f"testwiki-2026-02-01-p{n}p{n}.xml.bz2": bz2.compress(dump_xml({f"P{n}": "Text"}).encode())
    for n in (1, 2)
}
FIRST, SECOND = PARTS
PROPS = "testwiki-20260101-page_props.sql.gz"
OLD_ARTICLES = "testwiki-20260101-pages-articles-multistream.xml.bz2"
OLD = {
    PROPS: gzip.compress(b"INSERT INTO `page_props` VALUES (1,'wikibase_item','Q1',NULL);"),
    OLD_ARTICLES: PARTS[FIRST],
    "testwiki-20260101-pages-articles-multistream-index.txt.bz2": b"index",
}
SUMS = f"{EXPORTS}/2026-02-01/xml/bzip2/SHA256SUMS"


def published():
    def job(*names):
        files = {
            name: {"size": len(OLD[name]), "sha1": hashlib.sha1(OLD[name]).hexdigest()} for name in names
        }
        return {"status": "done", "files": files}

    jobs = {"pagepropstable": job(PROPS), "articlesmultistreamdump": job(*list(OLD)[1:])}
    running = {"articlesmultistreamdump": {"status": "in-progress", "files": {"x.xml.bz2": {}}}}
    return {
        f"{EXPORTS}/": b'<a href="../">..</a><a href="2026-02-01/">x</a><a href="2026-03-01/">x</a>',
        SUMS: "".join(
            f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in PARTS.items()
        ).encode(),
        **{SUMS.replace("SHA256SUMS", name): data for name, data in PARTS.items()},
        "/testwiki/": b'<a href="20260101/">x</a><a href="20260301/">x</a><a href="latest/">x</a>',
        "/testwiki/20260101/dumpstatus.json": json.dumps({"jobs": jobs}).encode(),
        "/testwiki/20260301/dumpstatus.json": json.dumps({"jobs": running}).encode(),
        **{f"/testwiki/20260101/{name}": data for name, data in OLD.items()},
    }


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, wanted = self.server, self.headers["Range"]
        name = self.path.rpartition("/")[2]
        server.requests.append((name, wanted, self.headers["User-Agent"]))
        body = server.files.get(self.path.removeprefix("/mirror"))
        if server.refusals or body is None:
            return self.send_error(server.refusals.pop() if server.refusals else 404)
        first, last = wanted.removeprefix("bytes=").split("-") if wanted and server.resumes else ("", "")
        start, stop = int(first or 0), int(last or len(body) - 1) + 1
        self.send_response(206 if first else 200)
        self.send_header("Content-Range", f"bytes {start}-{stop - 1}/{len(body)}")
        self.send_header("Content-Length", str(stop - start))
        self.end_headers()
        return self.wfile.write(body[start : min(stop, server.cut_at.get(name, stop))][: server.at_most])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(transfer, "RETRY_SECONDS", (0, 0))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        vars(server).update(
            files=published(), requests=[], refusals=[], cut_at={}, resumes=True, at_most=None
        )
        server.url = f"http://127.0.0.1:{server.server_port}/mirror/"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


COMPLETE = PARTS | {PROPS: OLD[PROPS]}


def test_the_command_fetches_the_newest_complete_dump(server, tmp_path):
    run = run_kbpir("download", "test", "--mirror", server.url, cwd=tmp_path)
    assert (run.returncode, run.stdout) == (0, "testwiki-2026-02-01\n"), run.stderr
    folder = tmp_path / run.stdout.strip()
    assert contents(folder) == COMPLETE
    assert sorted(source.kind for source in find_sources([folder])) == ["dump", "dump", "page-props"]
    assert all(agent.startswith("kbpir/") for _, _, agent in server.requests)


def test_a_date_picks_an_older_kind_of_dump(server, tmp_path):
    download_wiki("testwiki", server.url, tmp_path, date(2026, 1, 1))
    assert set(contents(tmp_path)) == {PROPS, OLD_ARTICLES}
    with pytest.raises(InputError, match="belongs to another dump"):
        download_wiki("testwiki", server.url, tmp_path)


@pytest.mark.parametrize("resumes", [True, False])
def test_a_download_cut_off_resumes(server, tmp_path, resumes):
    server.cut_at, server.resumes = {SECOND: 100}, resumes
    with pytest.raises(ServerError, match="again to resume"):
        download_wiki("testwiki", server.url, tmp_path)
    assert contents(tmp_path) == {
        FIRST: PARTS[FIRST],
        f"{SECOND}.part": PARTS[SECOND][:100],
        f"{PROPS}.part": b"",
    }
    with pytest.raises(InputError, match="unfinished download"):
        find_sources([tmp_path])
    server.cut_at, server.requests = {}, []
    download_wiki("testwiki", server.url, tmp_path)
    assert contents(tmp_path) == COMPLETE
    fetched = [
        request[:2] for request in server.requests if request[0] in PARTS and request[1] != "bytes=0-0"
    ]
    assert fetched == [(SECOND, "bytes=100-")]


def test_breaks_are_retried_for_as_long_as_they_bring_more(server, tmp_path):
    server.files = {path: body for path, body in server.files.items() if path.startswith(EXPORTS)}
    server.files[SUMS] = server.files[SUMS].splitlines()[0]
    server.refusals, server.at_most = [429, 503], len(server.files[SUMS])
    download_wiki("testwiki", server.url, tmp_path, date(2026, 2, 1))
    assert contents(tmp_path) == {FIRST: PARTS[FIRST]}


def test_a_corrupt_download_is_refused_and_then_fetched_anew(server, tmp_path):
    server.files[SUMS.replace("SHA256SUMS", FIRST)] = PARTS[FIRST][::-1]
    with pytest.raises(ServerError, match=f"{FIRST}: .*checksum"):
        download_wiki("testwiki", server.url, tmp_path)
    assert contents(tmp_path) == {f"{name}.part": b"" for name in COMPLETE}
    server.files = published()
    (tmp_path / SECOND).write_bytes(PARTS[SECOND][::-1])
    download_wiki("testwiki", server.url, tmp_path)
    assert contents(tmp_path) == COMPLETE


def test_free_disk_is_checked_first(server, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=100))
    with pytest.raises(InputError, match="are free"):
        download_wiki("testwiki", server.url, tmp_path)
    assert not contents(tmp_path)


def test_a_listed_name_cannot_leave_the_folder(server, tmp_path):
    server.files[SUMS] = server.files[SUMS].replace(b"  test", b"  ../test")
    with pytest.raises(ServerError, match="not the name of a dump file"):
        download_wiki("testwiki", server.url, tmp_path / "dump")
    assert not contents(tmp_path)


def test_two_downloads_cannot_share_a_folder(server, tmp_path):
    with FileLock(tmp_path / ".download.lock"), pytest.raises(InputError, match="another download"):
        download_wiki("testwiki", server.url, tmp_path)


def test_mistakes_are_named(server, tmp_path):
    with pytest.raises(InputError, match="no complete dump of nosuchwiki"):
        download_wiki("nosuchwiki", server.url, tmp_path)
    with pytest.raises(InputError, match="not the name of a wiki"):
        download_wiki("../x", server.url, tmp_path)
    with pytest.raises(InputError, match="--mirror"):
        download_wiki("testwiki", "mirror", tmp_path)
    server.refusals = [503] * 3
    with pytest.raises(ServerError, match="HTTP 503") as refusal:
        download_wiki("testwiki", server.url.replace("//", "//name:secret@"), tmp_path)
    assert "secret" not in str(refusal.value)
