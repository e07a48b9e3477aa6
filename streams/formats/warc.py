"""WARC 1.0 and 1.1 (ISO 28500): where each record starts and ends, and what it says.

warcio is not used because it stops at the first bad record, and takes a cut file for a whole one.
"""

import re
from collections.abc import Iterator
from http import HTTPStatus
from itertools import count
from typing import TypeAlias

from msgspec.structs import replace

from formgrove.streams.decoding.cursor import CHUNK_BYTES, Chunks, Cursor
from formgrove.streams.decoding.dates import parse_date
from formgrove.streams.decoding.text import is_html, media_type
from formgrove.streams.errors import Damaged, Unreadable
from formgrove.streams.formats.cookie_checks import without_cookie_redirects
from formgrove.streams.formats.responses import read_body, read_headers, read_response
from formgrove.streams.formats.warc_requests import Entry, Request, pair_with_requests
from formgrove.streams.records import BadRecord, CrawlRecord, Record, in_crawl

_Content: TypeAlias = Record | Request | str | None
"""What a record says. A text is the name of the crawl of the next records, or empty."""

_VERSION_LINE = re.compile(rb"WARC/\d\.\d+\s*")
_BLANK_LINES = re.compile(rb"\s*\n")
# A possessive group, `(...)*+`, would match wrongly on Python 3.11.0 to 3.11.4.
_OTHER_LINES = re.compile(rb"(?>(?:[\r\n]+|(?!WARC/\d\.\d+\s*\n).*\n)*)")
_CUT_SHORT = "the WARC is cut short inside this record; is it still being written?"
_WRONG_LENGTH = (
    "the WARC record does not end where its Content-Length says; was the file edited as text?"
)
# Heritrix records its look-ups as responses, and others their own notes as resources.
_NOT_FETCHES = ("dns:", "whois:", "urn:", "metadata:")
_REQUEST_LINE = re.compile(rb"([A-Z]{1,20}) ")
# Webrecorder's tools may put a request's method into its URL.
_METHOD_IN_URL = re.compile(r"[?&]__wb_method=([a-zA-Z]{1,20})")
_TELLS_WITHOUT_BODY = (301, 302, 303, 307, 308, 403, 404, 410, 429)
_KINDS = "response", "resource", "request", "revisit", "metadata", "conversion", "continuation"
# Files that are made from a WARC, by the type and content of the records that fill them.
_EXTRACTS: dict[tuple[str, str | None], str] = {
    ("conversion", "text/plain"): "WET file of plain text",
    ("metadata", "application/json"): "WAT file of metadata",
}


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
            kind = headers.get("warc-type", "").lower()
            has_fetches |= kind in ("response", "revisit")
            extract = extract or _EXTRACTS.get((kind, media_type(headers.get("content-type", ""))))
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


def _read_record(cursor: Cursor, headers: dict[str, str], url: str | None) -> _Content:
    length = headers.get("content-length", "")
    if not re.fullmatch("[0-9]{1,18}", length):
        raise Unreadable(
            _CUT_SHORT if cursor.at_end() else "the WARC record has no valid Content-Length"
        )
    chunks = _chunks_of_block(cursor, int(length))
    try:
        record = _read_block(Cursor(chunks), headers, url)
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


def _read_block(block: Cursor, headers: dict[str, str], url: str | None) -> _Content:
    kind = headers.get("warc-type", "").lower()
    if kind not in _KINDS and (not kind.isascii() or block.peek(5) == b"HTTP/"):
        raise Unreadable("the WARC record's WARC-Type is damaged or missing")
    if kind == "warcinfo":
        part_of = re.search(rb"(?im)^isPartOf: *([ -~]{1,200})", block.peek(8192))
        return part_of[1].decode().strip() if part_of else ""
    if kind == "request":
        line = _REQUEST_LINE.match(block.peek(32))
        return Request(line[1].decode() if line else "GET")
    record = _read_fetch(block, kind, headers.get("content-type", ""), url)
    if record is None:
        return None
    date = headers.get("warc-date")
    requested = headers.get("ache-requested-url") or record.url
    method = _METHOD_IN_URL.search(record.url)
    return replace(
        record,
        fetched_at=parse_date(date, "WARC-Date") if date else None,
        redirected_from=() if requested == url else (requested,),
        request_method=method[1].upper() if method else "GET",
        # The rest of a segmented record is in others, perhaps in another file.
        html_truncated=record.html_truncated
        or "warc-truncated" in headers
        or "warc-segment-number" in headers,
    )


def _read_fetch(block: Cursor, kind: str, content_type: str, url: str | None) -> CrawlRecord | None:
    is_http = block.peek(5) == b"HTTP/"
    if kind == "revisit":  # Its body is an earlier record's, but its status may be new.
        record = read_response(block, url, with_body=False) if is_http and url else None
        if record and record.status in _TELLS_WITHOUT_BODY:
            return record
        is_same = record is None or record.status in (HTTPStatus.OK, HTTPStatus.NOT_MODIFIED)
        return CrawlRecord(url=url, status=304) if url and is_same else None
    if kind != "response" and not (kind == "resource" and is_html(media_type(content_type))):
        return None
    if url is None:
        raise Unreadable("the WARC record has no WARC-Target-URI")
    if url.startswith(_NOT_FETCHES):
        return None
    if kind == "response" and (is_http or media_type(content_type) in (None, "application/http")):
        return read_response(block, url)
    return read_body(block, url, {"content-type": content_type})
