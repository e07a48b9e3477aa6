"""Giving each response of a WARC the method of its request, which may come before or after it."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from msgspec.structs import replace

from formgrove.streams.records import BadRecord, CrawlRecord, Record


class Request(NamedTuple):
    method: str


Entry: TypeAlias = tuple[Record | Request, dict[str, str]]
"""What a WARC record says, and its headers."""

# Crawlers write the two side by side, but threads that share a file may come between.
_MOST_RESPONSES_HELD = 8
_RESPONSES_HELD_UNTIL_A_REQUEST = 3
_MOST_REQUESTS_HELD = 256


@dataclass
class _Response:
    record: CrawlRecord
    keys: set[int]
    """Empty once its request is known."""


def pair_with_requests(entries: Iterator[Entry]) -> Iterator[Record]:
    """Yield the records in order. A response waits for its request, up to a few records."""
    requests: deque[tuple[set[int], str]] = deque(maxlen=_MOST_REQUESTS_HELD)
    held: deque[_Response] = deque()
    most_held = _RESPONSES_HELD_UNTIL_A_REQUEST
    for entry, headers in entries:
        keys = _keys_of(headers)
        if isinstance(entry, Request):
            most_held = _MOST_RESPONSES_HELD
            if response := next((r for r in held if r.keys & keys), None):
                _settle(response, entry.method)
            else:
                requests.append((keys, entry.method))
        elif isinstance(entry, CrawlRecord):
            held.append(_Response(entry, keys))
            if request := next((r for r in reversed(requests) if r[0] & keys), None):
                requests.remove(request)
                _settle(held[-1], request[1])
                for earlier in held:  # This writer puts requests first, so theirs won't come.
                    earlier.keys = set()
        if most_held < len(held) <= _MOST_RESPONSES_HELD:  # This file has no requests.
            most_held = 0
        while held and (isinstance(entry, BadRecord) or not held[0].keys or len(held) > most_held):
            yield held.popleft().record
        if isinstance(entry, BadRecord):
            yield entry
    yield from (response.record for response in held)


def _settle(response: _Response, method: str) -> None:
    response.keys = set()
    if method != "GET":
        response.record = replace(response.record, request_method=method)


def _keys_of(headers: dict[str, str]) -> set[int]:
    """Return hashes, of which a request and its response share one.

    Either names the other in `WARC-Concurrent-To`. Failing that, they have one URL and date.
    """
    own = headers.get("warc-record-id")
    link = headers.get("warc-concurrent-to") or (
        headers.get("warc-target-uri"),
        headers.get("warc-date"),
    )
    return {hash(key) for key in (own, link) if key}
