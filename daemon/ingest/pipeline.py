"""The one path that every inlet's records take. `Pipeline.take` shows it from top to bottom."""

import logging
import math
import time
from collections import Counter
from collections.abc import AsyncGenerator, Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

from sqlite_utils import Database

from formgrove.daemon.answers.assignments import Result
from formgrove.daemon.assign.live import LiveAssigner
from formgrove.daemon.assign.stored_models import DomainMatch
from formgrove.daemon.ingest import writing
from formgrove.daemon.ingest.look_ahead import CLOCK_STEP, RECORDS_IN_A_PART, parsed_parts
from formgrove.daemon.ingest.parser_pool import ParserPool, rank_of
from formgrove.daemon.ingest.triage import Arrival, admit, triage
from formgrove.daemon.meaning.backlog import MeaningBacklog
from formgrove.daemon.metrics.registry import Metrics
from formgrove.daemon.processes.pool import OrderedPool
from formgrove.daemon.settings import Settings
from formgrove.daemon.store.file.access import Store
from formgrove.daemon.store.pages.dead_letters import keep_letter
from formgrove.streams import CrawlRecord, Record
from formgrove.streams.inlet import Batch, Inlet
from formgrove.streams.limits import FEW_RECORDS

logger = logging.getLogger(__name__)

REPLAY = "replay"
"""The inlet of records that are dead letters already."""
# Even in a flood of pages, the queues are empty for moments.
_FLOOD_LASTS_SECONDS = 0.5

MovePosition: TypeAlias = Callable[[Database, Any], None]
"""Stores a batch's `position`."""


class Pipeline:
    """Takes crawl records, parses them in child processes, and stores and assigns their pages."""

    def __init__(
        self,
        settings: Settings,
        store: Store,
        live: LiveAssigner,
        metrics: Metrics,
        backlog: MeaningBacklog,
    ) -> None:
        self.parsers = ParserPool(settings.workers, settings.page_timeout, metrics)
        self._settings = settings
        self._writer = OrderedPool([store])
        self._store = store
        self._live = live
        self._metrics = metrics
        self._backlog = backlog
        self._in_hand = 0
        self._flooded_at = -math.inf

    async def take(self, inlet: Inlet, name: str, move: MovePosition | None) -> list[Result]:
        """Parse, store and assign all that an inlet yields.

        An inlet with no position to `move` has a client waiting, which gets a result for each
        record. The others' results are only counted, and their rejections logged.
        """

        def write(
            db: Database, arrivals: list[Arrival], completed: Batch | None
        ) -> tuple[list[Result], list[DomainMatch]]:
            outcome = writing.store_arrivals(db, self._live, arrivals, describe=not move)
            for arrival in arrivals:
                if not arrival.fetch and name != REPLAY:
                    keep_letter(db, arrival.record, arrival.reason, name, arrival.received_at)
            if move and completed:
                move(db, completed.position)
            return outcome

        async def commit(arrivals: list[Arrival], completed: Batch | None) -> list[Result]:
            with self._working_on(arrivals):
                async with self._writer.lend(rank_of(len(arrivals))) as store:
                    results, matches = await store.write(write, arrivals, completed)
            self._count(name, arrivals, results)
            self._metrics.count_assignments(matches)
            return results

        answers = []
        async with parsed_parts(inlet, self._parse, self._settings.workers) as parts:
            async for arrivals, completed in parts:
                for result in await inlet.retry(commit, arrivals, completed):
                    if not move:
                        answers.append(result)
                    elif result.status == "rejected":
                        logger.warning("rejected %s: %s", result.position, result.reason)
                if completed:
                    await inlet.acknowledge(completed)
        return answers

    async def ingest(self, records: Sequence[Record], name: str) -> list[Result]:
        """Take a client's records, and return a result for each once all are on disk.

        After an exception, sending them again is safe.
        """
        results = await self.take(_Request(records), name, None)
        is_provisional = any(source.provisional for result in results for source in result.sources)
        is_few = len(records) <= FEW_RECORDS
        if is_few and is_provisional and await self._backlog.wait_if_keeping_up():
            return await self._store.read(writing.look_up_again, results)
        return results

    async def classify(self, records: Sequence[Record]) -> list[Result]:
        """Return the assignments that these records would get, and store nothing."""
        arrivals = [triage(record, 0) for record in records]
        await self.parsers.parse_arrivals(arrivals, keep_html=False)
        pages = [arrival.fetch.page for arrival in arrivals if arrival.fetch and arrival.fetch.page]
        meanings = await self._backlog.encode_unstored(pages) if len(records) <= FEW_RECORDS else {}
        return await self._store.read(writing.classify_arrivals, self._live, arrivals, meanings)

    @property
    def is_flooded(self) -> bool:
        """Whether more than a few pages wait to be parsed or stored, so that jobs should wait."""
        is_recent = time.monotonic() - self._flooded_at < _FLOOD_LASTS_SECONDS
        return is_recent or self._in_hand > FEW_RECORDS

    @contextmanager
    def _working_on(self, arrivals: list[Arrival]) -> Iterator[None]:
        self._in_hand += len(arrivals)
        try:
            yield
        finally:
            if self._in_hand >= RECORDS_IN_A_PART:
                self._flooded_at = time.monotonic()
            self._in_hand -= len(arrivals)

    async def _parse(
        self, records: Sequence[Record | Arrival], received_at: float
    ) -> list[Arrival]:
        """Turn records into arrivals that are ready to store. A worker's are arrivals already."""
        keep_html, retain = self._settings.keep_html, self._settings.retain
        times = (received_at + at * CLOCK_STEP for at in range(len(records)))
        arrivals = [
            admit(r, at, retain, keep_html) if isinstance(r, Arrival) else triage(r, at, retain)
            for r, at in zip(records, times, strict=True)
        ]
        for fetch in filter(None, (arrival.fetch for arrival in arrivals)):
            fetch.crawl = fetch.crawl or self._settings.crawl
        with self._working_on(arrivals):
            await self._store.read(writing.mark_unchanged, arrivals, keep_html)
            await self.parsers.parse_arrivals(arrivals, keep_html)
        return arrivals

    def _count(self, name: str, arrivals: list[Arrival], results: list[Result]) -> None:
        metrics = self._metrics
        for status, count in Counter(result.status for result in results).items():
            metrics.records.labels(name, status).inc(count)
        metrics.html_bytes.labels(name).inc(
            sum(len(a.record.html) for a in arrivals if isinstance(a.record, CrawlRecord))
        )
        if arrivals:
            metrics.last_record.set_to_current_time()
            metrics.ingest_seconds.observe(time.time() - arrivals[0].received_at)


class _Request(Inlet):
    """One client's records. The answer acknowledges them, and it is the client that retries."""

    def __init__(self, records: Sequence[Record]) -> None:
        self._records = records

    async def batches(self) -> AsyncGenerator[Batch, None]:
        yield Batch(self._records)

    async def acknowledge(self, batch: Batch) -> None:
        pass

    def report(self, error: Exception) -> None:
        raise error
