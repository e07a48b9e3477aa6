"""Any input gives sound records or named rejections, and never an exception."""

import gzip
import json
import os
import zlib
from io import BytesIO

import brotlicffi
import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from formgrove.streams import BadRecord, parse_fields, read_file, read_stream, to_native
from tests.streams.samples import URL, read, read_one, response, warc
from tests.streams.writers import SHAPES, WRITERS, lines

seeded = settings(
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("EXAMPLES", 100)),
)

CODINGS = {
    "gzip": gzip.compress(b"<p>", mtime=0),
    "deflate": zlib.compress(b"<p>"),
    "br": brotlicffi.compress(b"<p>"),
    "zstd": zstandard.compress(b"<p>"),
    "chunked": b"3\r\n<p>\r\n0\r\n\r\n",
}
WHOLE = [write([(URL, "<p>é"), (URL + "b", "<p>")]) for write in WRITERS.values()]
WHOLE += [warc(response(body, f"Transfer-Encoding: {name}")) * 2 for name, body in CODINGS.items()]
ITEMS = [shape(URL, "<p>") for shape in SHAPES]
NAMES = sorted(
    {name for item in ITEMS for name in item}
    | {"data", "results", "status", "error", "location", "backlinks", "searchable", "headers"}
    | {"endpoint", "sourceURL", "statusCode", "redirected_status_code"}
    | {"#debug", "#error", "loadedUrl", "method", "hits", "next", "formgrove_rejected", "reason"}
)
telling = st.sampled_from([URL, "<p>", "", "\ud800", "PHA+", 301, 404, 10**400, False, None])
values = st.recursive(
    telling | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(NAMES), inner, max_size=3)
    ),
    max_leaves=4,
)


def check(records, may_be_none=False):
    records = list(records)
    assert records or may_be_none
    for record in records:
        assert record.position
        again = read_one(to_native(record))
        if isinstance(record, BadRecord):
            assert record.reason.encode()
            assert (again.reason, again.raw) == (record.reason, record.raw)
        else:
            assert replace(again, position=record.position, warning=record.warning) == record


@seeded
@given(st.sampled_from(WHOLE), st.integers(0, 12), st.binary(max_size=200))
def test_any_bytes_after_the_start_of_a_format(whole, kept, noise):
    data = whole[:kept] + noise
    content = data.translate(None, b" \t\r\n\v\f\x1a\xef\xbb\xbf\xff\xfe\0")
    check(read(data), may_be_none=content in (b"", b"[]"))


@seeded
@given(st.randoms(use_true_random=True))
def test_damage_to_every_format(random):
    for data in random.sample(WHOLE, 6):
        for _ in range(random.randint(1, 3)):
            at = random.randrange(len(data) + 1)
            noise = random.randbytes(random.randint(0, 4))
            data = data[:at] + noise + data[at + random.choice([len(noise), 0, 30]) :]
        check(read(data))


@seeded
@given(
    st.sampled_from([*ITEMS, {}]),
    st.dictionaries(st.sampled_from(NAMES), values, max_size=3),
    st.sampled_from(["", "url=data.0,html=content,status=relevance.relevant,error=headers"]),
)
def test_any_value_in_any_field(item, changes, mapping):
    check(read_stream(BytesIO(lines([item | changes])), fields=parse_fields(mapping)))


@seeded
@given(st.binary(min_size=1, max_size=12), st.sampled_from([b"", b"<p>"]), st.binary())
def test_any_saved_file(tmp_path_factory, name, start, content):
    root = tmp_path_factory.getbasetemp() / "a.example"
    root.mkdir(exist_ok=True)
    path = root / os.fsdecode(b"a" + name.replace(b"/", b"?").replace(b"\0", b"%"))
    path.write_bytes(start + content)
    records = list(read_file(path, root=root))
    check(records, may_be_none=not start)
    assert len(records) == 1 or not start


@pytest.mark.parametrize(("written", "method"), [("  ", "GET"), (" post" + " " * 30 + "x", "POST")])
def test_a_method_with_stray_spaces_reads_back_the_same(written, method):
    records = read(json.dumps({"url": "a", "html": "<p>", "request_method": written}).encode())
    assert [record.request_method for record in records] == [method]
    check(records)
