import gzip
import subprocess
import time

import pytest

from formgrove.streams import CrawlRecord, read_files
from tests.streams.local_site import needs_wget, serving
from tests.streams.samples import URL, outline, read, read_one, response, warc

A, B, C = (warc(response(), url) for url in "abc")


def test_reads_a_response():
    assert read_one(warc(response(), f"<{URL}>")) == CrawlRecord(
        url=URL, html=b"<p>", content_type="text/html", fetched_at=1735689600, position="record 1"
    )


@pytest.mark.parametrize(
    "data",
    [A + B, gzip.compress(A) + gzip.compress(B), gzip.compress(A + B)],
    ids=["plain", "gzipped by record", "gzipped as a whole"],
)
def test_reads_plain_or_gzipped(data):
    assert outline(data) == [("record 1", "a"), ("record 2", "b")]


def test_only_fetches_are_records():
    data = [
        warc(b"software: a crawler", kind="warcinfo"),
        warc(b"GET / HTTP/1.1\r\n\r\n", kind="request"),
        warc(b"a.example. 60 IN A 192.0.2.1", "dns:a.example", content_type="text/dns"),
        warc(response(b""), kind="revisit"),
        warc(b"log", "urn:log", "resource", "text/plain"),
        warc(b"<p>", "a", "resource", "text/html"),
    ]
    assert outline(b"".join(data)) == [("record 4", "https://a.example/"), ("record 6", "a")]


def test_a_page_may_quote_a_warc():
    html = b"<pre>\r\n\r\n" + B
    assert read_one(warc(response(html))).html == html


@pytest.mark.parametrize("kept", [3, 30, len(B) - 30, len(B) - 5])
def test_a_cut_record_is_not_taken_for_a_whole_one(kept):
    assert outline(A + B[:kept]) == [
        ("record 1", "a"),
        ("record 2", "the WARC is cut short inside this record; is it still being written?"),
    ]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (B.replace(b"Content-Length", b"Size"), "has no valid Content-Length"),
        (B.replace(b"<p>", b"<p>more"), "does not end where its Content-Length says"),
        (B.replace(b"WARC/1.1", b"WARC/one"), "no WARC record starts here"),
        (B.replace(b"2025-01-01T", b"yesterday "), '"WARC-Date" is not a known date'),
        (warc(response(), ""), "has no WARC-Target-URI"),
        (warc(response(status="fine")), "the HTTP response has no status code"),
        (warc(response(b"", "Cookie: " + "x" * 2**20)), "headers are over the limit of 1 MiB"),
    ],
    ids=["no length", "wrong length", "version", "date", "no URI", "status", "headers"],
)
def test_a_bad_record_is_reported_and_the_rest_go_on(bad, cause):
    first, rejected, last = read(A + bad + C)
    assert (first.url, rejected.position, last.url) == ("a", "record 2", "c")
    assert cause in rejected.reason


INDEX = "".join(f'<a href="/{path}">.</a>' for path in ["latin", "old", "paper.pdf", "gone"])
SITE = {
    "/": response(INDEX.encode()),
    "/latin": response(b"<p>\x93caf\xe9\x94", content_type="text/html; charset=iso-8859-1"),
    "/old": response(b"", "Location: /new", status="301 Moved Permanently"),
    "/new": response(b"3\r\n<p>\r\n3\r\nnew\r\n0\r\n\r\n", "Transfer-Encoding: chunked"),
    "/paper.pdf": response(b"%PDF-1.7", content_type="application/pdf"),
    "/gone": response(b"", status="404 Not Found"),
}


@pytest.fixture
def site():
    with serving(SITE) as url:
        yield url


@needs_wget
@pytest.mark.parametrize("options", [[], ["--no-warc-compression"]], ids=["gzipped", "plain"])
def test_reads_a_real_wget_crawl(site, tmp_path, options):
    started = int(time.time())
    wget = "wget --no-config --no-proxy --no-http-keep-alive -q -r -e robots=off --warc-file=crawl"
    crawl = subprocess.run([*wget.split(), *options, f"{site}/"], cwd=tmp_path)
    assert crawl.returncode == 8  # One link leads to a 404.

    records = list(read_files(tmp_path.glob("crawl.warc*")))
    assert [(r.url.removeprefix(site), r.status, r.html.decode(), r.location) for r in records] == [
        ("/", 200, INDEX, None),
        ("/latin", 200, "<p>“café”", None),
        ("/old", 301, "", "/new"),
        ("/new", 200, "<p>new", None),
        ("/paper.pdf", 200, "", None),
        ("/gone", 404, "", None),
    ]
    assert all(record.fetched_at >= started - 1 for record in records)
