"""Any bytes give features that can be stored, or a ValueError that names a limit."""

import os

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from formgrove.models.pages.extraction import extract

PIECES = [
    *(b'<?xml version="1.0" encoding="utf-16"?>', b"<html lang=de>", b'<base href="//[">'),
    *(b"<title>", b"Books", b"</title>", b"<table>", b'<form id=f action="/find?a=1#b">', b"<tr>"),
    *(b"<td>", b"<label for=q>", "書名 café".encode(), b"</label>", b"<input id=q name=q>"),
    *(b"<select name=s>", b"<option>", b"&#xD800;", b"</select>", b"<button>", b"Search"),
    *(b"</div>", b"</form>", b"<input form=f type=search>", b"<nav>", b"<ul>", b"<li>"),
    *(b'<a href="http://[bad">', b'<a href="/b">', b"</a>", b"<h1>", b"\0", b"<textarea>"),
    *(b"</textarea>", b"<script>", b"</script>", b"<svg>", b"<!--", b"-->"),
]
PAGE = b"".join(PIECES)
noise = st.binary(max_size=12)
damaged = st.builds(
    lambda at, lost, new: PAGE[:at] + new + PAGE[at + lost :],
    st.integers(0, len(PAGE)),
    st.integers(0, 40),
    noise,
)
shuffled = st.lists(st.sampled_from(PIECES) | noise, min_size=5, max_size=40).map(b"".join)


@settings(
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("EXAMPLES", 150)),
)
@given(st.binary() | damaged | shuffled, st.sampled_from([None, True, False]))
def test_any_bytes_give_features(html, searchable):
    try:
        page = extract("https://a.example/", html, searchable=searchable)
    except ValueError as error:
        assert "limit" in str(error)
    else:
        assert msgspec.msgpack.decode(msgspec.msgpack.encode(page), type=type(page)) == page
        assert not (searchable is False and page.forms)
