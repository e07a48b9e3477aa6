"""The store, the pipeline and the rebuilder, running together. Inlets and the API sit on top."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from formgrove.daemon.assign.live import LiveAssigner
from formgrove.daemon.drift.monitor import DriftMonitor
from formgrove.daemon.edits.taxonomy import TaxonomyWatcher
from formgrove.daemon.errors import Unavailable
from formgrove.daemon.feed.changes import ChangeFeed
from formgrove.daemon.ingest.pipeline import Pipeline
from formgrove.daemon.ingest.reextraction import Reextractor
from formgrove.daemon.meaning.backlog import MeaningBacklog
from formgrove.daemon.metrics.registry import Metrics
from formgrove.daemon.processes.loops import Loop, in_background
from formgrove.daemon.queries.meaning_index import MeaningIndex
from formgrove.daemon.rebuild.rebuilder import Rebuilder
from formgrove.daemon.settings import Settings
from formgrove.daemon.store.access import Store
from formgrove.daemon.store.meanings import set_awaiting
from formgrove.daemon.store.outdated import queue_outdated
from formgrove.daemon.upkeep.retention import keep_ageing_out


class Engine:
    """The daemon's parts, built around one store and wired to each other."""

    def __init__(self, settings: Settings, store: Store) -> None:
        self.settings = settings
        self.store = store
        self.metrics = Metrics()
        self.live = LiveAssigner()
        self.backlog = MeaningBacklog(
            settings, store, self.live, self.metrics, lambda: self.pipeline.is_behind
        )
        self.encoder = self.backlog.encoder
        self.meaning_index = MeaningIndex()
        self.taxonomy = TaxonomyWatcher(store, settings.taxonomy) if settings.taxonomy else None
        self.pipeline: Pipeline = Pipeline(settings, store, self.live, self.metrics, self.backlog)
        self.reextractor = Reextractor(store, self.pipeline.parsers, self.live)
        self.rebuilder = Rebuilder(
            settings, store, self.live, self.metrics, self.backlog, lambda: self.pipeline.is_behind
        )
        self.drift = DriftMonitor(
            store, lambda: self.rebuilder.asked_through, lambda: self.encoder.is_working
        )
        self.changes = ChangeFeed(store, settings.changes_topic)
        self.checks: list[Callable[[], str | None]] = [lambda: store.problem]
        """Readiness checks. Each says why the daemon is not ready, or gives None."""
        self.cautions: list[Callable[[], str | None]] = [
            lambda: store.warning,
            lambda: self.encoder.problem,
            lambda: self.taxonomy.problem if self.taxonomy else None,
            lambda: self.rebuilder.problem,
        ]
        """As `checks`, for what is wrong but leaves the daemon ready."""
        self.metrics.ready.set_function(lambda: not self.problems())
        self.metrics.watch_store(store)

    def problems(self) -> list[str]:
        """Return the reasons why the daemon is not ready, if any."""
        return [problem for check in self.checks if (problem := check())]

    def warnings(self) -> list[str]:
        """What is wrong, but leaves the daemon ready."""
        return [warning for caution in self.cautions if (warning := caution())]

    def loops(self) -> list[Loop]:
        """Return the background loops that must run for as long as the engine does."""
        loops: list[Loop] = [
            self.pipeline.parsers.run,
            self.reextractor.run,
            self.rebuilder.run,
            self.drift.run,
            self.store.probe_while_failing,
            self.store.watch_log,
            self.store.keep_erasing,
            self.store.keep_looking_for_damage,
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
        """Load new meanings into the search index ahead of searches. It is run repeatedly."""
        await self.store.read(self.meaning_index.refresh)


@asynccontextmanager
async def running_engine(settings: Settings) -> AsyncIterator[Engine]:
    """Open the store, clear what a crash left, and run the engine's loops during the block."""
    with Store.open(settings.data) as store:
        engine = Engine(settings, store)
        await store.look_for_damage()
        with suppress(Unavailable):  # On a full or damaged disk, queries can still be answered.
            await store.write(queue_outdated)
            await engine.rebuilder.recover()
            await store.write(set_awaiting, engine.encoder.is_working)
            if engine.taxonomy:
                await engine.taxonomy.apply()
        async with AsyncExitStack() as stack:
            for loop in engine.loops():
                await stack.enter_async_context(in_background(loop))
            yield engine
