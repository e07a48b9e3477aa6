"""An HTTP Archive (HAR), read an entry at a time, since its images make it too large to hold."""

import re
from collections.abc import Iterator
from itertools import count

from formgrove.streams.decoding.cursor import Cursor
from formgrove.streams.errors import Unreadable
from formgrove.streams.formats.cookie_checks import without_cookie_redirects
from formgrove.streams.formats.json.items import cut_item, next_start
from formgrove.streams.formats.json.record import decode_records
from formgrove.streams.limits import RECORD_TOO_LARGE
from formgrove.streams.records import BadRecord, Record

HAR_START = re.compile(rb'\s*\{\s*"log"\s*:\s*\{\s*"(?:version|creator|browser|pages|entries)"')
# Inside a string its quotes would be escaped, so this matches only a key.
_ENTRIES = re.compile(rb'"entries"\s{0,20}:\s{0,20}\[')
_LONGEST_MATCH = 60


def read_har(cursor: Cursor) -> Iterator[Record]:
    """Give a record for each entry of a HAR, or of several that were joined."""
    return without_cookie_redirects(_read_entries(cursor))


def _read_entries(cursor: Cursor) -> Iterator[Record]:
    positions = (f"entry {number}" for number in count(1))
    try:
        if not _find_entries(cursor):
            raise Unreadable('the HAR has no "entries"; is it cut short?')
        while start := next_start(cursor):
            if start == b"]":
                if not _find_entries(cursor):
                    return
            elif entry := cut_item(cursor):
                yield from decode_records(entry, next(positions), {})
            else:
                yield BadRecord(reason=RECORD_TOO_LARGE, position=next(positions))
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
