"""A WARC's responses that are not the page: replies to a POST, truncated ones, and revisits."""

import pytest

from tests.streams.samples import URL, outline, read, read_one, request, response, warc

OTHER = URL + "other"


def reply(url=URL, **headers):
    return warc(response(), url, **headers)


@pytest.mark.parametrize(
    ("of_request", "of_response"),
    [
        ({"Concurrent_To": "<r>"}, {"Record_ID": "<r>"}),
        ({"Record_ID": "<q>"}, {"Concurrent_To": "<q>"}),
        ({"Record_ID": "<q>"}, {"Record_ID": "<r>"}),
    ],
)
@pytest.mark.parametrize("order", ["QR", "RQ", "RoQ", "QoR", "gRQ", "gQR", "RmQg"])
def test_a_response_has_its_own_request_s_method(order, of_request, of_response):
    parts = {
        "Q": request("POST", **of_request),
        "R": reply(**of_response),
        "o": reply(OTHER, Record_ID="<o>"),
        "g": reply(Record_ID="<g>") + request("GET", Concurrent_To="<g>"),
        "m": warc(b"via: x", kind="metadata", content_type="application/warc-fields"),
    }
    records = read(b"".join(parts[letter] for letter in order))
    expected = ["POST" if letter == "R" else "GET" for letter in order if letter in "Rog"]
    assert [record.request_method for record in records] == expected


def test_responses_with_no_requests_all_come_in_order():
    urls = [f"{URL}{number}" for number in range(30)]
    assert [record.url for record in read(b"".join(map(reply, urls)))] == urls


@pytest.mark.parametrize("headers", [{"Truncated": "length"}, {"Segment_Number": "1"}])
def test_a_part_of_a_body_is_marked(headers):
    assert read_one(reply(**headers)).html_truncated
    assert not read_one(reply()).html_truncated


def test_a_revisit_is_a_304_unless_its_status_tells_more():
    statuses = "200 OK", "304 Not Modified", "404 Not Found", "301 Moved"
    blocks = [response(b"", "Location: /new", status=status) for status in statuses]
    records = read(b"".join(warc(block, kind="revisit") for block in [b"", *blocks]))
    assert [(r.status, r.location) for r in records] == [(304, None)] * 3 + [
        (404, None),
        (301, "/new"),
    ]


@pytest.mark.parametrize(
    ("headers", "body", "is_cut"),
    [
        ("Content-Length: 900", b"<p>The start", True),
        ("Content-Length: 900", b"<p>All of it</html>", False),
        ("Content-Length: 13", b"<p>Nearly 13", False),
        ("Content-Length: many", b"<p>Who knows", False),
        ("Transfer-Encoding: chunked", b"3\r\n<p>\r\nff\r\nThe start", True),
        ("Transfer-Encoding: chunked", b"3\r\n<p>\r\n0\r\n\r\n", False),
        ("Transfer-Encoding: chunked", b"f" * 16 + b"\r\n<p>The start", True),
        ("Transfer-Encoding: chunked", b"<p>Joined by the crawler", False),
    ],
)
def test_a_body_that_is_shorter_than_it_says_is_marked(headers, body, is_cut):
    assert read_one(warc(response(body, headers))).html_truncated == is_cut


@pytest.mark.parametrize(
    ("kind", "status", "location"),
    [
        ("revisit", "200 OK", None),
        ("response", "304 Not Modified", None),
        ("response", "200 OK", "/other"),
    ],
)
def test_a_cookie_check_s_redirect_is_void_if_the_page_then_has_no_body(kind, status, location):
    away = warc(response(b"", "Location: /other", status="302 Found"))
    back = warc(response(b"", "Location: /", status="302 Found"), OTHER)
    first, second, *_ = read(away + back + warc(response(status=status), kind=kind))
    assert (first.status, first.location, second.location) == (302, location, "/")


@pytest.mark.parametrize(
    ("kind", "content_type", "name"),
    [("conversion", "text/plain", "WET"), ("metadata", "application/json", "WAT")],
)
def test_an_extract_of_a_warc_says_that_it_holds_no_html(kind, content_type, name):
    extract = warc(b"{}", kind=kind, content_type=content_type)
    [(_, reason)] = outline(extract * 3)
    assert name in reason and "holds no HTML" in reason
    assert outline(extract + reply()) == [("record 2", URL)]


def test_reading_goes_on_after_a_wrong_length_and_lines_of_text():
    short = warc(response(b"<p>one\nWARC/\n\nthree\nfour")).replace(b"Length: 6", b"Length: 5")
    assert [url for _, url in outline(short + reply(OTHER) + reply())][1:] == [OTHER, URL]
