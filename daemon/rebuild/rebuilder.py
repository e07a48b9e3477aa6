"""Deciding when rebuilds start, and when their results are published as a generation.

A rebuild clusters the domains, or one site's sections. Its steps, by module:

1. `triggers` says what is due, and `queues` when it may run.
2. `runner` gives a job to one of the `executors`, where `builder` reads and clusters. After a
   small change, a `trial` may show that the domains can stay.
3. `staging` writes the result where no query looks yet.
4. `publishing` swaps it in. Each swap starts a new generation.

`growth` is the share of a site or of the sources that must have changed. 0 means any change.
"""

import asyncio
import functools
import logging
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from formgrove.daemon.assign.live import LiveAssigner
from formgrove.daemon.errors import Unavailable
from formgrove.daemon.meaning.backlog import MeaningBacklog
from formgrove.daemon.metrics.registry import Metrics
from formgrove.daemon.rebuild.due_sites import DueSites
from formgrove.daemon.rebuild.jobs import Recipe
from formgrove.daemon.rebuild.publishing import clear_unserved
from formgrove.daemon.rebuild.queues import RebuildQueue, RebuildReport, size_class
from formgrove.daemon.rebuild.runner import DOMAINS, RebuildRunner
from formgrove.daemon.rebuild.triggers import DriftRebuildLimit, domains_are_due
from formgrove.daemon.settings import Settings
from formgrove.daemon.store.access import Store
from formgrove.daemon.store.drift import awaits_rebuild, newest_source
from formgrove.daemon.store.state import read_state

logger = logging.getLogger(__name__)

_CHECK_EVERY_SECONDS = 1
# How long finished parts wait for slower ones, so that one rebuild is usually one generation.
_PATIENCE_SECONDS = 20
_SIZE_CLASSES = 8
_ANY_CHANGE = 0.0
_HELD_FOR_MEANINGS_SECONDS = 60
_HELD_FOR_INGESTION_SECONDS = 30


