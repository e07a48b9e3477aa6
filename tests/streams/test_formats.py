import bz2
import gzip
import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formgrove.streams import BadRecord, read_stream, to_native
from tests.streams.samples import line, outline, read, read_one, response, warc


@pytest.mark.parametrize("data", [b"", b"\n \n", b"[]", gzip.compress(b"", mtime=0)])
def test_empty_input_has_no_records(data):
    assert read(data) == []


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (line().decode().encode("utf-16"), "UTF-16 text; save it as UTF-8"),
        (b"PK\x03\x04\n\n", "a zip archive; unpack it first"),
        (bz2.compress(line()), "compressed data; decompress it first"),
        (b"<!DOCTYPE html>\n<p>\n", 'HTML or XML; send a page as {"url", "html"}'),
        (b"%PDF-1.7\n1 0 obj\n", "binary data"),
    ],
    ids=["UTF-16", "zip", "bzip2", "HTML", "PDF"],
)
def test_a_foreign_file_is_refused_once(data, kind):
    assert outline(data) == [("byte 0", f"this is not JSON or WARC, but {kind}")]


def test_a_pipe_gives_its_first_record_while_it_is_still_open():
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as reader, os.fdopen(writing, "wb", buffering=0) as writer:
        writer.write(line("a"))
        record = next(read_stream(reader, "standard input"))
    assert (record.position, record.url) == ("standard input, line 1", "a")


WHOLE = [
    line("a", fetched_at="2025-01-01", backlinks=["b"]) + line("b", status=404),
    json.dumps([{"url": "a", "html": "<p>"}] * 2, indent=1).encode(),
    warc(response(b"3\r\n<p>\r\n0\r\n\r\n", "Transfer-Encoding: chunked")) * 2,
    warc(response(gzip.compress(b"<p>", mtime=0), "Content-Encoding: gzip")) * 2,
    gzip.compress(warc(response()), mtime=0) * 2,
]


@settings(derandomize=True, deadline=None, max_examples=500, database=None)
@given(st.sampled_from(WHOLE), st.integers(0, 500), st.integers(0, 30), st.binary(max_size=8))
def test_damage_gives_sound_records_or_named_rejections(whole, at, lost, noise):
    at %= len(whole)
    for record in read(whole[:at] + noise + whole[at + lost :]):
        assert record.position
        if isinstance(record, BadRecord):
            assert record.reason
        else:
            assert read_one(to_native(record)).html == record.html
