"""The store, the pipeline and the rebuilder, running together. Inlets and the API sit on top."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import TypeAlias

from formgrove.daemon.change_feed import ChangeFeed
from formgrove.daemon.drift_monitor import DriftMonitor
from formgrove.daemon.errors import Unavailable
from formgrove.daemon.ingest.pipeline import Pipeline
from formgrove.daemon.meaning.backlog import MeaningBacklog
from formgrove.daemon.metrics import Metrics
from formgrove.daemon.queries.meaning_index import MeaningIndex
from formgrove.daemon.rebuild.rebuilder import Rebuilder
from formgrove.daemon.settings import Settings
from formgrove.daemon.store.access import Store
from formgrove.daemon.store.live import LiveAssigner
from formgrove.daemon.store.meanings import set_awaiting
from formgrove.daemon.store.retention import keep_ageing_out
from formgrove.daemon.taxonomy import TaxonomyWatcher

logger = logging.getLogger(__name__)

_RESTART_AFTER_SECONDS = 5

Loop: TypeAlias = Callable[[], Coroutine[None, None, object]]


class Engine:
    def __init__(self, settings: Settings, store: Store) -> None:
        self.settings = settings
        self.store = store
        self.metrics = Metrics()
        self.live = LiveAssigner()
        self.backlog = MeaningBacklog(settings, store, self.live, self.metrics)
        self.encoder = self.backlog.encoder
        self.meaning_index = MeaningIndex()
        self.taxonomy = TaxonomyWatcher(store, settings.taxonomy) if settings.taxonomy else None
        self.pipeline = Pipeline(settings, store, self.live, self.metrics, self.backlog)
        self.rebuilder = Rebuilder(settings, store, self.live, self.metrics, self.backlog)
        self.drift = DriftMonitor(
            store, lambda: self.rebuilder.asked_through, lambda: self.encoder.is_working
        )
        self.changes = ChangeFeed(store, settings.changes_topic)
        self.checks: list[Callable[[], str | None]] = [lambda: store.problem]
        """Each says why the daemon is not ready, or gives None."""
        self.metrics.ready.set_function(lambda: not self.problems())

    def problems(self) -> list[str]:
        return [problem for check in self.checks if (problem := check())]

    def warnings(self) -> list[str]:
        """What is wrong, but leaves the daemon ready."""
        return [part.problem for part in (self.encoder, self.taxonomy) if part and part.problem]

    def loops(self) -> list[Loop]:
        loops: list[Loop] = [
            self.pipeline.parsers.run,
            self.rebuilder.run,
            self.drift.run,
            self.store.probe_while_failing,
            self.changes.keep_up,
            self.changes.keep_forgetting,
        ]
        if self.encoder.model:
            loops += [self.encoder.run, self.backlog.run, self._keep_index_loaded]
        if self.taxonomy:
            loops.append(self.taxonomy.run)
        if retain := self.settings.retain:
            loops.append(lambda: keep_ageing_out(self.store, retain))
        return loops

    async def _keep_index_loaded(self) -> None:
        """Like any loop it is run again and again, so no search has to read many meanings."""
        await self.store.read(self.meaning_index.refresh)


@asynccontextmanager
async def running_engine(settings: Settings) -> AsyncIterator[Engine]:
    with Store.open(settings.data) as store:
        engine = Engine(settings, store)
        with suppress(Unavailable):  # On a full disk, queries can still be answered.
            await engine.rebuilder.recover()
            await store.write(set_awaiting, engine.encoder.is_working)
            if engine.taxonomy:
                await engine.taxonomy.apply()
        async with AsyncExitStack() as stack:
            for loop in engine.loops():
                await stack.enter_async_context(in_background(loop))
            yield engine


@asynccontextmanager
async def in_background(run: Loop) -> AsyncIterator[None]:
    """Keep a loop running for the length of the block, starting it again if it fails."""

    async def keep_running() -> None:
        while True:
            try:
                await run()
            except Exception:
                logger.exception("%s failed, and will start again", run.__qualname__)
            await asyncio.sleep(_RESTART_AFTER_SECONDS)

    task = asyncio.create_task(keep_running())
    try:
        yield
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)
