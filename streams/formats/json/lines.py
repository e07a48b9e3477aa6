"""JSON with one record to a line. Any other layout is passed to `items`."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator

from formgrove.streams.decoding.cursor import Cursor
from formgrove.streams.errors import Damaged
from formgrove.streams.formats.json.items import read_items
from formgrove.streams.formats.json.mapping import FieldMapping
from formgrove.streams.formats.json.record import decode_records
from formgrove.streams.limits import MAX_RECORD_BYTES, RECORD_TOO_LARGE
from formgrove.streams.records import BadRecord, Record

_BLANK = re.compile(rb"(?:\xef\xbb\xbf)?[\s\x1a]*")
_BLANK_LINES = re.compile(rb"[\s\x1a\xef\xbb\xbf]*\n")
_NEXT_MEMBER = re.compile(rb'\s*(?:[,}]|"[^"\n]*"\s*:)')


def read_json(cursor: Cursor, mapping: FieldMapping) -> Iterator[Record]:
    """Give one record for each line that isn't blank, unless the first shows another layout."""
    first = True
    number = 0
    while True:
        number += 1
        position = f"line {number}"
        try:
            if first and _opens_array(cursor):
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
    yield from read_items(cursor, mapping)


def _opens_array(cursor: Cursor) -> bool:
    """Look without reading the line, which may be an array of any size."""
    while cursor.peek(1) in (b" ", b"\t"):
        cursor.unread(cursor.read_some().lstrip(b" \t"))
    return cursor.peek(1) == b"["


def _opens_object(line: bytearray, cursor: Cursor) -> bool:
    """Tell an object that goes on over the next line from a first line that was cut short."""
    return (
        line.startswith(b"{")
        and not line[-256:].rstrip().endswith(b"}")
        and _NEXT_MEMBER.match(cursor.peek(1024)) is not None
    )
