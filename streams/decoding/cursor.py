"""Bounded reads and look-ahead over input that can't seek."""

import re
from collections.abc import Iterator
from typing import BinaryIO, TypeAlias

from formgrove.streams.errors import Damaged

CHUNK_BYTES = 64 * 1024

Chunks: TypeAlias = Iterator[bytes | Damaged]
"""Pieces of a stream, never empty, with a marker wherever some of it was lost."""


def read_chunks(stream: BinaryIO) -> Chunks:
    # read1 returns what a pipe holds now, so a slow writer's records aren't held back.
    read = getattr(stream, "read1", stream.read)
    while chunk := read(CHUNK_BYTES):
        yield chunk


class Cursor:
    """Reads a stream of chunks, with look-ahead.

    A read that reaches a gap raises its Damaged once, and the next read starts after the gap.
    """

    def __init__(self, chunks: Chunks) -> None:
        self._chunks = chunks
        self._buffer = bytearray()
        self._gap: Damaged | None = None

    def peek(self, size: int) -> bytes:
        """The next `size` bytes, left unread. Fewer before a gap or the end."""
        while len(self._buffer) < size and self._fill():
            pass
        return bytes(self._buffer[:size])

    def starts_with(self, pattern: re.Pattern[bytes]) -> bool:
        """Whether the bytes at hand match. It waits for no more."""
        return pattern.match(self._buffer) is not None

    def at_end(self) -> bool:
        if self._buffer or self._fill():
            return False
        if self._gap:
            gap, self._gap = self._gap, None
            raise gap
        return True

    def read_some(self, size: int = CHUNK_BYTES) -> bytes:
        """Up to `size` bytes, without waiting for more than one. Empty at the end."""
        if self.at_end():
            return b""
        data = bytes(self._buffer[:size])
        del self._buffer[:size]
        return data

    def read(self, size: int) -> bytes:
        """`size` bytes, or fewer at the end."""
        parts = []
        while size > 0 and (part := self.read_some(size)):
            parts.append(part)
            size -= len(part)
        return b"".join(parts)

    def skip(self, size: int) -> None:
        """Pass bytes that have been peeked at."""
        del self._buffer[:size]

    def read_line(self, limit: int) -> bytearray | None:
        """The next line with its ending, or None once a line over `limit` has been passed."""
        line = bytearray()
        size = 0
        while not self.at_end():
            end = self._buffer.find(b"\n") + 1
            taken = end or len(self._buffer)
            size += taken
            if size <= limit:
                line += memoryview(self._buffer)[:taken]
            else:
                line.clear()
            del self._buffer[:taken]
            if end:
                break
        return line if size <= limit else None

    def skip_lines(self, lines: re.Pattern[bytes]) -> int:
        """Pass what matches of the bytes at hand, far faster than a line at a time. Counts them."""
        end = match.end() if (match := lines.match(self._buffer)) else 0
        count = self._buffer.count(b"\n", 0, end)
        del self._buffer[:end]
        return count

    def unread(self, data: bytes | bytearray) -> None:
        self._buffer[:0] = data

    def _fill(self) -> bool:
        if self._gap:
            return False
        chunk = next(self._chunks, b"")
        if isinstance(chunk, Damaged):
            self._gap = chunk
            return False
        self._buffer += chunk
        return bool(chunk)
