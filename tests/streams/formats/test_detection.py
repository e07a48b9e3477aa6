import bz2
import gzip
import json
import os

import pytest

from formgrove.streams import read_stream
from tests.streams.samples import line, outline, read, read_one

NOT_UTF8 = "UTF-32, or UTF-16 with no byte order mark; save it as UTF-8"


@pytest.mark.parametrize("data", [b"", b"\n \n", b"[]", gzip.compress(b"", mtime=0)])
def test_empty_input_has_no_records(data):
    assert read(data) == []


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (line().decode().encode("utf-16-le"), NOT_UTF8),
        (line().decode().encode("utf-32"), NOT_UTF8),
        (gzip.compress(b"PK\x03\x04\n\n"), "a zip archive; unpack it first"),
        (bz2.compress(line()), "compressed data; decompress it first"),
        (b"<!DOCTYPE html>\n<p>\n", 'HTML or XML; send a page as {"url", "html"}'),
        (b"%PDF-1.7\n1 0 obj\n", "binary data"),
    ],
    ids=["UTF-16", "UTF-32", "zip", "bzip2", "HTML", "PDF"],
)
def test_a_foreign_file_is_refused_once(data, kind):
    assert outline(data) == [("byte 0", f"this is not JSON or WARC, but {kind}")]


def test_a_pipe_gives_its_first_record_while_it_is_still_open():
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as reader, os.fdopen(writing, "wb", buffering=0) as writer:
        writer.write(line("a"))
        record = next(read_stream(reader, "standard input"))
    assert (record.position, record.url) == ("standard input, line 1", "a")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_reads_utf16_as_powershell_saves_it(encoding):
    page = {"url": "a", "html": "<p>é😀" * 20_000}
    text = "\ufeff" + json.dumps([page], indent=4, ensure_ascii=False).replace("\n", "\r\n")
    assert read_one(text.encode(encoding)).html == page["html"].encode()
