"""Queues of rebuilds, which run independently of each other.

The domains have a queue, and so has each order of magnitude of site. A huge site holds up only
other huge sites.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

# Rebuilds that start by themselves take at most a quarter of a queue's time.
_PAUSE_PER_SECOND_OF_WORK = 3
_SHORTEST_PAUSE_SECONDS = 2
_PAUSE_AFTER_OUTAGE_SECONDS = 30


def size_class(pages: int) -> int:
    """Return the number of a site's queue: 0 under 1,000 pages, 1 under 10,000, and so on."""
    return max(0, len(str(pages)) - 3)


@dataclass
class RebuildReport:
    """A rebuild's failures, and its remarks for the operator."""

    failures: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    is_cut_short: bool = False
    """The cluster failed, and the pause of the run was not tried."""


class RebuildQueue:
    """Runs one job at a time. Requests that come meanwhile share the next run."""

    def __init__(self, job: Callable[[float], Awaitable[RebuildReport]]) -> None:
        self._job = job
        self._lock = asyncio.Lock()
        self._next: asyncio.Task[RebuildReport] | None = None
        self._next_growth = 0.0
        self._paused_until = 0.0
        self.retry_growth: float | None = None
        """The `growth` of a run that a cluster outage cut short, until it has been run again."""

    @property
    def is_idle(self) -> bool:
        """Whether nothing is running or waiting, and the pause after the last run is over."""
        return not (self._next or self._lock.locked()) and time.monotonic() >= self._paused_until

    def request(self, growth: float) -> asyncio.Task[RebuildReport]:
        """Return a run that will see all that is stored now."""
        if self._next is None:
            self._next, self._next_growth = asyncio.create_task(self._run()), growth
        self._next_growth = min(self._next_growth, growth)
        return self._next

    async def _run(self) -> RebuildReport:
        async with self._lock:
            self._next = None
            started = time.monotonic()
            growth = self._next_growth
            if self.retry_growth is not None:
                growth, self.retry_growth = min(growth, self.retry_growth), None
            try:
                report = await self._job(growth)
            finally:
                pause = _PAUSE_PER_SECOND_OF_WORK * (time.monotonic() - started)
                self._paused_until = time.monotonic() + max(pause, _SHORTEST_PAUSE_SECONDS)
            if report.is_cut_short:
                self.retry_growth = growth
                self._paused_until = time.monotonic() + _PAUSE_AFTER_OUTAGE_SECONDS
            return report
