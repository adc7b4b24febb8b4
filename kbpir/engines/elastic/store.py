"""An index on a server. Aliases name the generations in use, and moving them is the swap."""

import os
import shutil
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any

from kbpir.engines.elastic.catalogue import Catalogue, Generation
from kbpir.engines.elastic.engine import ElasticEngine
from kbpir.engines.elastic.layout import Layout, ensure_index
from kbpir.engines.elastic.lease import Lease
from kbpir.engines.elastic.rows import count_fault
from kbpir.engines.manifest import damaged, decode_manifest
from kbpir.engines.protocol import Engine, Store
from kbpir.engines.tables import MANIFEST_FILE
from kbpir.errors import InputError, ServerError, UnusableIndexError


class ElasticStore:
    def __init__(self, location: str, shards: int | None = None, replicas: int | None = None) -> None:
        self.layout = Layout.at(location)
        self.location = self.layout.location
        self._shards, self._replicas = shards, replicas
        self._lease: Lease | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_lease": None}

    def version(self) -> str:
        return self._catalogue().in_use[-1]

    def open(self) -> tuple[Engine, Engine | None]:
        while True:
            catalogue = self._catalogue()
            described = catalogue.describe(catalogue.in_use)
            try:
                base, *overlay = [self._engine(name, described.get(name)) for name in catalogue.in_use]
                return base, overlay[0] if overlay else None
            except UnusableIndexError:
                # A writer may have replaced these indexes since the aliases were read.
                if self._catalogue().in_use == catalogue.in_use:
                    raise

    def _catalogue(self) -> Catalogue:
        catalogue = Catalogue(self.layout)
        if catalogue.base is None:
            raise UnusableIndexError(f"{self.location}: no kbpir index here; run `kbpir index`")
        return catalogue

    def _engine(self, generation: str, description: Generation | None) -> Engine:
        if description is None:
            raise damaged(self.location, f"{self.layout.name('state')} has no manifest for it")
        manifest = decode_manifest(description.manifest, self.location)
        if fault := count_fault(self.layout, generation, description.documents):
            raise damaged(self.location, fault)
        return ElasticEngine(self.layout, manifest)

    @contextmanager
    def writing(self) -> Iterator[Path]:
        from filelock import FileLock, Timeout

        # First, so that a wrong address or password shows in a second and not after hours.
        Catalogue(self.layout).refuse_foreign_names()
        ensure_index(self.layout.server, self.layout.name("state"), "state")
        work = _work_folder(self.location)
        work.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            try:
                # The workers of a killed build hold the lock for a moment longer.
                stack.enter_context(FileLock(work.with_suffix(".lock"), timeout=1))
            except Timeout:
                raise UnusableIndexError(f"{self.location}: another kbpir is writing this index") from None
            self._lease = Lease(self.layout, _digest(f"{socket.gethostname()} {work}"))
            stack.enter_context(self._lease.held())
            Catalogue(self.layout).sweep()
            work.mkdir(exist_ok=True)
            yield work
            shutil.rmtree(work)

    def publish(self, tables: Path, jobs: int) -> None:
        from kbpir.engines.elastic.loading import load

        assert self._lease is not None
        text = (tables / MANIFEST_FILE).read_text(encoding="utf-8")
        manifest = decode_manifest(text, self.location)
        base, replicas = manifest.changes.base if manifest.changes else None, self._replicas
        if base and (described := Catalogue(self.layout).describe([base])):
            replicas = described[base].replicas
        try:
            documents = load(self.layout, tables, jobs, self._shards or 1, replicas)
            self._lease.confirm()
        except Exception:
            # What this can't delete, or an interrupt leaves, goes in the next writer's sweep.
            with suppress(ServerError):
                Catalogue(self.layout).delete_indexes(manifest.generation)
            raise
        # Nothing is deleted if this fails: a swap that timed out may still happen.
        Catalogue(self.layout).swap_in(manifest.generation, Generation(text, documents, replicas, base))
        self._lease.confirm()
        Catalogue(self.layout).sweep()


def server_layout(store: Store, purpose: str) -> Layout:
    """For what only a server can do."""
    if not isinstance(store, ElasticStore):
        raise InputError(
            f"{store.location}: is a folder, but {purpose} needs --index http(s)://host:port/prefix"
        )
    return store.layout


def _work_folder(location: str) -> Path:
    from platformdirs import user_cache_path

    home = Path(os.environ.get("KBPIR_WORK_DIR") or user_cache_path("kbpir") / "builds")
    return home.absolute() / f"kbpir-{_digest(location)}"


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="surrogateescape"), digest_size=8).hexdigest()
