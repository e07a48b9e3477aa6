"""What one WARC record says: a fetch, the method of a request, or nothing of use."""

import re
from http import HTTPStatus
from typing import NamedTuple

from msgspec.structs import replace

from formgrove.streams.decoding.cursor import Cursor
from formgrove.streams.decoding.dates import parse_date
from formgrove.streams.decoding.text import is_html, media_type
from formgrove.streams.errors import Unreadable
from formgrove.streams.formats.responses import read_body, read_response
from formgrove.streams.records import CrawlRecord

# Heritrix records its look-ups as responses, and others their own notes as resources.
_NOT_FETCHES = ("dns:", "whois:", "urn:", "metadata:")
_REQUEST_LINE = re.compile(rb"([A-Z]{1,20}) ")
# Webrecorder's tools may put a request's method into its URL.
_METHOD_IN_URL = re.compile(r"[?&]__wb_method=([a-zA-Z]{1,20})")
_TELLS_WITHOUT_BODY = (301, 302, 303, 307, 308, 403, 404, 410, 429)
_KINDS = "response", "resource", "request", "revisit", "metadata", "conversion", "continuation"
_EXTRACTS = {
    ("conversion", "text/plain"): "WET file of plain text",
    ("metadata", "application/json"): "WAT file of metadata",
}


class Request(NamedTuple):
    method: str


def read_block(
    block: Cursor, headers: dict[str, str], url: str | None
) -> CrawlRecord | Request | str | None:
    """A text is the name of the crawl that the next records are part of, or empty."""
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


def kind_of_extract(headers: dict[str, str]) -> str | None:
    """Name the kind of file, made from a WARC, that is full of such records."""
    content_type = media_type(headers.get("content-type", "")) or ""
    return _EXTRACTS.get((headers.get("warc-type", "").lower(), content_type))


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
