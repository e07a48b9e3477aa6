import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.streams.samples import outline, read

A, B = {"url": "a", "html": "<p>]}"}, {"url": "b", "html": '\\"{[', "more": [{}]}


@pytest.mark.parametrize(
    "text",
    [
        json.dumps([A, B]),
        json.dumps([A, B], indent=2),
        f"[\n{json.dumps(A)},\n{json.dumps(B)},\n]",
        f"{json.dumps([A])}\n{json.dumps([B])}",
        f"{json.dumps(A, indent=2)}\n{json.dumps(B, indent=2)}",
    ],
    ids=["array", "indented", "trailing comma", "appended arrays", "indented objects"],
)
def test_reads_any_layout(text):
    assert outline(text.encode()) == [("item 1", "a"), ("item 2", "b")]


def test_a_bad_item_costs_only_itself():
    assert outline(json.dumps([A, 7, B]).encode()) == [
        ("item 1", "a"),
        ("item 2", 'a record is a JSON object with "url" and "html", not 7'),
        ("item 3", "b"),
    ]


@pytest.mark.parametrize(
    ("lost", "position", "cause"),
    [(1, "item 3", 'no closing "]"'), (6, "item 2", "the input ends inside this item")],
)
def test_a_cut_array_gives_what_it_holds(lost, position, cause):
    first, *_, last = read(json.dumps([A, B]).encode()[:-lost])
    assert (first.url, last.position) == ("a", position)
    assert cause in last.reason


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.integers(8150, 8190), st.text('\\"[]{},\n', min_size=20))
def test_escapes_may_straddle_two_reads(padding, tail):
    html = "x" * padding + tail
    records = read(json.dumps([{"url": "a", "html": html}] * 2).encode())
    assert [record.html.decode() for record in records] == [html] * 2
