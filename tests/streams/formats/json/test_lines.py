from codecs import BOM_UTF8

import pytest

from formgrove.streams import MAX_RECORD_BYTES
from tests.streams.samples import line, outline

A, B = line("a"), line("b")


@pytest.mark.parametrize(
    "data",
    [
        A + B,
        A + B.rstrip(),
        (A + B).replace(b"\n", b"\r\n"),
        BOM_UTF8 + A + B,
        BOM_UTF8 + A + BOM_UTF8 + B,
        b"  " + A + b"\t" + B + b"\n \n",
        A + B + b"\x1a",
    ],
    ids=["clean", "no last newline", "CRLF", "BOM", "joined BOMs", "spaces", "DOS end mark"],
)
def test_reads_files_as_they_are_saved(data):
    assert outline(data) == [("line 1", "a"), ("line 2", "b")]


def test_blank_lines_count_in_positions():
    assert outline(b"\n" + A + b"\r\n" + B) == [("line 2", "a"), ("line 4", "b")]


def test_a_cut_first_line_costs_only_itself():
    assert outline(A[:-5] + b"\n" + B) == [
        ("line 1", "not valid JSON: the record is cut short"),
        ("line 2", "b"),
    ]


def test_a_line_over_the_limit_costs_only_itself():
    assert outline(b"x" * MAX_RECORD_BYTES + b"\n" + B) == [
        ("line 1", "the record is over the limit of 64 MiB for one record"),
        ("line 2", "b"),
    ]
