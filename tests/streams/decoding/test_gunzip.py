import gzip

import pytest

from tests.streams.samples import line, outline

A, B, C = (gzip.compress(line(url)) for url in "abc")


@pytest.mark.parametrize(
    "data",
    [gzip.compress(line("a") + line("b")), A + B, A + bytes(100) + B + bytes(100)],
    ids=["one member", "two members", "padded"],
)
def test_reads_every_member(data):
    assert outline(data) == [("line 1", "a"), ("line 2", "b")]


def test_a_cut_file_gives_what_it_holds():
    assert outline(A + B[:20]) == [
        ("line 1", "a"),
        ("line 2", "the gzip data is cut short here; is it still being written?"),
    ]


def test_goes_on_after_a_damaged_member():
    assert outline(A + B[:10] + b"\xff" * 30 + C) == [
        ("line 1", "a"),
        ("line 2", "the gzip data is damaged here, and is lost up to its next member"),
        ("line 3", "c"),
    ]
