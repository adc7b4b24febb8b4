"""What is dear to get again, kept between runs in `KBPIR_CACHE` or else the user's cache folder."""

import hashlib
import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

MAX_AGE = 30 * 24 * 3600
"""In seconds. Older entries are deleted, which also clears out those of indexes long rebuilt."""


class DiskCache:
    """A file per entry, replaced whole, so any number of processes can share it."""

    def __init__(self, name: str) -> None:
        self.folder = Path(os.environ.get("KBPIR_CACHE") or user_cache_path("kbpir")) / f"kbpir-{name}"
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for path in self.folder.glob("*.entry"):
            self._drop_if_old(path)

    def get(self, *key: str) -> bytes | None:
        """None also for an entry that is damaged."""
        path = self._path(key)
        self._drop_if_old(path)
        try:
            stored = path.read_bytes()
        except FileNotFoundError:
            return None
        checksum, content = stored[:32], stored[32:]
        return content if hashlib.sha256(content).digest() == checksum else None

    def put(self, content: bytes, *key: str) -> None:
        with tempfile.NamedTemporaryFile(dir=self.folder, suffix=".entry", delete=False) as file:
            file.write(hashlib.sha256(content).digest() + content)
        Path(file.name).replace(self._path(key))

    def _path(self, key: tuple[str, ...]) -> Path:
        return self.folder / f"{hashlib.sha256(ascii(key).encode()).hexdigest()}.entry"

    def _drop_if_old(self, path: Path) -> None:
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - MAX_AGE:
                path.unlink()
