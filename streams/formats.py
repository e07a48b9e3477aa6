"""Recognise a stream's format from its first bytes, and hand it to that format's reader."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import BinaryIO

from msgspec.structs import replace

from formgrove.streams.cursor import Cursor, read_chunks
from formgrove.streams.gunzip import GZIP_MAGIC, gunzip
from formgrove.streams.json_lines import read_json
from formgrove.streams.mapping import FieldMapping
from formgrove.streams.records import BadRecord, Record
from formgrove.streams.text import valid_unicode
from formgrove.streams.warc import read_warc

# No longer than the shortest record, so that a pipe's first record isn't kept waiting.
_HEAD_BYTES = 16

# Read as JSON lines, each of these would give a rejection for every line break in it.
_FOREIGN = {
    rb"\xff\xfe|\xfe\xff|[{\[]\0|\0[{\[]": "UTF-16 text; save it as UTF-8",
    rb"PK\x03\x04": "a zip archive; unpack it first",
    rb"\x28\xb5\x2f\xfd|BZh\d|\xfd7zXZ|\x1f\x8b": "compressed data; decompress it first",
    rb"(?i)\s*<(!doctype|html|head|\?xml|!--)": 'HTML or XML; send a page as {"url", "html"}',
    rb"%PDF-|GIF8|[^{\[\0]*[\x01-\x08\x0e-\x1a\xf8-\xff]": "binary data",
}


def read_stream(
    stream: BinaryIO, name: str = "", *, fields: FieldMapping | None = None
) -> Iterator[Record]:
    """Read JSON lines, JSON objects, a JSON array or WARC, plain or gzipped.

    Records come in order, one at a time, and the stream need not seek. Input that can't be
    read gives a BadRecord in its place, never an exception. `name` starts each position.

    >>> from io import BytesIO
    >>> [page] = read_stream(BytesIO(b'{"url": "https://a.example/", "html": "<p>"}'), "a.json")
    >>> page.html, page.position
    (b'<p>', 'a.json, line 1')
    """
    name = valid_unicode(name)
    for record in _read_format(Cursor(read_chunks(stream))):
        yield replace(record, position=", ".join(filter(None, (name, record.position))))


def _read_format(cursor: Cursor) -> Iterator[Record]:
    if cursor.peek(len(GZIP_MAGIC)) == GZIP_MAGIC:
        cursor = Cursor(gunzip(cursor))
    if cursor.peek(len(BOM_UTF8)) == BOM_UTF8:
        cursor.skip(len(BOM_UTF8))
    head = cursor.peek(_HEAD_BYTES)
    if head.lstrip().startswith(b"WARC/"):
        return read_warc(cursor)
    for pattern, kind in _FOREIGN.items():
        if re.match(pattern, head):
            return iter(
                [BadRecord(reason=f"this is not JSON or WARC, but {kind}", position="byte 0")]
            )
    return read_json(cursor)
