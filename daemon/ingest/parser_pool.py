"""The pool of parsing processes. One that crashes or hangs costs the page that it was on."""

import asyncio
import logging
import time
from collections.abc import Sequence
from itertools import chain

from formgrove.daemon.errors import Unavailable
from formgrove.daemon.ingest import parser
from formgrove.daemon.ingest.parser import ParseRequest
from formgrove.daemon.ingest.triage import Arrival
from formgrove.daemon.metrics.registry import Metrics
from formgrove.daemon.processes.children import Child, ChildLost, RequestFailed
from formgrove.daemon.processes.pool import OrderedPool
from formgrove.daemon.store.pages.fetches import Extracted
from formgrove.models.native import PYTHON_TWINS
from formgrove.streams import CrawlRecord

logger = logging.getLogger(__name__)

_PAGES_PER_REQUEST = 16


def rank_of(n_records: int) -> float:
    """Return the place in a queue of some records that come now, as if each took a second.

    So a few records pass many, and no stream of small requests holds a large one up for long.
    """
    return time.monotonic() + n_records


class ParserPool:
    """Shares pages among parsing processes."""

    def __init__(self, workers: int, timeout: float, metrics: Metrics) -> None:
        self._pool = OrderedPool(Child(parser.__name__, list[Extracted]) for _ in range(workers))
        self._timeout = timeout
        self._metrics = metrics

    async def run(self) -> None:
        """Start the processes ahead of the first page, and end them once cancelled."""
        if not PYTHON_TWINS:
            logger.info("Formgrove was installed without a C++ compiler, so it parses more slowly")
        try:
            starts = (self._parse([], 0) for _ in self._pool.items)
            await asyncio.gather(*starts, return_exceptions=True)
            await asyncio.Event().wait()
        finally:
            await asyncio.gather(*(child.stop() for child in self._pool.items))

    async def parse_arrivals(self, arrivals: Sequence[Arrival], keep_html: bool) -> None:
        """Give each arrival that needs it its page, or else reject or skip it."""
        for record in (arrival.record for arrival in arrivals):
            if isinstance(record, CrawlRecord) and record.warning:
                logger.warning("%s: %s", record.position, record.warning)
        wanted = [(a, request) for a in arrivals if (request := a.parse_request(keep_html))]
        outcomes = await self.parse([request for _, request in wanted])
        for (arrival, _), outcome in zip(wanted, outcomes, strict=True):
            if isinstance(outcome, str):
                arrival.reject(outcome)
            else:
                arrival.accept(outcome)

    async def parse(self, requests: Sequence[ParseRequest]) -> list[Extracted | str]:
        """Return each page, or the reason why it can't be parsed."""
        return await self._parse_in_groups(requests, _PAGES_PER_REQUEST, rank_of(len(requests)))

    async def _parse_in_groups(
        self, requests: Sequence[ParseRequest], size: int, rank: float
    ) -> list[Extracted | str]:
        groups = (requests[at : at + size] for at in range(0, len(requests), size))
        return [*chain(*await asyncio.gather(*(self._parse(group, rank) for group in groups)))]

    async def _parse(
        self, requests: Sequence[ParseRequest], rank: float, lost_before: bool = False
    ) -> Sequence[Extracted | str]:
        async with self._pool.lend(rank) as child:
            try:
                await child.start()
            except (ChildLost, OSError) as error:
                raise Unavailable(f"no parsing process can be started: {error}") from error
            try:
                return await child.ask(requests, self._timeout)
            except RequestFailed as error:
                cause, is_certain = str(error), True
            except ChildLost as error:
                self._metrics.workers_lost.inc()
                # The process may have been killed through no fault of these pages.
                cause, is_certain = f"parsing the page {error}", lost_before
        if len(requests) != 1:  # One page is to blame, so each is tried alone.
            return await self._parse_in_groups(requests, 1, rank)
        return [cause] if is_certain else await self._parse(requests, rank, lost_before=True)
