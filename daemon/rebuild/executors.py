"""Where rebuilds run: in child processes, or on a Dask cluster."""

import asyncio
import uuid
from typing import TypeVar

import msgspec

from formgrove.daemon.errors import Unavailable
from formgrove.daemon.processes.children import Child, RequestFailed
from formgrove.daemon.processes.loops import cancel
from formgrove.daemon.rebuild import builder
from formgrove.daemon.rebuild.orders import (
    Describe,
    DomainJob,
    Order,
    Outcome,
    Progress,
    Round,
    SiteJob,
)

Built = TypeVar("Built")

_CLIENT = "formgrove.daemon.rebuild.dask_client"  # Importing it would import Dask.
# One runs while the next is on its way.
_JOBS_PER_THREAD = 2
# The scheduler holds the snapshot of every job in flight.
_MOST_JOBS = 256
_MOST_PAGES = 500_000
# Results wait while the client reads snapshots.
_ORDERS_PER_ROUND = 8
_SHORTEST_ROUND_TIMEOUT_SECONDS = 600


class ClusterOutage(Unavailable):
    """The Dask cluster can't be used, so any other job would fail too."""


class LocalProcesses:
    """Builds each job in a child process, which is kept for the next job until `aclose`."""

    def __init__(self) -> None:
        self._idle: list[Child[msgspec.Raw]] = []

    async def build(
        self, job: DomainJob | SiteJob | Describe, kind: type[Built], timeout: float
    ) -> Built:
        child = self._idle.pop() if self._idle else Child(builder.__name__, msgspec.Raw)
        try:
            return msgspec.msgpack.decode(await child.ask(job, timeout), type=kind)
        finally:
            self._idle.append(child)

    async def aclose(self) -> None:
        idle, self._idle = self._idle, []
        await asyncio.gather(*(child.stop() for child in idle))


class DaskCluster:
    """Builds jobs on a Dask cluster, through a child process that holds the client.

    Connects at the first job. Closing it cancels whatever is in flight.
    """

    def __init__(self, address: str) -> None:
        self._address = address
        self._client = Child(_CLIENT, Progress)
        self._threads = 0
        self._unsent: list[Order] = []
        self._awaited: dict[str, asyncio.Future[Outcome]] = {}
        self._timeout: float = _SHORTEST_ROUND_TIMEOUT_SECONDS
        self._rounds: asyncio.Task[None] | None = None

    def most_at_once(self, pages: int) -> int:
        """How many sites of this size may be in flight, with the workers there are now."""
        most = min(_JOBS_PER_THREAD * self._threads, _MOST_JOBS, _MOST_PAGES // max(pages, 1))
        return max(most, 1)

    async def build(self, job: DomainJob | SiteJob, kind: type[Built], timeout: float) -> Built:
        subject = "domains" if isinstance(job, DomainJob) else "site"
        key = f"formgrove-{subject}-{uuid.uuid4().hex}"
        awaited = self._awaited[key] = asyncio.get_running_loop().create_future()
        self._unsent.append(Order(key, job, timeout))
        self._timeout = max(self._timeout, timeout)
        if self._rounds is None or self._rounds.done():
            self._rounds = asyncio.create_task(self._run_rounds())
        outcome = await awaited
        if outcome.failure:
            raise RequestFailed(outcome.failure)
        return msgspec.msgpack.decode(outcome.built, type=kind)

    async def aclose(self) -> None:
        rounds, client = self._rounds, self._client
        self._rounds, self._client = None, Child(_CLIENT, Progress)  # For any new job.
        if rounds:
            await cancel(rounds)
        await client.stop()

    async def _run_rounds(self) -> None:
        try:
            while self._awaited:
                await self._run_round()
        except Exception as error:
            await self._client.stop()
            outage = ClusterOutage(f"the Dask cluster at {self._address} can't be used: {error}")
            for awaited in self._awaited.values():
                if not awaited.done():
                    awaited.set_exception(outage)
            self._unsent, self._awaited, self._threads = [], {}, 0

    async def _run_round(self) -> None:
        orders, self._unsent = self._unsent[:_ORDERS_PER_ROUND], self._unsent[_ORDERS_PER_ROUND:]
        progress = await self._client.ask(Round(self._address, orders), self._timeout)
        self._threads = progress.threads
        for outcome in progress.outcomes:
            if not (awaited := self._awaited.pop(outcome.key)).done():
                awaited.set_result(outcome)
        if progress.outage:
            raise RequestFailed(progress.outage)
