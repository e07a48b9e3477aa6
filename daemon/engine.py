"""The store, the pipeline and the jobs, running together. Inlets and the API sit on top."""

import time
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import aclosing, asynccontextmanager, suppress

from formgrove.daemon.answers.operations import StoreStatus
from formgrove.daemon.assign.live import LiveAssigner
from formgrove.daemon.drift.monitor import DriftMonitor
from formgrove.daemon.edits.taxonomy import TaxonomyWatcher
from formgrove.daemon.errors import Unavailable
from formgrove.daemon.feed.changes import ChangeFeed
from formgrove.daemon.ingest.pipeline import Pipeline
from formgrove.daemon.ingest.reextraction import renew_some
from formgrove.daemon.jobs.due import Due, Facts, due
from formgrove.daemon.jobs.runner import JobRunner, Run
from formgrove.daemon.jobs.stored_facts import StoredFacts, read_facts, sites_due
from formgrove.daemon.jobs.table import Job
from formgrove.daemon.meaning.backlog import MeaningBacklog
from formgrove.daemon.metrics.registry import Metrics
from formgrove.daemon.processes.loops import in_background
from formgrove.daemon.queries.sources.meaning_index import MeaningIndex
from formgrove.daemon.queries.status import store_status
from formgrove.daemon.rebuild.publishing import clear_unserved
from formgrove.daemon.rebuild.rebuilder import Rebuilder
from formgrove.daemon.settings import Settings
from formgrove.daemon.steering.links import LinkScorer
from formgrove.daemon.steering.targets import Targets
from formgrove.daemon.store.file.access import Store
from formgrove.daemon.store.pages.outdated import queue_outdated
from formgrove.daemon.store.sources.meanings import set_awaiting
from formgrove.daemon.store.state import StoreState, read_state, record_problems
from formgrove.daemon.upkeep.retention import age_out

_LOOK_FOR_DAMAGE_SECONDS = 10


class Engine:
    """The daemon's parts, built around one store and wired to each other."""

    def __init__(self, settings: Settings, store: Store) -> None:
        self.settings = settings
        self.store = store
        self.metrics = Metrics()
        self.live = LiveAssigner()
        self.jobs = JobRunner(self._find_due_jobs)
        self.backlog = MeaningBacklog(settings, store, self.live, self.metrics, self.jobs)
        self.encoder = self.backlog.encoder
        self.meaning_index = MeaningIndex()
        self.taxonomy = TaxonomyWatcher(store, settings.taxonomy) if settings.taxonomy else None
        self.pipeline = Pipeline(settings, store, self.live, self.metrics, self.backlog)
        self.rebuilder = Rebuilder(
            settings, store, self.live, self.metrics, self.backlog, self.jobs
        )
        self.changes = ChangeFeed(store, settings.changes_topic)
        self.targets = Targets(store, self.encoder, self.meaning_index)
        self.links = LinkScorer(store, self.targets)
        drift = DriftMonitor(store, self.targets.make_judge, lambda: self.encoder.is_working)
        self.jobs.steps = {
            "topics": self.rebuilder.rebuild_part,
            "sections": self.rebuilder.rebuild_part,
            "publish": self.rebuilder.publish,
            "sweep": self._rebuild_changed_sites,
            "encode": self.backlog.encode_some,
            "index": lambda _: store.read(self.meaning_index.refresh),
            "extract": lambda _: renew_some(store, self.pipeline.parsers, self.live),
            "drift": drift.step,
            "harvest": self.targets.measure_harvests,
            "changes": self.changes.enter_some,
            "forget": self.changes.forget_removals,
            "erase": lambda _: store.erase_deleted_text(),
            "check": lambda _: store.look_for_damage(_LOOK_FOR_DAMAGE_SECONDS),
            "log": lambda _: store.watch_log(),
            "probe": lambda _: store.probe(),
            "note": lambda _: store.write(record_problems, *self._problems_to_record()),
        }
        if self.taxonomy:
            self.jobs.steps["taxonomy"] = self.taxonomy.follow
        if retain := settings.retain:
            self.jobs.steps["retain"] = lambda _: age_out(store, retain, time.time())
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
        self._started_at = time.monotonic()
        self._stored = StoredFacts(StoreState())

    def problems(self) -> list[str]:
        """Return the reasons why the daemon is not ready, if any."""
        return [problem for check in self.checks if (problem := check())]

    async def status(self) -> StoreStatus:
        # Asked first, so that "not rebuilding" never comes with counts from before the swap.
        was_rebuilding = self.rebuilder.is_running
        status = await self.store.read(store_status)
        status.rebuilding = was_rebuilding or self.rebuilder.is_running
        status.problems = [text for look in (*self.checks, *self.cautions) if (text := look())]
        status.meaning.encoder, status.meaning.model = self.encoder.state, self.encoder.model
        status.jobs = self.jobs.report()
        return status

    async def _find_due_jobs(self) -> Iterable[Due]:
        self.jobs.slots["sections"] = self.rebuilder.sites_at_once()
        with suppress(Unavailable):  # Even on a damaged store, a rebuild must come to its end.
            self._stored = await self.store.read(read_facts, self.settings, self._stored)
        recorded = self._stored.state.encoder_problem, self._stored.state.rebuild_problem
        facts = Facts(
            self.settings,
            self._stored,
            started_at=self._started_at,
            last_ended=self.jobs.last_ended,
            failed=[*self.jobs.failures],
            encoder=self.encoder.state,
            is_flooded=self.pipeline.is_flooded,
            is_building=self.jobs.is_working("topics", "sections"),
            has_unpublished=self.rebuilder.has_unpublished,
            has_unrecorded_problem=recorded != self._problems_to_record(),
            is_writable=not self.store.problem,
            drift_rebuilds=self.rebuilder.drift_rebuilds,
        )
        return due(facts, time.monotonic())

    def _problems_to_record(self) -> tuple[str | None, str | None]:
        return self.encoder.problem, self.rebuilder.problem

    async def _rebuild_changed_sites(self, run: Run) -> None:
        for site in await self.store.read(sites_due, 0, self.settings.section_method):
            self.jobs.ask(Job("sections", site), run.due.reason)


@asynccontextmanager
async def running_engine(settings: Settings) -> AsyncIterator[Engine]:
    """Open the store, clear what a crash left, and run the engine's jobs during the block."""
    with Store.open(settings.data) as store:
        engine = Engine(settings, store)
        await store.look_for_damage()
        with suppress(Unavailable):  # On a full or damaged disk, queries can still be answered.
            engine.rebuilder.earlier_problem = (await store.read(read_state)).rebuild_problem
            await store.write(queue_outdated)
            await clear_unserved(store)
            await store.write(set_awaiting, engine.encoder.is_working)
            if engine.taxonomy:
                await engine.taxonomy.apply()
        loops = [engine.pipeline.parsers.run, engine.encoder.run, engine.jobs.run]
        async with aclosing(engine.rebuilder), in_background(*loops):
            yield engine
