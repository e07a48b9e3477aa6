"""CSV, as Scrapy's feed writes it: a header that names the fields, and a row for each page."""

import csv
import re
from collections.abc import Iterator

from formgrove.streams.decoding.cursor import Cursor
from formgrove.streams.errors import Damaged
from formgrove.streams.formats.json.mapping import FieldMapping
from formgrove.streams.formats.json.record import read_item
from formgrove.streams.limits import MAX_RECORD_BYTES, RECORD_TOO_LARGE
from formgrove.streams.records import BadRecord, Record

_HEAD_BYTES = 4096
_NAME = rb"""[ ]*"?[\w.][\w. -]{0,60}"?[ ]*"""
_HEADER = re.compile(
    rb"(?<![^\r\n])(?:(?:%b)?([,;\t|:^~])%b(?:\1(?:%b)?)*|(?i:url))(?![^\r\n])"
    % (_NAME, _NAME, _NAME)
)
_LISTS = "backlinks", "redirected_from"


def find_header(cursor: Cursor, mapping: FieldMapping) -> re.Match[bytes] | None:
    """Return the header, below any title: the first line of names with one for the URL."""
    if cursor.peek(16).lstrip()[:1] in (b"{", b"[", b""):
        return None
    lines = _HEADER.finditer(cursor.peek(_HEAD_BYTES))
    return next((line for line in lines if mapping or b"url" in line[0].lower()), None)


def read_table(cursor: Cursor, header: re.Match[bytes], mapping: FieldMapping) -> Iterator[Record]:
    """Read each row as a JSON object with the header's names would be read."""
    csv.field_size_limit(MAX_RECORD_BYTES)
    cursor.skip(header.start())
    rows = csv.reader(_lines(cursor), delimiter=(header[1] or b",").decode(), skipinitialspace=True)
    n_read = 0
    try:
        names = [name.strip() if mapping else name.strip().lower() for name in next(rows)]
        for n_read, row in enumerate(rows, 1):
            if any(row[len(names) :]):
                reason = f"the row has {len(row)} cells, and the header has {len(names)}"
                yield BadRecord(reason=reason, position=f"row {n_read}")
            elif any(map(str.strip, row)):
                item: dict[str, object] = {
                    name: re.split(",(?=https?://)", cell) if name in _LISTS else cell
                    for name, cell in zip(names, row, strict=False)
                    if cell or name == "html"
                }
                yield from read_item(item, f"row {n_read}", mapping)
        if not n_read:
            yield BadRecord(reason="the CSV has a header and no rows", position="row 1")
    except (csv.Error, Damaged, UnicodeDecodeError) as error:
        cause = "it is not UTF-8; save it as UTF-8" if isinstance(error, ValueError) else error
        yield BadRecord(reason=f"the CSV can't be read on: {cause}", position=f"row {n_read + 1}")


def _lines(cursor: Cursor) -> Iterator[str]:
    while line := cursor.read_line(MAX_RECORD_BYTES):
        yield from map(bytearray.decode, line.splitlines(keepends=True))
    if line is None:
        raise csv.Error(RECORD_TOO_LARGE)
