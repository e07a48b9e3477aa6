"""Writing arrivals in short transactions, so that a small request never waits for a bulk one."""

import asyncio
import math
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

from sqlite_utils import Database

from formgrove.daemon.answers.assignments import Result
from formgrove.daemon.assign.live import LiveAssigner
from formgrove.daemon.assign.matches import DomainMatch
from formgrove.daemon.ingest.parsers import SMALL_REQUEST_PAGES
from formgrove.daemon.ingest.results import keep_rejected, store_arrivals
from formgrove.daemon.ingest.triage import Arrival
from formgrove.daemon.metrics.registry import Metrics
from formgrove.daemon.store.access import Store
from formgrove.streams import CrawlRecord

_MOST_IN_A_TRANSACTION = 128

REPLAY = "replay"
"""The inlet of records that are dead letters already."""

MovePosition: TypeAlias = Callable[[Database], None]
"""Records how far an inlet has read."""


class ArrivalWriter:
    """Runs `store_arrivals` on the store's writing thread, and counts the results."""

    def __init__(self, store: Store, live: LiveAssigner, metrics: Metrics) -> None:
        self._store = store
        self._live = live
        self._metrics = metrics
        self._bulk_turn = asyncio.Lock()
        self._small_waiting = 0
        self.waited_at = -math.inf
        """When one bulk write last had to wait for another, or for its own earlier part."""

    async def write_small(self, arrivals: Sequence[Arrival], inlet: str) -> list[Result]:
        """Write a few arrivals in one transaction, ahead of any bulk writes."""
        self._small_waiting += 1
        try:
            return await self._write_some(arrivals, inlet)
        finally:
            self._small_waiting -= 1

    async def write_bulk(
        self, arrivals: Sequence[Arrival], inlet: str, move: MovePosition | None = None
    ) -> list[Result]:
        """Write any number of arrivals, in as many transactions as it takes.

        Only one bulk transaction is queued at a time, and it ends early for a small request.
        `move` runs in the last one. The results then give statuses and no assignments, since no
        client is waiting for them.
        """
        results: list[Result] = []
        while True:
            if results or self._bulk_turn.locked():
                self.waited_at = time.monotonic()
            async with self._bulk_turn:
                results += await self._write_some(arrivals[len(results) :], inlet, move)
            if len(results) == len(arrivals):
                return results

    async def _write_some(
        self, arrivals: Sequence[Arrival], inlet: str, move: MovePosition | None = None
    ) -> list[Result]:
        def write(db: Database) -> tuple[list[Result], list[DomainMatch]]:
            taken = self._until_a_small_request_waits(arrivals[:_MOST_IN_A_TRANSACTION])
            results, matches = store_arrivals(db, self._live, taken, describe=not move)
            if inlet != REPLAY:
                keep_rejected(db, arrivals[: len(results)], inlet)
            if move and len(results) == len(arrivals):
                move(db)
            return results, matches

        results, matches = await self._store.write(write)
        self._count(arrivals[: len(results)], inlet, results, matches)
        return results

    def _until_a_small_request_waits(self, arrivals: Sequence[Arrival]) -> Iterator[Arrival]:
        """Yield arrivals, stopping early if a small request is waiting.

        The first few are always taken, so a small request is whole and bulk never starves.
        """
        for taken, arrival in enumerate(arrivals):
            if taken >= SMALL_REQUEST_PAGES and self._small_waiting:
                return
            yield arrival

    def _count(
        self,
        arrivals: Sequence[Arrival],
        inlet: str,
        results: list[Result],
        matches: list[DomainMatch],
    ) -> None:
        metrics = self._metrics
        for status, count in Counter(result.status for result in results).items():
            metrics.records.labels(inlet, status).inc(count)
        metrics.html_bytes.labels(inlet).inc(
            sum(len(a.record.html) for a in arrivals if isinstance(a.record, CrawlRecord))
        )
        if arrivals:
            metrics.last_record.set_to_current_time()
        for match in matches:
            metrics.count_assignment(match.domain_id, match.score)
