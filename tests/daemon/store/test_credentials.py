"""No credential outlives a rejection, and the record can still be replayed."""

import json
from io import BytesIO

import pytest

from formgrove.daemon.store.pages.credentials import without_secrets
from formgrove.streams import read_stream

SECRET = "sesame"
HTML = '<p>Cookie: <a href="mailto:me@a.example">tasty</a>'
HAR_ENTRY = {
    "startedDateTime": "2025-01-31T09:30:00Z",
    "request": {
        "method": "GET",
        "url": f"https://me:{SECRET}@a.example/?q=1&password={SECRET}",
        "headers": [{"value": SECRET, "name": name} for name in ("Authorization", "X-Anything")],
        "cookies": [{"name": "id", "value": SECRET}],
        "queryString": [{"name": "password", "value": SECRET}],
        "postData": {"text": f"pin={SECRET}"},
    },
    "response": {
        "status": 200,
        "headers": [
            {"name": "Content-Type", "value": "text/html"},
            {"name": "set-cookie", "value": SECRET},
        ],
        "content": {"mimeType": "text/html", "text": HTML},
    },
}
RECORDS = [
    HAR_ENTRY,
    {"request": {"raw": f"GET / HTTP/1.1\r\nX-Pin: {SECRET}\r\n", "body": SECRET}},
    {"response": {"raw": f"HTTP/1.1 200 OK\r\nSet-Cookie: a={SECRET}\r\n\r\n<p>"}},
    {"response_headers": {"Set-Cookie": [SECRET], "X-Pin": [SECRET]}},
    {"requestHeaders": [["X-Pin", SECRET]], "meta": {"proxy": SECRET, "apiKey": SECRET}},
    {"redirected_from": [f"http://me:{SECRET}@a.example/"], "url": {"token": SECRET}},
    [{"cookies": {"id": SECRET}}],
]


@pytest.mark.parametrize("record", RECORDS)
@pytest.mark.parametrize("spelling", [json.dumps, repr, lambda r: json.dumps(r)[:-1]])
def test_a_secret_is_removed_from_any_shape_whole_or_broken(record, spelling):
    raw = spelling(record).encode()
    assert SECRET.encode() not in without_secrets(raw)
    assert all(SECRET not in getattr(r, "reason", "") for r in read_stream(BytesIO(raw)))


def test_what_a_replay_needs_is_kept():
    [record] = read_stream(BytesIO(without_secrets(json.dumps(HAR_ENTRY).encode())))
    assert (record.html.decode(), record.content_type) == (HTML, "text/html")
    assert record.url == "https://***@a.example/?q=1&password=***"
    plain = json.dumps({"at": "https://a.example/", "author": "Austen", "page": HTML}).encode()
    assert without_secrets(plain) == plain
