"""Keeping a cookie check's redirect from removing a page that then comes with no body.

A cookie check redirects a URL, and serves it a moment later. A whole response then beats the
redirect in the store. A revisit or a 304 has no body, so by then the page would be gone.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from http import HTTPStatus

from msgspec.structs import replace

from formgrove.streams.records import CrawlRecord, Record

_MOST_RECORDS_HELD = 8
_LONGEST_CHECK_SECONDS = 60


def without_cookie_redirects(records: Iterable[Record]) -> Iterator[Record]:
    """Yield the records in order. A redirect loses its target if a 304 for its URL soon follows."""
    held: deque[Record] = deque()
    for record in records:
        held = deque(
            replace(earlier, location=None)
            if isinstance(earlier, CrawlRecord) and _is_unchanged_after(earlier, record)
            else earlier
            for earlier in held
        )
        held.append(record)
        while held and (len(held) > _MOST_RECORDS_HELD or not _is_redirect(held[0])):
            yield held.popleft()
    yield from held


def _is_redirect(record: Record) -> bool:
    return isinstance(record, CrawlRecord) and record.location is not None


def _is_unchanged_after(earlier: CrawlRecord, later: Record) -> bool:
    return (
        isinstance(later, CrawlRecord)
        and (later.status, later.request_method) == (HTTPStatus.NOT_MODIFIED, "GET")
        and later.url == earlier.url
        and 0 <= (later.fetched_at or 0) - (earlier.fetched_at or 0) <= _LONGEST_CHECK_SECONDS
    )
