"""Cutting a stream of JSON into records: its lines, its items, or an HTTP Archive's (HAR) entries.

An item is a value in an array, or an object that spans lines. Items are cut out by their quotes and
brackets and parsed one at a time, so an array may be of any size, and a bad item costs only itself.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import count

from formgrove.streams.decoding.cursor import Cursor
from formgrove.streams.errors import Damaged, Unreadable
from formgrove.streams.formats.cookie_checks import without_cookie_redirects
from formgrove.streams.formats.json.mapping import FieldMapping
from formgrove.streams.formats.json.record import decode_records
from formgrove.streams.limits import MAX_RECORD_BYTES, RECORD_TOO_LARGE
from formgrove.streams.records import BadRecord, Record

HAR_START = re.compile(rb'\s*\{\s*"log"\s*:\s*\{\s*"(?:version|creator|browser|pages|entries)"')
# Inside a string its quotes would be escaped, so this matches only a key.
_ENTRIES = re.compile(rb'"entries"\s{0,20}:\s{0,20}\[')
_LONGEST_MATCH = 60
_BLANK = re.compile(rb"(?:\xef\xbb\xbf)?[\s\x1a]*")
_BLANK_LINES = re.compile(rb"[\s\x1a\xef\xbb\xbf]*\n")
_NEXT_MEMBER = re.compile(rb'\s*(?:[,}]|"[^"\n]*"\s*:)')
_BETWEEN_ITEMS = b" \t\r\n,\x1a\xef\xbb\xbf"
_STRING_BODY = re.compile(rb'[^"\\]*(?:\\.[^"\\]*)*', re.DOTALL)
_NESTED_TOKEN = re.compile(rb'"|[\[{]+|[\]}]+')
_OUTER_TOKEN = re.compile(rb'"|[\[{]+|[\],\n]')
_STEP_BYTES = 8192


def read_json(cursor: Cursor, mapping: FieldMapping) -> Iterator[Record]:
    """Give one record for each line that isn't blank, unless the first shows another layout."""
    first = True
    number = 0
    while True:
        number += 1
        position = f"line {number}"
        try:
            # Look without reading the line, which may be an array of any size.
            if first and _next_start(cursor, b" \t") == b"[":
                break
            line = cursor.read_line(MAX_RECORD_BYTES)
        except Damaged as gap:
            yield BadRecord(reason=str(gap), position=position)
            continue
        if line is None:
            yield BadRecord(reason=RECORD_TOO_LARGE, position=position)
        elif not line:
            return
        elif _BLANK.fullmatch(line):
            number += cursor.skip_lines(_BLANK_LINES)
            continue
        elif first and _opens_object(line, cursor):
            cursor.unread(line)
            break
        else:
            # Files that were joined with cat each bring their own byte order mark.
            yield from decode_records(line.removeprefix(BOM_UTF8), position, mapping)
        first = False
    yield from _read_items(cursor, mapping)


def _opens_object(line: bytearray, cursor: Cursor) -> bool:
    """Tell an object that goes on over the next line from a first line that was cut short."""
    return (
        line.startswith(b"{")
        and not line[-256:].rstrip().endswith(b"}")
        and _NEXT_MEMBER.match(cursor.peek(1024)) is not None
    )


def _read_items(cursor: Cursor, mapping: FieldMapping) -> Iterator[Record]:
    number = 1
    in_array = False
    try:
        while start := _next_start(cursor):
            if start == (b"]" if in_array else b"["):
                cursor.skip(1)
                in_array = not in_array
                continue
            yield from _decode(_cut_item(cursor), f"item {number}", mapping)
            number += 1
        if in_array:
            raise Unreadable('the array is cut short: it has no closing "]"')
    except Unreadable as error:
        yield BadRecord(reason=str(error), position=f"item {number}")


def read_har(cursor: Cursor) -> Iterator[Record]:
    """Give a record for each entry of a HAR, or of several that were joined.

    It is read an entry at a time, since its images make it too large to hold.
    """
    return without_cookie_redirects(_read_entries(cursor))


def _read_entries(cursor: Cursor) -> Iterator[Record]:
    positions = (f"entry {number}" for number in count(1))
    try:
        if not _find_entries(cursor):
            raise Unreadable('the HAR has no "entries"; is it cut short?')
        while start := _next_start(cursor):
            if start == b"]":
                if not _find_entries(cursor):
                    return
            else:
                yield from _decode(_cut_item(cursor), next(positions), {})
        raise Unreadable('the HAR is cut short: its "entries" have no closing "]"')
    except Unreadable as error:
        yield BadRecord(reason=str(error), position=next(positions))


def _find_entries(cursor: Cursor) -> bool:
    """Pass the opening of the next list of entries, if there is one."""
    window = b""
    while chunk := cursor.read_some(4096):
        window = window[-_LONGEST_MATCH:] + chunk
        if found := _ENTRIES.search(window):
            cursor.unread(window[found.end() :])
            return True
    return False


def _decode(item: bytearray | None, position: str, mapping: FieldMapping) -> Iterator[Record]:
    if item is None:
        return iter([BadRecord(reason=RECORD_TOO_LARGE, position=position)])
    return decode_records(item, position, mapping)


def _next_start(cursor: Cursor, between: bytes = _BETWEEN_ITEMS) -> bytes:
    """Pass what lies between items, and return the next byte, which is left unread."""
    while chunk := cursor.read_some(256):
        if rest := chunk.lstrip(between):
            cursor.unread(rest)
            return rest[:1]
    return b""


def _cut_item(cursor: Cursor) -> bytearray | None:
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
