"""The `Name: value` blocks that start WARC records and HTTP responses."""

from formgrove.streams.decoding.cursor import Cursor
from formgrove.streams.errors import Unreadable
from formgrove.streams.limits import HEADERS_TOO_LARGE, MAX_HEADER_BYTES


def read_headers(cursor: Cursor) -> dict[str, str]:
    """Read up to a blank line. Names are in lower case, and a repeated one keeps its last value."""
    headers: dict[str, str] = {}
    name = ""
    room = MAX_HEADER_BYTES
    while (line := cursor.read_line(room)) is not None:
        room -= len(line)
        text = line.decode(errors="replace").rstrip()
        if not text:
            return headers
        if text[0] in " \t" and name:
            headers[name] = f"{headers[name]} {text.lstrip()}".lstrip()
        else:
            name, _, value = text.partition(":")
            name = name.strip().lower()
            headers[name] = value.strip()
    raise Unreadable(HEADERS_TOO_LARGE)
