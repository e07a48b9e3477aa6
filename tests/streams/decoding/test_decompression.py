import gzip
import zipfile
import zlib

import pytest
import zstandard

from tests.streams.samples import line, outline, read
from tests.streams.writers import zipped

MIB = 2**20
LIMIT = "the compressed data expands past the limit of 500 times its size"


@pytest.mark.parametrize(("pack", "name"), [(zlib.compress, "zlib"), (zstandard.compress, "zstd")])
def test_a_cut_file_gives_what_it_holds(pack, name):
    assert outline(pack(line("a")) + pack(line("b"))[:12]) == [
        ("line 1", "a"),
        ("line 2", f"the {name} data is cut short here; is it still being written?"),
    ]


@pytest.mark.parametrize(
    ("pack", "start", "filling"),
    [
        (gzip.compress, line("a"), b"x"),
        (zlib.compress, line("a"), b"\n"),
        (zstandard.compress, b"[" + line("a"), b" "),
        (zstandard.compress, b"WARC/1.1\r\n\r\n", b"\r\n"),
        (zstandard.compress, b"[", b"0,"),
    ],
    ids=["one line", "blank lines", "spaces", "WARC", "bad items"],
)
def test_a_bomb_is_refused(pack, start, filling):
    records = read(pack(start) + pack(filling * (4 * MIB // len(filling))) * 50)
    assert records[-1].reason.startswith(LIMIT)
    assert len(records) < 40_000


def test_layers_of_compression_share_one_limit():
    inner = gzip.compress(b"x" * MIB) * 1000
    assert read(zipped({"a.warc.gz": inner}, zipfile.ZIP_DEFLATED))[-1].reason.startswith(LIMIT)
