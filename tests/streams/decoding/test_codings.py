import gzip
import zlib

import brotlicffi
import pytest
import zstandard

from formgrove.streams import MAX_PAGE_BYTES
from tests.streams.samples import read_one, response, warc

HTML = b"<html>" + b"".join(b"<p>%d</p>" % number for number in range(500))
COMPRESSORS = [
    ("gzip", gzip.compress),
    ("deflate", zlib.compress),
    ("deflate", lambda data: zlib.compress(data, wbits=-15)),
    ("br", lambda data: brotlicffi.compress(data, quality=1)),
    ("zstd", zstandard.compress),
]


def fetch(body, *headers):
    return read_one(warc(response(body, *headers)))


def chunked(data):
    return b"a;name=value\r\n%s\r\n%X\r\n%s\r\n0\r\n\r\n" % (data[:10], len(data) - 10, data[10:])


@pytest.mark.parametrize(("coding", "compress"), COMPRESSORS)
def test_undoes_compression_inside_chunks(coding, compress):
    headers = f"Content-Encoding: {coding}", "Transfer-Encoding: chunked"
    assert fetch(chunked(compress(HTML)), *headers).html == HTML


def test_a_capitalised_chunked_is_still_chunked():
    assert fetch(chunked(HTML), "Transfer-Encoding: Chunked").html == HTML


@pytest.mark.parametrize("coding", ["gzip", "deflate", "br", "zstd", "none"])
def test_a_body_stored_decoded_under_its_old_headers(coding):
    assert fetch(HTML, f"Content-Encoding: {coding}", "Transfer-Encoding: chunked").html == HTML


def test_a_download_that_broke_off_gives_its_start():
    html = fetch(gzip.compress(HTML)[:-100], "Content-Encoding: gzip").html
    assert html and HTML.startswith(html)


def test_a_body_that_belies_its_headers_is_rejected():
    assert "not the gzip data" in fetch(b"\1\2\3\4", "Content-Encoding: gzip").reason
    wrong_sizes = b"2\r\n<p>hello\r\n0\r\n\r\n"
    assert "chunks are not of the sizes" in fetch(wrong_sizes, "Transfer-Encoding: chunked").reason


@pytest.mark.parametrize(("coding", "compress"), COMPRESSORS)
def test_the_page_limit_applies_after_decompression(coding, compress):
    record = fetch(compress(b" " * (MAX_PAGE_BYTES + 100)), f"Content-Encoding: {coding}")
    assert record.reason == "the HTML is over the limit of 16 MiB for one page"
