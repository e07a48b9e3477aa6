"""A recorded HTTP response, as a record."""

import re

from msgspec.structs import replace
from w3lib.encoding import html_to_unicode

from formgrove.streams import limits
from formgrove.streams.decoding.codings import decode_body, is_cut_short, starts_as_markup
from formgrove.streams.decoding.cursor import Cursor
from formgrove.streams.decoding.text import charset_of, is_html, media_type
from formgrove.streams.errors import Unreadable
from formgrove.streams.records import CrawlRecord

_STATUS_LINE = re.compile(rb"HTTP/[\d.]+\s+([1-9]\d\d)\b")
_PAGE_END = re.compile(rb"</(?:body|html)\s*>", re.IGNORECASE)
# Chunk sizes add to a body, and compression can add a little to one that doesn't shrink.
_MAX_BODY_BYTES = limits.MAX_PAGE_BYTES + limits.MAX_PAGE_BYTES // 16


def read_response(block: Cursor, url: str, *, with_body: bool = True) -> CrawlRecord:
    status, headers = _read_head(block)
    while status < 200 and block.peek(5) == b"HTTP/":  # 100 Continue, 103 Early Hints
        status, headers = _read_head(block)
    location = headers.get("location") if 300 <= status < 400 else None
    record = read_body(block, url, headers) if with_body else CrawlRecord(url=url)
    return replace(record, status=status, location=location or None)


def read_body(block: Cursor, url: str, headers: dict[str, str]) -> CrawlRecord:
    """Read the body only if it may be HTML, so that a video of any size costs no memory."""
    content_type = media_type(headers.get("content-type", ""))
    bodiless = CrawlRecord(url=url, content_type=content_type)
    if content_type and not is_html(content_type):
        return bodiless
    body = block.read(_MAX_BODY_BYTES)
    if not block.at_end():
        raise Unreadable(limits.PAGE_TOO_LARGE)
    is_cut = is_cut_short(body, headers)
    body = decode_body(body, headers)
    if not content_type and not starts_as_markup(body):
        return bodiless
    encoding, text = html_to_unicode(headers.get("content-type"), body, url=url)
    html = text.encode()
    if len(html) > limits.MAX_PAGE_BYTES:
        raise Unreadable(limits.PAGE_TOO_LARGE)
    charset = charset_of(headers.get("content-type", "")) if html else None
    if html and not charset and not encoding.startswith("utf"):
        charset = encoding.replace("_", "-")
    return replace(
        bodiless, html=html, charset=charset, html_truncated=is_cut and not _PAGE_END.search(html)
    )


def _read_head(block: Cursor) -> tuple[int, dict[str, str]]:
    if block.peek(5) != b"HTTP/":  # ACHE writes the headers with no status line.
        return 200, read_headers(block)
    status = _STATUS_LINE.match(block.read_line(limits.MAX_HEADER_BYTES) or b"")
    if status is None:
        raise Unreadable("the HTTP response has no status code")
    return int(status[1]), read_headers(block)


def read_headers(cursor: Cursor) -> dict[str, str]:
    """Read `Name: value` lines up to a blank one, as they start a response or a WARC record.

    Names are in lower case, and a repeated one keeps its last value.
    """
    headers: dict[str, str] = {}
    name = ""
    room = limits.MAX_HEADER_BYTES
    while (line := cursor.read_line(room)) is not None:
        room -= len(line)
        text = line.decode(errors="replace").rstrip()
        if not text:
            return headers
        if text[0] in " \t" and name:
            headers[name] = f"{headers[name]} {text.lstrip()}".lstrip()
        else:
            name, _, value = text.partition(":")
            name = name.strip().lower()
            headers[name] = value.strip()
    raise Unreadable(limits.HEADERS_TOO_LARGE)
