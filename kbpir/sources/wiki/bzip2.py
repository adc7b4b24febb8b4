"""Reading a bzip2 file from the middle, so that all cores can share one, whether multistream or not.

A bzip2 stream is a row of independent blocks. Each starts with a 48-bit mark, at any bit, and a checksum.
Between a header and a trailer of its own, a block is a whole stream that the standard library can read.
"""

import bz2
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

_BLOCK_MARK, _END_MARK = 0x314159265359, 0x177245385090
_MARK_BITS, _CHECKSUM_BITS = 48, 32
_HEADER = b"BZh9"
_READ_BYTES = 1 << 18
_LOOKAHEAD_BYTES = 12
MAX_BLOCK_BYTES = 1 << 20


class Block(NamedTuple):
    offset: int
    """Of its first byte in the file."""
    data: bytes
    """From that byte to the first of the next block, or to the end of the file."""
    first_bit: int
    stop_bit: int

    def inflate(self) -> bytes:
        """Raises OSError if the block is damaged or cut short."""
        # The last block of a stream is followed by that stream's trailer and the next one's header.
        tail = max(len(self.data) - 128, 0)
        stop = min(_find_marks(self.data, _END_MARK, tail), default=self.stop_bit)
        length = stop - self.first_bit
        if length < _MARK_BITS + _CHECKSUM_BITS:
            raise OSError("a bzip2 block is cut short")
        checksum = _bits(self.data, self.first_bit + _MARK_BITS, _CHECKSUM_BITS)
        trailer_bits = _MARK_BITS + _CHECKSUM_BITS + -length % 8
        trailer = (_END_MARK << _CHECKSUM_BITS | checksum) << -length % 8
        stream = _bits(self.data, self.first_bit, length) << trailer_bits | trailer
        decompressor = bz2.BZ2Decompressor()
        content = decompressor.decompress(_HEADER + stream.to_bytes((length + trailer_bits) // 8))
        if not decompressor.eof or decompressor.unused_data:
            raise OSError("a bzip2 block is incomplete")
        return content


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
            raise OSError("a bzip2 block has no end")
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
