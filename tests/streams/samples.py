"""Small inputs, written as crawlers write them."""

import json
from io import BytesIO

from formgrove.streams import BadRecord, read_stream

URL = "https://a.example/"


def read(data):
    return list(read_stream(BytesIO(data)))


def read_one(data):
    [record] = read(data)
    return record


def outline(data):
    """Each record's position, with its URL or, for a bad one, its reason."""
    return [
        (record.position, record.reason if isinstance(record, BadRecord) else record.url)
        for record in read(data)
    ]


def line(url=URL, html="<p>", **fields):
    return json.dumps({"url": url, "html": html, **fields}).encode() + b"\n"


def response(body=b"<p>", *headers, content_type="text/html", status="200 OK"):
    typed = [f"Content-Type: {content_type}"] if content_type else []
    return "\r\n".join([f"HTTP/1.1 {status}", *typed, *headers, "", ""]).encode() + body


def warc(
    block, url=URL, kind="response", content_type="application/http; msgtype=response", **headers
):
    """`Record_ID="x"` adds the header `WARC-Record-ID: x`."""
    more = "".join(f"WARC-{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
    head = (
        f"WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\n"
        f"WARC-Date: 2025-01-01T00:00:00Z\r\nContent-Type: {content_type}\r\n{more}"
        f"Content-Length: {len(block)}\r\n\r\n"
    )
    return head.encode() + block + b"\r\n\r\n"


def request(method, url=URL, **headers):
    block = f"{method} / HTTP/1.1\r\nHost: a.example\r\n\r\n".encode()
    return warc(block, url, "request", "application/http; msgtype=request", **headers)
