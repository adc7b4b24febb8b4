"""Writes the arrays that `engines.tables` maps, a piece at a time."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
import zstandard

from kbpir.engines.tables import DTYPES, offset_dtype
from kbpir.ragged import Array


def append_table(folder: Path, name: str, values: Array | bytes) -> None:
    with (folder / name).open("ab") as file:
        file.write(values if isinstance(values, bytes) else values.astype(DTYPES[name].base).tobytes())


def structured(dtype: np.dtype[Any], size: int, **columns: Array) -> Array:
    rows = np.zeros(size, dtype)
    for name, column in columns.items():
        rows[name] = column
    return rows


class BlockPacker:
    def __init__(self) -> None:
        self._compressor = zstandard.ZstdCompressor(level=4, write_checksum=True)

    def pack(self, items: Sequence[Any]) -> bytes:
        return self._compressor.compress(msgspec.msgpack.encode(items))


class RaggedWriter:
    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self._name = folder, name
        self._lengths = [np.zeros(1, np.uint32)]
        append_table(folder, name, b"")

    def add(self, values: Array | bytes, lengths: Array | Sequence[int]) -> None:
        append_table(self._folder, self._name, values)
        self._lengths.append(np.asarray(lengths, np.uint32))

    def add_rows(self, rows: Sequence[bytes]) -> None:
        self.add(b"".join(rows), [len(row) for row in rows])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None:
            lengths = np.concatenate(self._lengths)
            offsets = np.cumsum(lengths, dtype=offset_dtype(int(lengths.sum(dtype=np.int64))))
            (self._folder / f"{self._name}.offsets").write_bytes(offsets.data)
