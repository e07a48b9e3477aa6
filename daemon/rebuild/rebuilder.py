"""When rebuilds start, and when their results become a generation."""

import asyncio
import functools
import logging
import time
from collections.abc import Iterable

from formgrove.daemon.meaning.backlog import MeaningBacklog
from formgrove.daemon.metrics import Metrics
from formgrove.daemon.rebuild.jobs import Recipe
from formgrove.daemon.rebuild.lanes import Lane, Notes, size_class
from formgrove.daemon.rebuild.publishing import clear_unserved
from formgrove.daemon.rebuild.triggers import DriftRation, domains_are_due
from formgrove.daemon.rebuild.workshop import DOMAINS, Workshop
from formgrove.daemon.settings import Settings
from formgrove.daemon.store.access import Store
from formgrove.daemon.store.drift import awaits_rebuild, newest_source
from formgrove.daemon.store.live import LiveAssigner
from formgrove.daemon.store.state import read_state

logger = logging.getLogger(__name__)

_CHECK_EVERY_SECONDS = 1
# How long finished parts wait for slower ones, so that one rebuild is usually one generation.
_PATIENCE_SECONDS = 20
_SIZE_CLASSES = 8
_ANY_CHANGE = 0.0
_HELD_FOR_MEANINGS_SECONDS = 60


class Rebuilder:
    def __init__(
        self,
        settings: Settings,
        store: Store,
        live: LiveAssigner,
        metrics: Metrics,
        backlog: MeaningBacklog,
    ) -> None:
        self._settings = settings
        self._store = store
        self._workshop = Workshop(settings, store, live, metrics, backlog)
        self._encoder = backlog.encoder
        self._held_since: float | None = None
        self._domain_lane = Lane(self._workshop.rebuild_domains)
        self._site_lanes = [
            Lane(functools.partial(self._workshop.rebuild_sites, size))
            for size in range(_SIZE_CLASSES)
        ]
        self._running: dict[frozenset[asyncio.Task[Notes]], asyncio.Task[Notes]] = {}
        self._timer_started = time.monotonic()
        self._drift_ration = DriftRation()
        self.asked_through = 0
        """The newest source's id when a whole rebuild was last asked for."""
        metrics.rebuilding.set_function(lambda: self.is_running)

    @property
    def is_running(self) -> bool:
        return bool(self._running)

    async def rebuild(self) -> asyncio.Task[Notes]:
        """Start on the domains and every changed site. The task ends when they are serving."""
        self.asked_through = await self._store.read(newest_source)
        sizes = {size_class(site.pages) for site in await self._workshop.sites_due(_ANY_CHANGE)}
        self._workshop.waits_for_meanings = True
        return self._start([self._domain_lane, *(self._site_lanes[s] for s in sizes)], _ANY_CHANGE)

    async def rebuild_domains(self, *, wait: bool) -> None:
        """Start on the domains alone. A failure is logged, and tried again later."""
        self._workshop.waits_for_meanings = True
        rebuild = self._start([self._domain_lane], _ANY_CHANGE)
        if wait:
            await asyncio.shield(rebuild)

    async def recover(self) -> None:
        """Clear away what the last process left half done."""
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
        growth = _ANY_CHANGE if on_timer else self._settings.rebuild_growth
        may_start = self._workshop.may_start_unasked
        sites = await self._workshop.sites_due(growth)
        lanes = {self._site_lanes[size_class(s.pages)] for s in sites if may_start(s.id)}
        if may_start(DOMAINS) and await self._domains_are_due(growth):
            lanes.add(self._domain_lane)
        every_lane = (self._domain_lane, *self._site_lanes)
        lanes.update(lane for lane in every_lane if lane.owed_growth is not None)
        if lanes := {lane for lane in lanes if on_timer or lane.is_rested}:
            self._start(lanes, growth)

    async def _domains_are_due(self, growth: float) -> bool:
        recipe, by_meaning = Recipe.of(self._settings), await self._workshop.can_use_meaning()
        if await self._is_held_for_meanings(by_meaning):
            return False
        return await self._store.read(domains_are_due, recipe, growth, by_meaning) or (
            self._domain_lane.is_rested
            and await self._store.read(awaits_rebuild)
            and self._drift_ration.take(time.monotonic())
        )

    async def _is_held_for_meanings(self, has_enough: bool) -> bool:
        """Whether an unasked rebuild should wait for the encoder.

        It waits until there are enough meanings, as domains found by words would soon be replaced.
        For a download, or for the rest of a backlog, it waits only a minute.
        """
        has_backlog = (await self._store.read(read_state)).meaning_backlog
        if not self._encoder.is_working or (self._encoder.state == "ready" and not has_backlog):
            self._held_since = None
            return False
        self._held_since = self._held_since or time.monotonic()
        is_patient = time.monotonic() - self._held_since < _HELD_FOR_MEANINGS_SECONDS
        return is_patient or (self._encoder.state == "ready" and not has_enough)

    def _start(self, lanes: Iterable[Lane], growth: float) -> asyncio.Task[Notes]:
        runs = frozenset(lane.request(growth) for lane in lanes)
        if runs not in self._running:
            self._running[runs] = asyncio.create_task(self._publish_as_they_finish(runs))
        return self._running[runs]

    async def _publish_as_they_finish(self, runs: frozenset[asyncio.Task[Notes]]) -> Notes:
        notes = Notes()
        pending = set(runs)
        try:
            while pending:
                done, pending = await asyncio.wait(pending, timeout=_PATIENCE_SECONDS)
                try:
                    notes.failures += await self._workshop.publish()
                    for run in done:
                        notes.failures += run.result().failures
                        notes.remarks += run.result().remarks
                except Exception as error:
                    notes.failures.append(f"the rebuild failed: {error}")
                    logger.exception("the rebuild failed")
        finally:
            del self._running[runs]
        return notes
