"""Reading a bzip2 file from the middle, so that all cores can share one, whether multistream or not.

A bzip2 stream is a row of independent blocks. Each starts with a 48-bit mark, at any bit, and a checksum.
Between a header and a trailer of its own, a block is a whole stream, which any decoder can read.
"""

import io
import re
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

import indexed_bzip2

_BLOCK_MARK, _END_MARK = 0x314159265359, 0x177245385090
_MARK_BITS, _CHECKSUM_BITS = 48, 32
_HEADER = b"BZh9"
_BETWEEN_STREAMS = re.compile(rb"(?:BZh[1-9]\x17rE8P\x90\0{4})*(?:BZh[1-9])?")
_READ_BYTES = 1 << 18
_LOOKAHEAD_BYTES = 12
_SEAM_BYTES = 256
MAX_BLOCK_BYTES = 1 << 20


class DamageError(Exception):
    """A block is corrupt or cut short."""


class Block(NamedTuple):
    offset: int
    """Of its first byte in the file."""
    data: bytes
    """From that byte to the first of the next block, or to the end of the file."""
    first_bit: int
    stop_bit: int

    def inflate(self) -> bytes:
        stop = self._end_bit()
        length = stop - self.first_bit
        if length < _MARK_BITS + _CHECKSUM_BITS:
            raise DamageError
        checksum = _bits(self.data, self.first_bit + _MARK_BITS, _CHECKSUM_BITS)
        trailer_bits = _MARK_BITS + _CHECKSUM_BITS + -length % 8
        trailer = (_END_MARK << _CHECKSUM_BITS | checksum) << -length % 8
        stream = _bits(self.data, self.first_bit, length) << trailer_bits | trailer
        alone = io.BytesIO(_HEADER + stream.to_bytes((length + trailer_bits) // 8))
        try:
            # Several times faster than the standard library's decoder.
            with indexed_bzip2.open(alone, parallelization=1) as file:
                # A read without a size measures three times slower.
                content = b"".join(iter(lambda: file.read(MAX_BLOCK_BYTES), b""))
                bits_read = file.tell_compressed()
        except Exception as error:
            # Its C++ exceptions arrive as any of several built-in ones.
            raise DamageError from error
        # Bits left over are a further block whose mark is damaged.
        if bits_read < 8 * len(_HEADER) + length:
            raise DamageError
        return content

    def _end_bit(self) -> int:
        """The last block of a stream is followed by that stream's trailer and the next one's header."""
        ends = _find_marks(self.data, _END_MARK, max(len(self.data) - _SEAM_BYTES, 0))
        if not ends:
            return self.stop_bit
        after_trailer = (ends[0] + _MARK_BITS + _CHECKSUM_BITS + 7) // 8
        if after_trailer > len(self.data) or not _BETWEEN_STREAMS.fullmatch(self.data, after_trailer):
            raise DamageError
        return ends[0]


def read_blocks(file: BinaryIO, start: int) -> Iterator[Block]:
    """The blocks that start at byte `start` or later."""
    file.seek(start)
    data, searched = b"", 0
    first: int | None = None
    while more := file.read(_READ_BYTES):
        data += more
        limit = max(len(data) - _LOOKAHEAD_BYTES, searched)
        for mark in _find_marks(data, _BLOCK_MARK, searched):
            # Five bits that are always zero make it rarer still that compressed data passes for a mark.
            if mark // 8 >= limit or _bits(data, mark + _MARK_BITS + _CHECKSUM_BITS, 5):
                continue
            if first is not None:
                yield _block(data, start, first, mark)
            first = mark
        done = limit if first is None else first // 8
        data, start, searched = data[done:], start + done, limit - done
        if first is not None:
            first %= 8
        if len(data) > 2 * MAX_BLOCK_BYTES:
            raise DamageError
    if first is not None:
        yield _block(data, start, first, 8 * len(data))


def _block(data: bytes, offset: int, first: int, stop: int) -> Block:
    skipped = first // 8
    return Block(offset + skipped, data[skipped : (stop + 7) // 8], first % 8, stop - 8 * skipped)


def _find_marks(data: bytes, mark: int, start: int) -> list[int]:
    """The bits at which a mark starts, in order, from byte `start` on."""
    found = []
    for shift in range(8):
        whole_bytes = (mark << 8 - shift).to_bytes(7)[1:6]
        at = start
        while (at := data.find(whole_bytes, at + 1)) >= 0:
            if _bits(data, 8 * (at - 1) + shift, _MARK_BITS) == mark:
                found.append(8 * (at - 1) + shift)
    return sorted(found)


def _bits(data: bytes, first: int, count: int) -> int:
    stop = first + count
    return int.from_bytes(data[first // 8 : (stop + 7) // 8]) >> -stop % 8 & (1 << count) - 1