class Rebuilder:
    """Starts rebuilds on request, on a timer, and as the store grows or drifts."""

    def __init__(
        self,
        settings: Settings,
        store: Store,
        live: LiveAssigner,
        metrics: Metrics,
        backlog: MeaningBacklog,
        ingestion_is_behind: Callable[[], bool],
    ) -> None:
        self._ingestion_is_behind = ingestion_is_behind
        self._looked_at = time.monotonic()
        self._settings = settings
        self._store = store
        self._runner = RebuildRunner(settings, store, live, metrics, backlog)
        self._encoder = backlog.encoder
        self._held_since: float | None = None
        self._domain_queue = RebuildQueue(self._runner.rebuild_domains)
        self._site_queues = [
            RebuildQueue(functools.partial(self._runner.rebuild_sites, size))
            for size in range(_SIZE_CLASSES)
        ]
        self._running: dict[
            frozenset[asyncio.Task[RebuildReport]], asyncio.Task[RebuildReport]
        ] = {}
        self._due_sites = DueSites(store, settings.section_method)
        self._timer_started = time.monotonic()
        self._stored_problem: str | None = None
        self._drift_limit = DriftRebuildLimit()
        self.asked_through = 0
        """The newest source's id when a whole rebuild was last asked for."""
        metrics.rebuilding.set_function(lambda: self.is_running)

    @property
    def is_running(self) -> bool:
        return bool(self._running)

    @property
    def problem(self) -> str | None:
        """The rebuilds that failed when last tried, before a restart too."""
        failures = [*self._runner.failures.values()]
        others = f"; so did {len(failures) - 1:,} more" * (len(failures) > 1)
        return (
            f"{failures[0]}{others}; older results still serve"
            if failures
            else self._stored_problem
        )

    async def rebuild(self, *, afresh: bool = False) -> asyncio.Task[RebuildReport]:
        """Start on the domains and every changed site. The task ends when they are serving."""
        self.asked_through = await self._store.read(newest_source)
        sizes = {size_class(site.pages) for site in await self._runner.sites_due(_ANY_CHANGE)}
        self._runner.waits_for_meanings = True
        self._runner.starts_afresh |= afresh
        return self._start(
            [self._domain_queue, *(self._site_queues[s] for s in sizes)], _ANY_CHANGE
        )

    async def rebuild_domains(self, *, wait: bool) -> None:
        """Start on the domains alone. A failure is logged, and tried again later."""
        self._runner.waits_for_meanings = True
        rebuild = self._start([self._domain_queue], _ANY_CHANGE)
        if wait:
            await asyncio.shield(rebuild)

    async def recover(self) -> None:
        """Clear away what the last process left half done."""
        self._stored_problem = (await self._store.read(read_state)).rebuild_problem
        await clear_unserved(self._store)

    async def run(self) -> None:
        """Start rebuilds as they fall due. Cancelling this abandons all that are running."""
        try:
            while True:
                await asyncio.sleep(_CHECK_EVERY_SECONDS)
                if self._settings.auto_rebuild:
                    await self._start_what_is_due()
        finally:
            tasks = [task for runs, whole in self._running.items() for task in (*runs, whole)]
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _start_what_is_due(self) -> None:
        on_timer = time.monotonic() - self._timer_started >= self._settings.rebuild_every
        if on_timer:
            self._timer_started = time.monotonic()
        elif self._is_held_for_ingestion():
            return
        self._looked_at = time.monotonic()
        growth = _ANY_CHANGE if on_timer else self._settings.rebuild_growth
        may_start = self._runner.may_start_automatically
        queues = {
            queue
            for size, sites in (await self._due_sites.by_size_class(growth)).items()
            if ((queue := self._site_queues[size]).is_idle or on_timer)
            and any(map(may_start, sites))
        }
        if may_start(DOMAINS) and await self._domains_are_due(growth):
            queues.add(self._domain_queue)
        every_queue = (self._domain_queue, *self._site_queues)
        queues.update(queue for queue in every_queue if queue.retry_growth is not None)
        if queues := {queue for queue in queues if on_timer or queue.is_idle}:
            self._start(queues, growth)

    def _is_held_for_ingestion(self) -> bool:
        """Whether to let changes gather, since a flood of pages would soon outdate any rebuild."""
        is_overdue = time.monotonic() - self._looked_at >= _HELD_FOR_INGESTION_SECONDS
        return self._ingestion_is_behind() and not is_overdue

    async def _domains_are_due(self, growth: float) -> bool:
        recipe, by_meaning = Recipe.of(self._settings), await self._runner.can_use_meaning()
        if await self._is_held_for_meanings(by_meaning):
            return False
        return await self._store.read(domains_are_due, recipe, growth, by_meaning) or (
            self._domain_queue.is_idle
            and await self._store.read(awaits_rebuild)
            and self._drift_limit.take(time.monotonic())
        )

    async def _is_held_for_meanings(self, has_enough: bool) -> bool:
        """Whether an automatic rebuild should wait for the encoder.

        It waits until there are enough meanings, as domains found by words would soon be replaced.
        For a download, or for the rest of a backlog, it waits only a minute.
        """
        has_backlog = (await self._store.read(read_state)).meaning_backlog
        if not self._encoder.is_working or (self._encoder.state == "ready" and not has_backlog):
            self._held_since = None
            return False
        self._held_since = self._held_since or time.monotonic()
        is_within_limit = time.monotonic() - self._held_since < _HELD_FOR_MEANINGS_SECONDS
        return is_within_limit or (self._encoder.state == "ready" and not has_enough)

    def _start(self, queues: Iterable[RebuildQueue], growth: float) -> asyncio.Task[RebuildReport]:
        """Request a run of each queue. Return the task that publishes their results."""
        runs = frozenset(queue.request(growth) for queue in queues)
        if runs not in self._running:
            self._running[runs] = asyncio.create_task(self._publish_as_they_finish(runs))
        return self._running[runs]

    async def _publish_as_they_finish(
        self, runs: frozenset[asyncio.Task[RebuildReport]]
    ) -> RebuildReport:
        report = RebuildReport()
        pending = set(runs)
        try:
            while pending:
                done, pending = await asyncio.wait(pending, timeout=_PATIENCE_SECONDS)
                try:
                    report.failures += await self._runner.publish()
                    for run in done:
                        report.failures += run.result().failures
                        report.remarks += run.result().remarks
                except Exception as error:
                    report.failures.append(f"the rebuild failed: {error}")
                    logger.exception("the rebuild failed")
            await self._store_problem(report)
        finally:
            del self._running[runs]
        return report

    async def _store_problem(self, report: RebuildReport) -> None:
        """Keep the problem in the store, for `status --data` and for the next start."""
        before, self._stored_problem = self._stored_problem, None
        problem = self._stored_problem = self.problem or next(iter(report.failures), None)
        if problem != before:
            with suppress(Unavailable):
                await self._store.write(
                    lambda db: db.execute("UPDATE state SET rebuild_problem = ?", [problem]).close()
                )
