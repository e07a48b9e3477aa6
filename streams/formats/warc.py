"""WARC 1.0 and 1.1 (ISO 28500): where each record starts and ends, and which are fetches.

warcio is not used because it stops at the first bad record, and takes a cut file for a whole one.
"""

import re
from collections.abc import Iterator
from itertools import count

from msgspec.structs import replace

from formgrove.streams.decoding.cursor import CHUNK_BYTES, Chunks, Cursor
from formgrove.streams.decoding.dates import parse_date
from formgrove.streams.decoding.text import is_html, media_type
from formgrove.streams.errors import Damaged, Unreadable
from formgrove.streams.formats.headers import read_headers
from formgrove.streams.formats.responses import read_body, read_response
from formgrove.streams.records import BadRecord, CrawlRecord, Record

_VERSION_LINE = re.compile(rb"WARC/\d\.\d+\s*")
_BLANK_LINES = re.compile(rb"\s*\n")
_OTHER_LINES = re.compile(rb"(?:[\r\n]+|(?!WARC/\d\.\d+\s*\n).*\n)*+")
# Heritrix records its look-ups as responses, and others their own notes as resources.
_NOT_FETCHES = ("dns:", "whois:", "urn:", "metadata:")
_CUT_SHORT = "the WARC is cut short inside this record; is it still being written?"
_WRONG_LENGTH = (
    "the WARC record does not end where its Content-Length says; was the file edited as text?"
)


def read_warc(cursor: Cursor) -> Iterator[Record]:
    """Give each response and HTML resource. Positions count records of every type."""
    lost = False
    for number in count(1):
        position = f"record {number}"
        url = None
        try:
            if not _find_record(cursor, lost):
                return
            headers = read_headers(cursor)
            # wget puts the address in angle brackets, as the grammar of WARC 1.0 had it.
            url = headers.get("warc-target-uri", "").removeprefix("<").removesuffix(">") or None
            record = _read_record(cursor, headers, url)
        except Unreadable as error:
            lost = True
            yield BadRecord(reason=str(error), position=position, url=url)
        else:
            lost = False
            if record:
                yield replace(record, position=position)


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


def _read_record(cursor: Cursor, headers: dict[str, str], url: str | None) -> Record | None:
    length = headers.get("content-length", "")
    if not re.fullmatch("[0-9]{1,18}", length):
        raise Unreadable(
            _CUT_SHORT if cursor.at_end() else "the WARC record has no valid Content-Length"
        )
    chunks = _read_block(cursor, int(length))
    record: Record | None
    try:
        record = _read_fetch(Cursor(chunks), headers, url)
    except Damaged:
        raise
    except Unreadable as error:
        record = BadRecord(reason=str(error), url=url)
    for _ in chunks:
        pass
    if not b"WARC".startswith(cursor.peek(4).lstrip()):
        raise Unreadable(_WRONG_LENGTH)
    return record


def _read_block(cursor: Cursor, length: int) -> Chunks:
    while length:
        chunk = cursor.read_some(min(length, CHUNK_BYTES))
        if not chunk:
            raise Damaged(_CUT_SHORT)
        length -= len(chunk)
        yield chunk


def _read_fetch(block: Cursor, headers: dict[str, str], url: str | None) -> CrawlRecord | None:
    kind = headers.get("warc-type", "").lower()
    content_type = headers.get("content-type", "")
    if kind != "response" and not (kind == "resource" and is_html(media_type(content_type))):
        return None
    if url is None:
        raise Unreadable("the WARC record has no WARC-Target-URI")
    if url.startswith(_NOT_FETCHES):
        return None
    if kind == "response" and (
        media_type(content_type) in (None, "application/http") or block.peek(5) == b"HTTP/"
    ):
        record = read_response(block, url)
    else:
        record = read_body(block, url, {"content-type": content_type})
    date = headers.get("warc-date")
    requested = headers.get("ache-requested-url") or url
    return replace(
        record,
        fetched_at=parse_date(date, "WARC-Date") if date else None,
        redirected_from=() if requested == url else (requested,),
    )
