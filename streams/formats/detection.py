"""Recognise a stream's format from its first bytes, and hand it to that format's reader."""

import os
import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE, iterdecode
from collections.abc import Callable, Iterator
from typing import BinaryIO

from formgrove.streams.decoding.cursor import Chunks, Cursor, read_chunks
from formgrove.streams.decoding.decompression import Bomb, Expansion, decompress
from formgrove.streams.decoding.text import valid_unicode
from formgrove.streams.errors import Damaged
from formgrove.streams.formats.archive_replay import as_originally_fetched
from formgrove.streams.formats.browser_saves import MHTML_START, read_mhtml
from formgrove.streams.formats.json.layouts import HAR_START, read_har, read_json
from formgrove.streams.formats.json.mapping import FieldMapping
from formgrove.streams.formats.tables import find_header, read_table
from formgrove.streams.formats.wacz import ZIP_MAGIC, read_copied_wacz, read_wacz
from formgrove.streams.formats.warc import read_warc
from formgrove.streams.limits import EXPANDS_TOO_FAR
from formgrove.streams.records import BadRecord, Record, within

# No longer than the shortest record, so that a pipe's first record isn't kept waiting.
_HEAD_BYTES = 16

# Read as JSON lines, each of these would give a rejection for every line break in it.
_FOREIGN = {
    rb"\0*[{\[]\0": "UTF-32, or UTF-16 with no byte order mark; save it as UTF-8",
    rb"filedesc://": "ARC, the format before WARC; convert it first",
    rb"PK\x03\x04": "a zip archive; unpack it first",
    rb"\x28\xb5\x2f\xfd|BZh\d|\xfd7zXZ|\x1f\x8b": "compressed data; decompress it first",
    rb"(?i)\s*<(!doctype|html|head|\?xml|!--)": 'HTML or XML; send a page as {"url", "html"}',
    rb"%PDF-|GIF8|[^{\[\0]*[\x01-\x08\x0e-\x1a\xf8-\xff]": "binary data",
}


def read_stream(
    stream: BinaryIO,
    name: str = "",
    *,
    fields: FieldMapping | None = None,
    on_growth: Callable[[int], None] | None = None,
) -> Iterator[Record]:
    """Read JSON in lines, objects or an array, CSV, MHTML, HAR, WARC or WACZ; plain or compressed.

    Records come in order, one at a time, and the stream need not seek. Input that can't be
    read gives a BadRecord in its place, never an exception. `name` starts each position.
    `fields` says where JSON of an unknown shape holds each field: see `parse_fields`.
    `on_growth` is told how many bytes decompression has given so far, and may raise to stop it.

    >>> from io import BytesIO
    >>> [page] = read_stream(BytesIO(b'{"url": "https://a.example/", "html": "<p>"}'), "a.json")
    >>> page.html, page.position
    (b'<p>', 'a.json, line 1')
    """
    name = valid_unicode(name)
    expansion = Expansion(on_growth)
    position = ""
    try:
        for record in _read_container(stream, fields or {}, expansion):
            position = record.position
            yield within(name, as_originally_fetched(record))
            if isinstance(record, BadRecord):
                expansion.count_rejection()
    except Bomb:
        position = f"after {position}" if position else "byte 0"
        yield within(name, BadRecord(reason=EXPANDS_TOO_FAR, position=position))


def _read_container(file: BinaryIO, fields: FieldMapping, expansion: Expansion) -> Iterator[Record]:
    cursor = Cursor(expansion.count_packed(read_chunks(file)))
    if cursor.peek(len(ZIP_MAGIC)) != ZIP_MAGIC:
        return _read_format(decompress(cursor, expansion), fields)
    if not file.seekable():
        return read_copied_wacz(cursor, expansion)
    expansion.packed_bytes = file.seek(0, os.SEEK_END)
    return read_wacz(file, expansion)


def _read_format(cursor: Cursor, fields: FieldMapping) -> Iterator[Record]:
    if cursor.peek(len(BOM_UTF16_LE)) in (BOM_UTF16_LE, BOM_UTF16_BE):
        cursor = Cursor(_from_utf16(cursor))
    if cursor.peek(len(BOM_UTF8)) == BOM_UTF8:
        cursor.skip(len(BOM_UTF8))
    head = cursor.peek(_HEAD_BYTES)
    if head.lstrip().startswith(b"WARC/"):
        return read_warc(cursor)
    if cursor.starts_with(HAR_START):
        return read_har(cursor)
    if MHTML_START.match(head):
        return iter([read_mhtml(cursor)])
    for pattern, kind in _FOREIGN.items():
        if re.match(pattern, head):
            reason = f"this is not JSON or WARC, but {kind}"
            return iter([BadRecord(reason=reason, position="byte 0")])
    if header := find_header(cursor, fields):
        return read_table(cursor, header, fields)
    return read_json(cursor, fields)


def _from_utf16(cursor: Cursor) -> Chunks:
    try:
        for text in iterdecode(iter(cursor.read_some, b""), "utf-16", "replace"):
            yield text.encode()
    except Damaged as gap:
        yield gap
