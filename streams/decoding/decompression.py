"""Compressed input, recognised by its first bytes and held to a limit of expansion."""

import re
import zlib
from collections.abc import Callable

import zstandard

from formgrove.streams import limits
from formgrove.streams.decoding.cursor import CHUNK_BYTES, Chunks, Cursor
from formgrove.streams.decoding.gunzip import GZIP_MAGIC, gunzip
from formgrove.streams.errors import Damaged

_ZLIB_MAGIC = re.compile(rb"\x78[\x01\x5e\x9c\xda]")
_ZSTD_MAGIC = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")
_ZSTD_CUT_SHORT = "the zstd data is cut short here; is it still being written?"
_DICTIONARY_FRAME = b"\x5d\x2a\x4d\x18"
_ZLIB_FLUSH = b"\0\0\xff\xff"
# zstandard can't bound one call's output, but 4 bytes never give more than 128 KiB.
_ZSTD_STEP_BYTES = 512
# Megabytes of tiny bad records would take minutes to report, so each counts as this much.
_REJECTION_BYTES = 2048


class Bomb(Exception):
    """The input has expanded past the limit. Unlike Unreadable, this ends the whole stream."""


class Expansion:
    """How much one input has grown, over every layer of compression in it."""

    def __init__(self, on_growth: Callable[[int], None] | None = None) -> None:
        self.packed_bytes = 0
        self._on_growth = on_growth
        self._unpacked_bytes = 0

    def count_packed(self, chunks: Chunks) -> Chunks:
        for chunk in chunks:
            self.packed_bytes += len(chunk) if isinstance(chunk, bytes) else 0
            yield chunk

    def count_unpacked(self, chunks: Chunks) -> Chunks:
        for chunk in chunks:
            self._grow(len(chunk) if isinstance(chunk, bytes) else 0)
            yield chunk

    def count_rejection(self) -> None:
        if self._unpacked_bytes:
            self._grow(_REJECTION_BYTES)

    def _grow(self, size: int) -> None:
        self._unpacked_bytes += size
        if self._on_growth:
            self._on_growth(self._unpacked_bytes)
        allowed = max(limits.FREE_EXPANSION_BYTES, limits.MAX_EXPANSION * self.packed_bytes)
        if self._unpacked_bytes > allowed:
            raise Bomb


def decompress(cursor: Cursor, expansion: Expansion) -> Cursor:
    """The content of gzip, zlib or zstd data. Anything else is left as it is."""
    head = cursor.peek(4)
    if head.startswith(GZIP_MAGIC):
        chunks = gunzip(cursor)
    elif _ZLIB_MAGIC.match(head):
        chunks = _inflate(cursor)
    elif _ZSTD_MAGIC.match(head):
        chunks = _unzstd(cursor)
    else:
        return cursor
    return Cursor(expansion.count_unpacked(chunks))


def _inflate(cursor: Cursor) -> Chunks:
    while cursor.peek(1):
        inflater = zlib.decompressobj()
        tail = b""
        while not inflater.eof:
            if not (data := inflater.unconsumed_tail):
                data = cursor.read_some(4096)
                tail = (tail + data)[-len(_ZLIB_FLUSH) :]
            try:
                chunk = inflater.decompress(data, CHUNK_BYTES)
            except zlib.error:
                yield Damaged("the zlib data is damaged here, and the rest is lost")
                return
            if chunk:
                yield chunk
            elif not data:
                # ACHE flushes after each record, and writes no trailer until it closes the file.
                if tail != _ZLIB_FLUSH:
                    yield Damaged("the zlib data is cut short here; is it still being written?")
                return
        cursor.unread(inflater.unused_data)


def _unzstd(cursor: Cursor) -> Chunks:
    try:
        decompressor = zstandard.ZstdDecompressor(_read_dictionary(cursor))
    except zstandard.ZstdError:
        yield Damaged("the zstd dictionary is damaged or cut short, so nothing can be read")
        return
    except Damaged as gap:
        yield gap
        return
    while cursor.peek(1):
        frame = decompressor.decompressobj()
        while not frame.eof:
            if not (data := cursor.read_some(_ZSTD_STEP_BYTES)):
                yield Damaged(_ZSTD_CUT_SHORT)
                return
            try:
                content = frame.decompress(data)
            except zstandard.ZstdError as error:
                cause = str(error).rpartition(": ")[2].lower()
                yield Damaged(f"the zstd data can't be read from here on: {cause}")
                return
            for start in range(0, len(content), CHUNK_BYTES):
                yield content[start : start + CHUNK_BYTES]
        cursor.unread(frame.unused_data)


def _read_dictionary(cursor: Cursor) -> zstandard.ZstdCompressionDict | None:
    """Read the frame that may open a zstd WARC. Its dictionary may be compressed itself."""
    if cursor.peek(len(_DICTIONARY_FRAME)) != _DICTIONARY_FRAME:
        return None
    size = int.from_bytes((header := cursor.read(8))[4:], "little")
    most = limits.MAX_DICTIONARY_BYTES
    data = cursor.read(min(size, most))
    if len(header + data) < 8 + min(size, most):
        raise Damaged(_ZSTD_CUT_SHORT)
    if size <= most and data.startswith(zstandard.FRAME_HEADER):
        data = zstandard.ZstdDecompressor().stream_reader(data).read(most + 1)
    if max(size, len(data)) > most:
        raise Damaged(limits.DICTIONARY_TOO_LARGE)
    return zstandard.ZstdCompressionDict(data)
