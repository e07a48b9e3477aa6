"""WARC 1.0 and 1.1 (ISO 28500): where each record starts and ends.

warcio is not used because it stops at the first bad record, and takes a cut file for a whole one.
"""

import re
from collections.abc import Iterator
from itertools import count

from msgspec.structs import replace

from formgrove.streams.decoding.cursor import CHUNK_BYTES, Chunks, Cursor
from formgrove.streams.errors import Damaged, Unreadable
from formgrove.streams.formats.cookie_checks import without_cookie_redirects
from formgrove.streams.formats.headers import read_headers
from formgrove.streams.formats.warc_blocks import Request, kind_of_extract, read_block
from formgrove.streams.formats.warc_requests import Entry, pair_with_requests
from formgrove.streams.records import BadRecord, Record, in_crawl

_VERSION_LINE = re.compile(rb"WARC/\d\.\d+\s*")
_BLANK_LINES = re.compile(rb"\s*\n")
# A possessive group, `(...)*+`, would match wrongly on Python 3.11.0 to 3.11.4.
_OTHER_LINES = re.compile(rb"(?>(?:[\r\n]+|(?!WARC/\d\.\d+\s*\n).*\n)*)")
_CUT_SHORT = "the WARC is cut short inside this record; is it still being written?"
_WRONG_LENGTH = (
    "the WARC record does not end where its Content-Length says; was the file edited as text?"
)


def read_warc(cursor: Cursor) -> Iterator[Record]:
    """Give each response, revisit and HTML resource. Positions count records of every type."""
    return without_cookie_redirects(pair_with_requests(_read_entries(cursor)))


def _read_entries(cursor: Cursor) -> Iterator[Entry]:
    lost = has_fetches = False
    extract = crawl = None
    for number in count(1):
        position = f"record {number}"
        url = None
        try:
            if not _find_record(cursor, lost):
                break
            headers = read_headers(cursor)
            # wget puts the address in angle brackets, as the grammar of WARC 1.0 had it.
            url = headers.get("warc-target-uri", "").removeprefix("<").removesuffix(">") or None
            record = _read_record(cursor, headers, url)
        except Unreadable as error:
            lost = True
            yield BadRecord(reason=str(error), position=position, url=url), {}
        else:
            lost = False
            has_fetches |= headers.get("warc-type", "").lower() in ("response", "revisit")
            extract = extract or kind_of_extract(headers)
            if isinstance(record, str):
                crawl = record
            elif isinstance(record, Request):
                yield record, headers
            elif record:
                has_fetches = True
                yield in_crawl(replace(record, position=position), crawl), headers
    if extract and not has_fetches:
        reason = f"this is a {extract}, and holds no HTML; use the WARC that it was made from"
        yield BadRecord(reason=reason, position="record 1"), {}


def _find_record(cursor: Cursor, lost: bool) -> bool:
    """Pass the next version line. What lies before it is an error, unless one was just reported."""
    while not cursor.at_end():
        line = cursor.read_line(CHUNK_BYTES)
        if line and _VERSION_LINE.fullmatch(line):
            return True
        if not lost and (line is None or line.strip()):
            raise Unreadable(
                _CUT_SHORT if cursor.at_end() else "no WARC record starts here; skipped to the next"
            )
        cursor.skip_lines(_OTHER_LINES if lost else _BLANK_LINES)
    return False


def _read_record(
    cursor: Cursor, headers: dict[str, str], url: str | None
) -> Record | Request | str | None:
    length = headers.get("content-length", "")
    if not re.fullmatch("[0-9]{1,18}", length):
        raise Unreadable(
            _CUT_SHORT if cursor.at_end() else "the WARC record has no valid Content-Length"
        )
    chunks = _chunks_of_block(cursor, int(length))
    record: Record | Request | str | None
    try:
        record = read_block(Cursor(chunks), headers, url)
    except Damaged:
        raise
    except Unreadable as error:
        record = BadRecord(reason=str(error), url=url)
    for _ in chunks:
        pass
    if not b"WARC".startswith(cursor.peek(4).lstrip()):
        raise Unreadable(_WRONG_LENGTH)
    return record


def _chunks_of_block(cursor: Cursor, length: int) -> Chunks:
    while length:
        chunk = cursor.read_some(min(length, CHUNK_BYTES))
        if not chunk:
            raise Damaged(_CUT_SHORT)
        length -= len(chunk)
        yield chunk
