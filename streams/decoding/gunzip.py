"""Gzip of one member or many. Unlike the gzip module, it goes on after a damaged member."""

import zlib

from formgrove.streams.decoding.cursor import CHUNK_BYTES, Chunks, Cursor
from formgrove.streams.errors import Damaged

GZIP_MAGIC = b"\x1f\x8b\x08"


def gunzip(cursor: Cursor) -> Chunks:
    in_gap = False
    while start := cursor.peek(1):
        if start == b"\0":  # Block devices and some writers pad between members.
            cursor.unread(cursor.read_some().lstrip(b"\0"))
            continue
        for chunk in _inflate_member(cursor):
            # Damaged data can look like the start of a member: report each gap once.
            if not (in_gap and isinstance(chunk, Damaged)):
                yield chunk
            in_gap = isinstance(chunk, Damaged)


def _inflate_member(cursor: Cursor) -> Chunks:
    inflater = zlib.decompressobj(wbits=zlib.MAX_WBITS | 16)
    while not inflater.eof:
        # zlib drops the output of a call that fails, so small reads lose less before damage.
        data = inflater.unconsumed_tail or cursor.read_some(4096)
        try:
            chunk = inflater.decompress(data, CHUNK_BYTES)
        except zlib.error:
            yield Damaged("the gzip data is damaged here, and is lost up to its next member")
            cursor.unread(data[1:])
            _find_member(cursor)
            return
        if chunk:
            yield chunk
        elif not data:
            yield Damaged("the gzip data is cut short here; is it still being written?")
            return
    cursor.unread(inflater.unused_data)


def _find_member(cursor: Cursor) -> None:
    while window := cursor.peek(CHUNK_BYTES):
        found = window.find(GZIP_MAGIC)
        if found >= 0:
            cursor.skip(found)
            return
        cursor.skip(max(1, len(window) - len(GZIP_MAGIC)))
