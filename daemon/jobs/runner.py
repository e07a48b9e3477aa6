"""Running the jobs that are due or asked for. It alone knows of time, order, retries and slots."""

import asyncio
import logging
import math
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import TypeAlias

from formgrove.daemon.answers.operations import JobStatus
from formgrove.daemon.errors import Unavailable
from formgrove.daemon.jobs.due import Due
from formgrove.daemon.jobs.table import KINDS, Job
from formgrove.daemon.kinds import JobKind
from formgrove.daemon.processes.children import ChildLost, RequestFailed
from formgrove.daemon.processes.loops import cancel

logger = logging.getLogger(__name__)

# Asking what is due gets a fiftieth of the time, within these pauses in seconds.
_SHORTEST_PAUSE, _LONGEST_PAUSE, _PAUSE_PER_SECOND = 0.5, 3, 50
_LONGEST_OUTAGE_PAUSE_SECONDS = 30
_SHOWN_OF_A_KIND = 20


@dataclass(eq=False)
class Run:
    """One run of a job, from when it falls due until it has ended."""

    due: Due
    is_asked: bool = False
    since: float = field(default_factory=time.monotonic)
    waits_for: str = ""
    worked: float | None = None
    """Its seconds of work, once it has left its slot."""
    has_more: bool = False
    error: Exception | None = None
    remarks: list[str] = field(default_factory=list)
    ended: asyncio.Event = field(default_factory=asyncio.Event)


Step: TypeAlias = Callable[[Run], Awaitable[object]]
"""Does a job, or a short step of it. It returns True if there is more to do."""


