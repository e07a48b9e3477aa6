"""The one path that every inlet's records take: triage, parse, write and assign, acknowledge."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from sqlite_utils import Database

from formgrove.daemon.answers.assignments import Result
from formgrove.daemon.assign.live import LiveAssigner
from formgrove.daemon.ingest.parsers import SMALL_REQUEST_PAGES, ParserPool
from formgrove.daemon.ingest.results import classify_arrivals, look_up_again
from formgrove.daemon.ingest.triage import Arrival, check_date, triage
from formgrove.daemon.ingest.unchanged import mark_unchanged
from formgrove.daemon.ingest.writer import ArrivalWriter, MovePosition
from formgrove.daemon.meaning.backlog import MeaningBacklog
from formgrove.daemon.metrics.registry import Metrics
from formgrove.daemon.settings import Settings
from formgrove.daemon.store.access import Store
from formgrove.daemon.store.state import read_state
from formgrove.streams import CrawlRecord, Record

logger = logging.getLogger(__name__)

# A large batch is written in parts while the rest is parsed, and other writers get their turn.
_RECORDS_PER_TRANSACTION = 32
_CLOCK_STEP = 1e-6
# The queues of a pipeline that is behind still empty for moments.
_BEHIND_FOR_SECONDS = 0.5


class Pipeline:
    """Takes crawl records, parses them in child processes, and stores and assigns their pages.

    HTTP and files call `ingest`. Kafka calls its two halves, `prepare` and `store`. Nothing here
    limits memory: the caller bounds the bytes that it has in flight.
    """

    def __init__(
        self,
        settings: Settings,
        store: Store,
        live: LiveAssigner,
        metrics: Metrics,
        backlog: MeaningBacklog,
    ) -> None:
        self.parsers = ParserPool(settings.workers, settings.page_timeout, metrics)
        # Enough to keep the parsers busy. Starting all parts at once would stall the event loop.
        self._parts_ahead = 2 + settings.workers // 4
        self._keep_html = settings.keep_html
        self._retain = settings.retain
        self._store = store
        self._live = live
        self._metrics = metrics
        self._backlog = backlog
        self._writer = ArrivalWriter(store, live, metrics)
        self._clock = 0.0

    @property
    def is_behind(self) -> bool:
        """Whether pages come faster than they are stored, so that other work should wait."""
        waited_at = max(self.parsers.waited_at, self._writer.waited_at)
        return time.monotonic() - waited_at < _BEHIND_FOR_SECONDS

    async def ingest(self, records: Sequence[Record], inlet: str) -> list[Result]:
        """Parse, store and assign records, with a result for each.

        Return once every record is on disk. After an exception, sending them again is safe.
        """
        started = time.monotonic()
        is_small = len(records) <= SMALL_REQUEST_PAGES
        if is_small:
            self.parsers.expect_small_requests()
        write = self._writer.write_small if is_small else self._writer.write_bulk
        parts = (
            asyncio.create_task(self._prepare(part, received_at))
            for part, received_at in self._in_parts(records)
        )
        parsing = deque(islice(parts, self._parts_ahead))
        results = []
        try:
            while parsing:
                arrivals = await parsing.popleft()
                while (
                    parsing and parsing[0].done()
                ):  # The writer is behind, so they share a commit.
                    arrivals += parsing.popleft().result()
                parsing.extend(islice(parts, self._parts_ahead - len(parsing)))
                results += await write(arrivals, inlet)
        finally:
            for task in parsing:
                task.cancel()
            await asyncio.gather(*parsing, return_exceptions=True)
        self._metrics.ingest_seconds.observe(time.monotonic() - started)
        is_provisional = any(source.provisional for result in results for source in result.sources)
        if is_small and is_provisional and await self._backlog.wait_if_keeping_up():
            return await self._store.read(look_up_again, results)
        return results

    async def prepare(self, records: Sequence[Record]) -> list[Arrival]:
        """Triage and parse records, storing nothing. This is the first half of `ingest`."""
        return await self._prepare(records, self._next_receipt_time(len(records)))

    def admit(self, arrival: Arrival) -> Arrival:
        """Date a record that a worker has parsed, and apply this daemon's settings to it.

        For the features topic, this replaces `prepare`.
        """
        arrival.received_at = self._next_receipt_time()
        if fetch := arrival.fetch:
            fetch.received_at = arrival.received_at
            if fetch.page and not self._keep_html:
                fetch.page.html = None
        return check_date(arrival, self._retain)

    async def store(
        self, arrivals: Sequence[Arrival], inlet: str, move: MovePosition
    ) -> list[Result]:
        """Write and assign parsed records, and move their inlet's position with the last of them.

        This is the second half of `ingest`.
        """
        results = await self._writer.write_bulk(arrivals, inlet, move)
        if arrivals:
            self._metrics.ingest_seconds.observe(time.time() - arrivals[0].received_at)
        return results

    async def classify(self, records: Sequence[Record]) -> list[Result]:
        """Return the assignments that these records would get, and store nothing."""
        arrivals = [triage(record, 0) for record in records]
        if is_small := len(arrivals) <= SMALL_REQUEST_PAGES:
            self.parsers.expect_small_requests()
        await parse_arrivals(self.parsers, arrivals, keep_html=False)
        pages = [arrival.fetch.page for arrival in arrivals if arrival.fetch and arrival.fetch.page]
        meanings = await self._backlog.encode_unstored(pages) if is_small else {}
        return await self._store.read(classify_arrivals, self._live, arrivals, meanings)

    def _next_receipt_time(self, records: int = 1) -> float:
        """Return the time of the first of some records, each of which comes a step after the last.

        It strictly increases, so that of two undated fetches the later wins.
        """
        first = max(time.time(), self._clock)
        self._clock = first + records * _CLOCK_STEP
        return first

    def _in_parts(self, records: Sequence[Record]) -> Iterator[tuple[Sequence[Record], float]]:
        """Yield a transaction's worth of records at a time, and when the first was received."""
        received_at = self._next_receipt_time(len(records))
        for at in range(0, len(records), _RECORDS_PER_TRANSACTION):
            yield records[at : at + _RECORDS_PER_TRANSACTION], received_at + at * _CLOCK_STEP

    async def _prepare(self, records: Sequence[Record], received_at: float) -> list[Arrival]:
        arrivals = [
            triage(record, received_at + at * _CLOCK_STEP, self._retain)
            for at, record in enumerate(records)
        ]
        has_models = await self._store.read(self._look_up, arrivals)
        # The one writer assigns whatever the parsers haven't, which is quickest for a few pages.
        folder = self._store.folder if has_models and len(records) > SMALL_REQUEST_PAGES else None
        await parse_arrivals(self.parsers, arrivals, self._keep_html, folder)
        return arrivals

    def _look_up(self, db: Database, arrivals: Sequence[Arrival]) -> bool:
        """Mark the arrivals that are stored already. Return whether any model is serving."""
        mark_unchanged(db, arrivals, self._keep_html)
        return read_state(db).generation > 0


async def parse_arrivals(
    parsers: ParserPool, arrivals: Sequence[Arrival], keep_html: bool, store: Path | None = None
) -> None:
    """Give each arrival that needs it its page, or else reject or skip it.

    With a `store`, each page's assignment by its models is computed too.
    """
    for record in (arrival.record for arrival in arrivals):
        if isinstance(record, CrawlRecord) and record.warning:
            logger.warning("%s: %s", record.position, record.warning)
    wanted = [(a, request) for a in arrivals if (request := a.parse_request(keep_html))]
    for _, request in wanted:
        request.store_folder = bytes(store) if store else None
    outcomes = await parsers.parse([request for _, request in wanted])
    for (arrival, _), outcome in zip(wanted, outcomes, strict=True):
        if isinstance(outcome, str):
            arrival.reject(outcome)
        elif sign := outcome.page.bot_check:
            arrival.withhold("bot_check", f"a bot check or block page: it has {sign}")
        elif arrival.fetch:
            arrival.fetch.page, arrival.precomputed = outcome.page, outcome.assignment
