"""The pool of parsing processes. One that crashes or hangs costs the page that it was on."""

import asyncio
import itertools
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NoReturn

from formgrove.daemon.errors import Unavailable
from formgrove.daemon.ingest import parser
from formgrove.daemon.ingest.parser import ParseRequest
from formgrove.daemon.metrics.registry import Metrics
from formgrove.daemon.processes.children import Child, ChildLost, RequestFailed
from formgrove.daemon.store.fetches import Extracted

# Enough that a process never waits for the event loop, and few enough that a page can cut in.
_SENT_AHEAD = 2
SMALL_REQUEST_PAGES = 4


@dataclass(order=True)
class _Job:
    is_bulk: bool
    number: int
    request: ParseRequest = field(compare=False)
    outcome: asyncio.Future[Extracted | str] = field(compare=False)
    lost_before: bool = field(default=False, compare=False)


class ParserPool:
    """Shares pages among parsing processes. Small requests go ahead of bulk ones."""

    def __init__(self, workers: int, timeout: float, metrics: Metrics) -> None:
        self._workers = workers
        self._timeout = timeout
        self._metrics = metrics
        self._queue: asyncio.PriorityQueue[_Job] = asyncio.PriorityQueue()
        self._numbers = itertools.count()

    @property
    def is_busy(self) -> bool:
        """Whether pages are waiting for a process."""
        return not self._queue.empty()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            for _ in range(self._workers):
                tasks.create_task(self._work())

    async def parse(self, requests: Sequence[ParseRequest]) -> list[Extracted | str]:
        """Return each page, or the reason why it can't be parsed."""
        loop = asyncio.get_running_loop()
        is_bulk = len(requests) > SMALL_REQUEST_PAGES
        jobs = [_Job(is_bulk, next(self._numbers), r, loop.create_future()) for r in requests]
        for job in jobs:
            self._queue.put_nowait(job)
        return await asyncio.gather(*(job.outcome for job in jobs))

    async def _work(self) -> NoReturn:
        child = Child(parser.__name__, Extracted)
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

    async def _feed(self, child: Child[Extracted]) -> None:
        """Keep the process busy until it is lost."""
        sent: deque[_Job] = deque()
        while True:
            while not sent or (len(sent) < _SENT_AHEAD and self._queue.qsize() >= self._workers):
                sent.append(await self._queue.get())
                child.send(sent[-1].request)
            job = sent.popleft()
            try:
                _settle(job, await child.receive(self._timeout))
            except RequestFailed as error:
                _settle(job, str(error))
            except ChildLost as error:
                self._metrics.workers_lost.inc()
                # The process may have been killed through no fault of this page.
                if job.lost_before:
                    _settle(job, f"parsing the page {error}")
                else:
                    job.lost_before = True
                    sent.append(job)
                for unanswered in sent:
                    self._queue.put_nowait(unanswered)
                return

    async def _refuse_waiting_pages(self, error: Exception) -> None:
        while not self._queue.empty():
            if not (outcome := self._queue.get_nowait().outcome).done():
                outcome.set_exception(Unavailable(f"no parsing process can be started: {error}"))
        await asyncio.sleep(1)


def _settle(job: _Job, outcome: Extracted | str) -> None:
    if not job.outcome.done():
        job.outcome.set_result(outcome)