class JobRunner:
    """Starts each job when nothing holds it back. No job runs twice at once."""

    def __init__(self, look: Callable[[], Awaitable[Iterable[Due]]]) -> None:
        self.steps: dict[JobKind, Step] = {}
        self.slots = {kind: pace.slots for kind, pace in KINDS.items()}
        self.last_ended: dict[Job, float] = {}
        self.failures: dict[Job, Exception] = {}
        """The jobs that failed when last tried."""
        self._look = look
        self._asked: dict[JobKind, dict[Job, Run]] = {kind: {} for kind in KINDS}
        self._due: dict[JobKind, dict[Job, Run]] = {kind: {} for kind in KINDS}
        self._found: dict[Job, Due] = {}
        self._running: dict[Job, tuple[Run, asyncio.Task[None]]] = {}
        self._working: Counter[JobKind] = Counter()
        self._rested_at: dict[Job, float] = {}
        self._retry_at: dict[Job | JobKind, float] = {}
        self._look_now = asyncio.Event()
        self._is_stopping = False

    async def run(self) -> None:
        """Start jobs as they fall due. Cancelling this abandons all that are running."""
        try:
            while True:
                started = time.monotonic()
                self._look_now.clear()
                try:
                    self._queue(await self._look(), started)
                except Exception:
                    logger.exception("looking for due jobs failed")
                pause = max(_PAUSE_PER_SECOND * (time.monotonic() - started), _SHORTEST_PAUSE)
                with suppress(TimeoutError):
                    async with asyncio.timeout(min(pause, _LONGEST_PAUSE)):
                        await self._look_now.wait()
        finally:
            self._is_stopping = True
            await cancel(*(task for _, task in self._running.values()))

    def ask(self, job: Job, reason: str = "it was asked for") -> Run:
        """Return a run that will see all that is stored now. It waits only for a slot."""
        self._due[job.kind].pop(job, None)
        run = self._asked[job.kind].setdefault(job, Run(Due(job, reason), is_asked=True))
        self._start(job.kind)
        return run

    async def finish(self, kind: JobKind) -> None:
        """Run a job's steps until there are no more, or one fails."""
        has_more = True
        while has_more:
            await (run := self.ask(Job(kind))).ended.wait()
            has_more = run.has_more

    def leave_slot(self, run: Run, waits_for: str = "") -> None:
        """Let the next job of its kind start, as this one has only to wait from now on."""
        run.waits_for, kind = waits_for, run.due.job.kind
        if run.worked is None:
            run.worked = time.monotonic() - run.since
            self._working[kind] -= 1
            self._start(kind)
            if waits_for and not self._working[kind]:
                self._look_now.set()

    def is_working(self, *kinds: JobKind) -> bool:
        return any(self._working[kind] for kind in kinds)

    def is_running(self, *kinds: JobKind) -> bool:
        return any(job.kind in kinds for job in self._running)

    def report(self) -> list[JobStatus]:
        """Return what runs and what waits, with up to 20 of each kind."""
        statuses = []
        for kind in KINDS:
            running = (run for job, (run, _) in self._running.items() if job.kind == kind)
            runs = chain(running, self._asked[kind].values(), self._due[kind].values())
            for run in islice(runs, _SHOWN_OF_A_KIND):
                job, seconds = run.due.job, round(time.monotonic() - run.since, 1)
                is_started = job in self._running and self._running[job][0] is run
                waits_for = run.waits_for if is_started else self._hold(run) or "its turn"
                statuses.append(
                    JobStatus(*job, str(job), run.due.reason, waits_for or None, seconds)
                )
        return statuses

    def _queue(self, jobs: Iterable[Due], as_of: float) -> None:
        """Replace the due jobs. Those that were due before keep their places."""
        found = self._found = {due.job: due for due in jobs}
        for queue in self._due.values():
            for job in queue.keys() - found.keys():
                del queue[job]
        for job, due in found.items():
            # A run that has ended since the store was read may have done what was due.
            is_handled = job in self._running or self.last_ended.get(job, 0) > as_of
            if not (is_handled or job in self._asked[job.kind]):
                self._due[job.kind].setdefault(job, Run(due)).due = due
        self._rested_at = {job: at for job, at in self._rested_at.items() if at > as_of - 3600}
        self.last_ended = {j: at for j, at in self.last_ended.items() if not j.subject}
        for kind in KINDS:
            self._start(kind)

    def _start(self, kind: JobKind) -> None:
        """Start the kind's first runs that nothing holds back, while it has free slots."""
        free = 0 if self._is_stopping or kind not in self.steps else self.slots[kind]
        runs = chain(self._asked[kind].values(), self._due[kind].values())
        ready = (run for run in runs if not self._hold(run))
        for run in [*islice(ready, max(0, free - self._working[kind]))]:
            del (self._asked if run.is_asked else self._due)[kind][run.due.job]
            run.since = time.monotonic()
            self._working[kind] += 1
            self._running[run.due.job] = run, asyncio.create_task(self._do(run))

    def _hold(self, run: Run) -> str:
        """Say what a run must wait for, beside a free slot."""
        job, now = run.due.job, time.monotonic()
        if job in self._running:
            return "its last run to end"
        if run.is_asked:
            return ""
        if now < (retry_at := max(self._retry_at.get(key, 0) for key in (job, job.kind))):
            return f"a retry in {retry_at - now:.0f} s"
        if now < (rested_at := self._rested_at.get(job, 0)):
            return f"a rest of {rested_at - now:.0f} s after its last run"
        return run.due.waits_for if now - run.since < run.due.patience else ""

    async def _do(self, run: Run) -> None:
        job, pace = run.due.job, KINDS[run.due.job.kind]
        try:
            run.has_more = await self.steps[job.kind](run) is True
            self.failures.pop(job, None)
            self._retry_at.pop(job, None)
        except Exception as error:
            self._fail(run, error)
        finally:
            now = self.last_ended[job] = time.monotonic()
            del self._running[job]
            self.leave_slot(run)
            unrested_since = max(self._rested_at.get(job, -math.inf), now - pace.rest)
            self._rested_at[job] = unrested_since + pace.rest * (run.worked or 0)
            if run.has_more and job in self._found and job not in self._asked[job.kind]:
                self._due[job.kind][job] = Run(self._found[job])
            run.ended.set()
            self._start(job.kind)

    def _fail(self, run: Run, error: Exception) -> None:
        job, retry = run.due.job, KINDS[run.due.job.kind].retry
        if str(self.failures.get(job)) != str(error) and error not in self.failures.values():
            is_foreseen = isinstance(error, (ChildLost, RequestFailed, Unavailable, OSError))
            logger.error("%s failed: %s", job, error, exc_info=None if is_foreseen else error)
        run.error = self.failures[job] = error
        if not isinstance(error, Unavailable):
            self._retry_at[job] = time.monotonic() + retry
            return
        # The store or the cluster is to blame, so every other subject would fail too.
        self._retry_at[job.kind] = time.monotonic() + min(retry, _LONGEST_OUTAGE_PAUSE_SECONDS)
        while self._asked[job.kind]:
            other, abandoned = self._asked[job.kind].popitem()
            abandoned.error = self.failures[other] = error
            abandoned.ended.set()
