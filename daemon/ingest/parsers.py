"""The pool of parsing processes. One that crashes or hangs costs the page that it was on."""

import asyncio
import itertools
import logging
import math
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NoReturn

from formgrove.daemon.errors import Unavailable
from formgrove.daemon.ingest import parser
from formgrove.daemon.ingest.parser import Parsed, ParseRequest
from formgrove.daemon.metrics.registry import Metrics
from formgrove.daemon.processes.children import Child, ChildLost, RequestFailed
from formgrove.models.pages.native import PYTHON_TWINS

logger = logging.getLogger(__name__)

# Enough that a process never waits for the event loop, and few enough that a page can cut in.
_SENT_AHEAD = 2
# Long batches take less time a page, but a small request must wait for those that are sent.
_LONG_BATCH, _SHORT_BATCH = 16, 2
_SHORT_FOR_SECONDS = 60
_LARGEST_IN_A_BATCH = 256 * 1024
# glibc would give the memory back after each batch, and fetch it again for the next.
_SPARE_HEAP_BYTES = 8 << 20
SMALL_REQUEST_PAGES = 4


@dataclass(order=True)
class _Job:
    is_bulk: bool
    number: int
    request: ParseRequest = field(compare=False)
    outcome: asyncio.Future[Parsed | str] = field(compare=False)
    goes_alone: bool = field(default=False, compare=False)
    lost_before: bool = field(default=False, compare=False)

    @property
    def may_share(self) -> bool:
        """Whether it may go in a batch with others."""
        return self.is_bulk and not self.goes_alone and len(self.request.html) < _LARGEST_IN_A_BATCH


class ParserPool:
    """Shares pages among parsing processes. Small requests go ahead of bulk ones."""

    def __init__(self, workers: int, timeout: float, metrics: Metrics) -> None:
        self._workers = workers
        self._timeout = timeout
        self._metrics = metrics
        self._queue: asyncio.PriorityQueue[_Job] = asyncio.PriorityQueue()
        self._numbers = itertools.count()
        self._waited_at = -math.inf
        self._unanswered = 0
        self._short_until = -math.inf

    @property
    def waited_at(self) -> float:
        """Now, if more than a few pages are still to be parsed, and else when some last queued."""
        return time.monotonic() if self._unanswered > SMALL_REQUEST_PAGES else self._waited_at

    async def run(self) -> None:
        if not PYTHON_TWINS:
            logger.info("Formgrove was installed without a C++ compiler, so it parses more slowly")
        async with asyncio.TaskGroup() as tasks:
            for _ in range(self._workers):
                tasks.create_task(self._work())

    def expect_small_requests(self) -> None:
        """Keep batches short for a while, so that a client's few pages need not wait long."""
        self._short_until = time.monotonic() + _SHORT_FOR_SECONDS

    async def parse(self, requests: Sequence[ParseRequest]) -> list[Parsed | str]:
        """Return each page, or the reason why it can't be parsed."""
        loop = asyncio.get_running_loop()
        is_bulk = len(requests) > SMALL_REQUEST_PAGES
        jobs = [_Job(is_bulk, next(self._numbers), r, loop.create_future()) for r in requests]
        for job in jobs:
            self._queue.put_nowait(job)
        self._unanswered += len(jobs)
        try:
            return await asyncio.gather(*(job.outcome for job in jobs))
        finally:
            self._unanswered -= len(jobs)

    async def _work(self) -> NoReturn:
        child = Child(parser.__name__, list[Parsed], MALLOC_TOP_PAD_=str(_SPARE_HEAP_BYTES))
        try:
            while True:
                try:
                    await child.start()
                except (ChildLost, OSError) as error:
                    await self._refuse_waiting_pages(error)
                else:
                    await self._feed(child)
        finally:
            await child.stop()

    async def _feed(self, child: Child[list[Parsed]]) -> None:
        """Keep the process busy until it is lost."""
        sent: deque[list[_Job]] = deque()
        while True:
            while not sent or (len(sent) < _SENT_AHEAD and self._queue.qsize() >= self._workers):
                sent.append(await self._take_batch())
                child.send([job.request for job in sent[-1]])
            batch = sent.popleft()
            if self._queue.qsize() > SMALL_REQUEST_PAGES:
                self._waited_at = time.monotonic()
            try:
                for job, parsed in zip(batch, await child.receive(self._timeout), strict=True):
                    _settle(job, parsed)
            except RequestFailed as error:
                if len(batch) > 1:  # One page is to blame, so each is tried alone.
                    self._try_again_alone(batch)
                else:
                    _settle(batch[0], str(error))
            except ChildLost as error:
                self._metrics.workers_lost.inc()
                # The process may have been killed through no fault of these pages.
                if batch[0].lost_before:
                    _settle(batch[0], f"parsing the page {error}")
                else:
                    batch[0].lost_before = len(batch) == 1
                    self._try_again_alone(batch)
                for unanswered in itertools.chain(*sent):
                    self._queue.put_nowait(unanswered)
                return

    async def _take_batch(self) -> list[_Job]:
        """Take the next page, and with a bulk one, up to this process's share of those waiting."""
        batch = [await self._queue.get()]
        most = _SHORT_BATCH if time.monotonic() < self._short_until else _LONG_BATCH
        size = min(most, self._queue.qsize() // self._workers)
        while batch[0].may_share and len(batch) < size:
            if not (job := self._queue.get_nowait()).may_share:
                self._queue.put_nowait(job)
                break
            batch.append(job)
        return batch

    def _try_again_alone(self, batch: list[_Job]) -> None:
        for job in batch:
            job.goes_alone = True
            job.request.store_folder = None  # Loading the models may be what took too long.
            self._queue.put_nowait(job)

    async def _refuse_waiting_pages(self, error: Exception) -> None:
        while not self._queue.empty():
            if not (outcome := self._queue.get_nowait().outcome).done():
                outcome.set_exception(Unavailable(f"no parsing process can be started: {error}"))
        await asyncio.sleep(1)


def _settle(job: _Job, outcome: Parsed | str) -> None:
    if not job.outcome.done():
        job.outcome.set_result(outcome)
