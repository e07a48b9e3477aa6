"""JSON laid out freely: arrays of records, and objects that span lines.

Items are cut out by their quotes and brackets and parsed one at a time, so an array may be of
any size, and a bad item costs only itself.
"""

import re
from collections.abc import Iterator

from formgrove.streams.decoding.cursor import Cursor
from formgrove.streams.errors import Unreadable
from formgrove.streams.formats.json.mapping import FieldMapping
from formgrove.streams.formats.json.record import decode_records
from formgrove.streams.limits import MAX_RECORD_BYTES, RECORD_TOO_LARGE
from formgrove.streams.records import BadRecord, Record

_BETWEEN_ITEMS = b" \t\r\n,\x1a\xef\xbb\xbf"
_STRING_BODY = re.compile(rb'[^"\\]*(?:\\.[^"\\]*)*', re.DOTALL)
_NESTED_TOKEN = re.compile(rb'"|[\[{]+|[\]}]+')
_OUTER_TOKEN = re.compile(rb'"|[\[{]+|[\],\n]')
_STEP_BYTES = 8192


def read_items(cursor: Cursor, mapping: FieldMapping) -> Iterator[Record]:
    number = 1
    in_array = False
    try:
        while start := next_start(cursor):
            if start == (b"]" if in_array else b"["):
                cursor.skip(1)
                in_array = not in_array
                continue
            item = cut_item(cursor)
            if item is None:
                yield BadRecord(reason=RECORD_TOO_LARGE, position=f"item {number}")
            else:
                yield from decode_records(item, f"item {number}", mapping)
            number += 1
        if in_array:
            raise Unreadable('the array is cut short: it has no closing "]"')
    except Unreadable as error:
        yield BadRecord(reason=str(error), position=f"item {number}")


def next_start(cursor: Cursor) -> bytes:
    """Pass what lies between items, and return the next byte, which is left unread."""
    while chunk := cursor.read_some(256):
        if rest := chunk.lstrip(_BETWEEN_ITEMS):
            cursor.unread(rest)
            return rest[:1]
    return b""


def cut_item(cursor: Cursor) -> bytearray | None:
    """The next value's text, or None once one over the limit has been passed."""
    scanner = _Scanner()
    # The first byte belongs to the item whatever it is, so a stray "]" can't stall the reader.
    item = bytearray(cursor.read(1))
    scanner.find_end(bytes(item))
    size = 1
    while chunk := cursor.read_some(_STEP_BYTES):
        end = scanner.find_end(chunk)
        part = chunk[:end]
        size += len(part)
        if size <= MAX_RECORD_BYTES:
            item += part
        else:
            item.clear()
        if end is not None:
            cursor.unread(chunk[end:])
            return item or None
    if size > MAX_RECORD_BYTES:
        raise Unreadable(RECORD_TOO_LARGE)
    raise Unreadable("the input ends inside this item: it is cut short, or a quote is unmatched")


class _Scanner:
    """Follows quotes and brackets from one chunk to the next."""

    def __init__(self) -> None:
        self._depth = 0
        self._in_string = False
        self._escaped = False

    def find_end(self, chunk: bytes) -> int | None:
        """Where in this chunk the value ends, if it does."""
        at = 0
        while at < len(chunk):
            if self._in_string:
                at = self._pass_string(chunk, at)
                continue
            token = (_NESTED_TOKEN if self._depth else _OUTER_TOKEN).search(chunk, at)
            if token is None:
                break
            start, at = token.span()
            if chunk[start] in b'"':
                self._in_string = True
            elif chunk[start] in b"[{":
                self._depth += at - start
            elif at - start >= self._depth:
                return start + self._depth
            else:
                self._depth -= at - start
        return None

    def _pass_string(self, chunk: bytes, at: int) -> int:
        body = _STRING_BODY.match(chunk, at + self._escaped)
        assert body  # It matches the empty string.
        stop = chunk[body.end() : body.end() + 1]
        self._escaped = stop == b"\\"
        self._in_string = stop != b'"'
        return body.end() + 1
