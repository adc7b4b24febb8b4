"""An index in a folder. One small file names the generations in use, and replacing it is the swap."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from kbpir.engines.embedded.engine import EmbeddedEngine
from kbpir.engines.embedded.inverted import build_inverted
from kbpir.engines.manifest import FORMAT_VERSION, check_format, damaged, decode_manifest
from kbpir.engines.protocol import Engine
from kbpir.engines.tables import MANIFEST_FILE, VARIANTS_FILE, record_sizes
from kbpir.errors import InputError, UnusableIndexError

_POINTER = "kbpir-index.json"
_LOCK = "kbpir-index.lock"
_WORK = "kbpir-work"
_GENERATION = re.compile(r"(base|overlay)-[0-9a-f]{16}")


class _Pointer(msgspec.Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    base: str
    overlay: str | None = None


class FolderStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.absolute()
        self.location = str(folder)

    def version(self) -> str:
        pointer = self._read_pointer()
        return pointer.overlay or pointer.base

    def open(self) -> tuple[Engine, Engine | None]:
        while True:
            pointer = self._read_pointer()
            try:
                base = EmbeddedEngine(self._folder / pointer.base)
                return base, EmbeddedEngine(self._folder / pointer.overlay) if pointer.overlay else None
            except (FileNotFoundError, ValueError) as error:
                # A build may have replaced these files since the pointer was read.
                if self._read_pointer() == pointer:
                    raise damaged(self.location, str(error)) from None

    def _read_pointer(self) -> _Pointer:
        try:
            content = (self._folder / _POINTER).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            raise UnusableIndexError(
                f"{self.location}: no kbpir index here; run `kbpir index`, or name one with --index"
            ) from None
        try:
            check_format(content, self.location)
            return msgspec.json.decode(content, type=_Pointer)
        except msgspec.DecodeError as error:
            raise damaged(self.location, f"{_POINTER}: {error}") from None

    @contextmanager
    def writing(self) -> Iterator[Path]:
        from filelock import FileLock, Timeout

        self._refuse_foreign_folder()
        self._folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self._folder / _LOCK)
        try:
            # The workers of a killed build hold the lock for a moment longer.
            lock.acquire(timeout=1)
        except Timeout:
            raise UnusableIndexError(f"{self.location}: another kbpir is writing this index") from None
        try:
            work = self._folder / _WORK
            work.mkdir(exist_ok=True)
            yield work
            shutil.rmtree(work)
        finally:
            lock.release()

    def _refuse_foreign_folder(self) -> None:
        if not self._folder.exists():
            return
        if not self._folder.is_dir():
            raise InputError(f"{self.location}: is a file, but an index needs a folder")
        names = {path.name for path in self._folder.iterdir()}
        if names and not names & {_POINTER, _LOCK, _WORK}:
            raise InputError(
                f"{self.location}: holds other files and is not a kbpir index; name a new folder"
            )

    def publish(self, tables: Path, jobs: int) -> None:
        manifest = decode_manifest((tables / MANIFEST_FILE).read_bytes(), self.location)
        build_inverted(tables, jobs)
        (tables / VARIANTS_FILE).unlink()
        record_sizes(tables)
        if manifest.changes:
            pointer = _Pointer(base=f"base-{manifest.changes.base}", overlay=f"overlay-{manifest.generation}")
        else:
            pointer = _Pointer(base=f"base-{manifest.generation}")
        draft = tables.with_name(_POINTER)
        draft.write_bytes(msgspec.json.encode(pointer))
        for path in (draft, *tables.rglob("*"), tables):
            _flush(path)
        tables.rename(self._folder / (pointer.overlay or pointer.base))
        draft.replace(self._folder / _POINTER)
        _flush(self._folder)
        for path in self._folder.iterdir():
            if _GENERATION.fullmatch(path.name) and path.name not in (pointer.base, pointer.overlay):
                # Windows keeps files that a reader has open; the next build removes them.
                shutil.rmtree(path, ignore_errors=True)


def _flush(path: Path) -> None:
    """So that a power cut can't leave the pointer naming files that never reached the disk."""
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
