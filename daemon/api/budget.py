"""How much crawl the requests in progress may hold in memory, all together."""

import threading

from formgrove.daemon.errors import Busy
from formgrove.streams import CrawlRecord, Record
from formgrove.streams.limits import FEW_RECORDS

MIB = 1024 * 1024
BULK_BYTES = 256 * MIB
# Kept for small requests, so that a person gets an answer while a crawler fills the rest.
RESERVE_BYTES = 16 * MIB
SMALL_BYTES = MIB
# Roughly what Python spends on each beyond its text, a record's result included.
_REQUEST_COST = 64 * 1024
_RECORD_COST = 2048
_URL_COST = 64


def size_of(record: Record) -> int:
    if not isinstance(record, CrawlRecord):
        return len(record.raw) + len(record.url or "")
    urls = (record.url, record.location or "", *record.backlinks, *record.redirected_from)
    return len(record.html) + len(record.content_type or "") + sum(len(u) + _URL_COST for u in urls)


class Budget:
    """The count of bytes that all requests in progress hold."""

    def __init__(self) -> None:
        self.held = 0
        self.lock = threading.Lock()


class Claim:
    """One request's share of the budget. The thread that decodes the request may grow it."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._held = 0
        self._is_closed = False

    def check(self, size: int, records: int = 0) -> int:
        """Give the bytes that the claim would grow by, or raise Busy if there is no room."""
        more = max(0, _REQUEST_COST + size + records * _RECORD_COST - self._held)
        is_small = size <= SMALL_BYTES and records <= FEW_RECORDS
        if self._is_closed or self._budget.held + more > BULK_BYTES + RESERVE_BYTES * is_small:
            raise Busy(
                f"requests in progress fill the limit of {BULK_BYTES // MIB} MiB; "
                "nothing was stored, so send this one again"
            )
        return more

    def grow(self, size: int, records: int = 0) -> None:
        with self._budget.lock:
            more = self.check(size, records)
            self._budget.held += more
            self._held += more

    def close(self) -> None:
        with self._budget.lock:
            self._budget.held -= self._held
            self._is_closed = True
