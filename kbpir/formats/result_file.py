"""A file of results that appears only when complete, and whose writing can be taken up again."""

import logging
import os
import shutil
import time
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Self

import msgspec
from filelock import FileLock, Timeout

from kbpir.documents import Document
from kbpir.errors import InputError
from kbpir.formats.destinations import Destination, open_output
from kbpir.results import LinkedDocument

log = logging.getLogger("kbpir")

_CHECKPOINT_SECONDS = 1.0


class _Checkpoint(msgspec.Struct, frozen=True):
    settings: str
    documents: int = 0
    checksum: int = 0
    """Of those documents as they were read."""
    size: int = 0
    """Of their results."""


class ResultFile(Destination):
    """Grows in the folder .NAME.partial. `settings` stands for all else that results depend on.

    With no settings, it can't be resumed.
    """

    def __init__(self, path: Path, settings: str | None, resume: bool) -> None:
        self._path = path.resolve()
        # Hidden, so that it is never taken for input.
        self._folder = self._path.with_name(f".{self._path.name}.partial")
        self._results, self._state = self._folder / "results", self._folder / "checkpoint.json"
        self._lock = FileLock(self._folder / "lock", blocking=False)
        self._is_resumable = settings is not None
        self._resume = resume
        self._saved = _Checkpoint(settings or "")
        self._checksums: deque[int] = deque()

    def __enter__(self) -> Self:
        if not self._path.parent.is_dir():
            raise InputError(f"{self._path.parent}: no such folder")
        self._folder.mkdir(exist_ok=True)
        try:
            self._lock.acquire()
        except Timeout:
            raise InputError(f"{self._path}: another run is writing it") from None
        if self._resume and self._state.exists():
            self._saved = self._last_checkpoint()
            self.documents_done = self._saved.documents
            log.info("Resuming after %s documents", f"{self._saved.documents:,}")
        else:
            self._state.unlink(missing_ok=True)
        self._stream = open_output(self._results, str(self._path))
        self._stream.truncate(self._saved.size)
        self._stream.seek(self._saved.size)
        if self._path.exists():
            shutil.copymode(self._path, self._results)
        return self

    def remaining(self, documents: Iterator[Document]) -> Iterator[Document]:
        checksum = 0
        for document in islice(documents, self._saved.documents):
            checksum = zlib.crc32(msgspec.json.encode(document), checksum)
        if checksum != self._saved.checksum:
            raise self._cannot_resume("the documents have changed")
        for document in documents:
            checksum = zlib.crc32(msgspec.json.encode(document), checksum)
            self._checksums.append(checksum)
            yield document

    def checkpointed(self, documents: Iterable[LinkedDocument]) -> Iterator[LinkedDocument]:
        due = time.monotonic() + _CHECKPOINT_SECONDS
        for count, document in enumerate(documents, self._saved.documents + 1):
            yield document
            checksum = self._checksums.popleft()
            if self._is_resumable and time.monotonic() >= due:
                self._save(_Checkpoint(self._saved.settings, count, checksum, self._sync()))
                due = time.monotonic() + _CHECKPOINT_SECONDS

    def mark_as_unicode(self) -> None:
        self.write("\ufeff")

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        try:
            with self._stream:
                if error is None:
                    self._sync()
            if error is None:
                self._results.replace(self._path)
        finally:
            self._lock.release()
            if self._results.exists() and self._saved.documents:
                log.info("%s is unfinished; the same command with --resume goes on", self._path.name)
            else:
                self._clear()

    def _sync(self) -> int:
        self._stream.flush()
        os.fsync(self._stream.fileno())
        return self._stream.tell()

    def _save(self, checkpoint: _Checkpoint) -> None:
        new = self._state.with_suffix(".new")
        new.write_bytes(msgspec.json.encode(checkpoint))
        new.replace(self._state)
        self._saved = checkpoint

    def _last_checkpoint(self) -> _Checkpoint:
        try:
            last = msgspec.json.decode(self._state.read_bytes(), type=_Checkpoint)
        except msgspec.DecodeError:
            raise self._cannot_resume("its checkpoint is damaged") from None
        if last.settings != self._saved.settings:
            raise self._cannot_resume("the options or the index have changed")
        if not self._results.exists() or self._results.stat().st_size < last.size:
            raise self._cannot_resume("its results are missing")
        return last

    def _cannot_resume(self, cause: str) -> InputError:
        return InputError(f"{self._folder}: can't resume, as {cause}; leave out --resume to start again")

    def _clear(self) -> None:
        for path in (self._state, self._state.with_suffix(".new"), self._results, self._folder / "lock"):
            path.unlink(missing_ok=True)
        if not any(self._folder.iterdir()):
            self._folder.rmdir()
