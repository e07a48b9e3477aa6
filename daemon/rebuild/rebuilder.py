"""The jobs that rebuild the topics, and one site's sections.

1. A process of the `executors` reads a snapshot of the store, and clusters it in `builder`.
2. `staging` writes the result where no query looks yet.
3. `publishing` swaps in all that has been built meanwhile. Each swap starts a new generation.
"""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from sqlite_utils import Database

from formgrove.daemon.assign.live import LiveAssigner
from formgrove.daemon.errors import Unavailable
from formgrove.daemon.jobs.due import DRIFT
from formgrove.daemon.jobs.runner import JobRunner, Run
from formgrove.daemon.jobs.stored_facts import read_facts, sites_due
from formgrove.daemon.jobs.table import KINDS, Job
from formgrove.daemon.meaning.backlog import MeaningBacklog
from formgrove.daemon.metrics.registry import Metrics
from formgrove.daemon.rebuild.executors import DaskCluster, LocalProcesses
from formgrove.daemon.rebuild.labelling import Labeller
from formgrove.daemon.rebuild.orders import BuiltDomains, BuiltTree, DomainJob, SiteJob
from formgrove.daemon.rebuild.publishing import Staged, clear_replaced, publish
from formgrove.daemon.rebuild.staging import stage_domains, stage_tree
from formgrove.daemon.settings import DEFAULT_SECTION_METHOD, Recipe, Settings
from formgrove.daemon.store.file.access import Store

logger = logging.getLogger(__name__)


class RebuildReport(NamedTuple):
    """A rebuild's failures, and its remarks for the operator."""

    failures: list[str]
    remarks: list[str]


class _Unpublished(NamedTuple):
    rank: tuple[int, int]
    """Staging gives sections their ids, so its order must not depend on who ends first."""
    stage: Callable[[], Awaitable[Staged]]
    published: asyncio.Future[None]


class Rebuilder:
    """Has the steps of the jobs `topics`, `sections` and `publish`."""

    def __init__(
        self,
        settings: Settings,
        store: Store,
        live: LiveAssigner,
        metrics: Metrics,
        backlog: MeaningBacklog,
        jobs: JobRunner,
    ) -> None:
        self._settings = settings
        self._store = store
        self._live = live
        self._metrics = metrics
        self._backlog = backlog
        self._jobs = jobs
        self._local = LocalProcesses()
        self._cluster = DaskCluster(settings.dask) if settings.dask else None
        self._labeller = Labeller(backlog.encoder, self._local)
        self._unpublished: list[_Unpublished] = []
        self._last_site_pages = 0
        self.has_unpublished = False
        """Whether a rebuild has ended, well or badly, since the last publishing."""
        self.earlier_problem: str | None = None
        """What the store says failed before this start. It stands until a rebuild has ended."""
        self.drift_rebuilds: deque[float] = deque(maxlen=10)
        metrics.rebuilding.set_function(lambda: self.is_running)

    @property
    def is_running(self) -> bool:
        return self._jobs.is_running("topics", "sections")

    @property
    def problem(self) -> str | None:
        """The rebuilds that failed when last tried, before a restart too."""
        failed = [job for job in self._jobs.failures if job.kind in ("topics", "sections")]
        if not failed:
            return self.earlier_problem
        others = f"; so did {len(failed) - 1:,} more" if len(failed) > 1 else ""
        cause = self._jobs.failures[failed[0]]
        return f"{failed[0]} failed: {cause}{others}; older results still serve"

    def sites_at_once(self) -> int:
        in_cluster = self._cluster.most_at_once(self._last_site_pages) if self._cluster else 0
        return max(in_cluster, KINDS["sections"].slots)

    async def rebuild(self, *, with_sites: bool = True) -> asyncio.Task[RebuildReport]:
        """Start on the topics and every changed site. The task ends when they are serving."""
        sites = []
        if with_sites:
            sites = await self._store.read(sites_due, 0, self._settings.section_method)
        jobs = [Job("topics"), *(Job("sections", site) for site in sites)]
        return asyncio.create_task(self._report([*map(self._jobs.ask, jobs)]))

    async def _report(self, runs: Sequence[Run]) -> RebuildReport:
        for run in runs:
            await run.ended.wait()
        await self._jobs.finish("note")
        failed = {run.error: run.due.job for run in reversed(runs) if run.error}
        failures = [f"{job} failed: {error}" for error, job in reversed(failed.items())]
        return RebuildReport(failures, [remark for run in runs for remark in run.remarks])

    async def rebuild_part(self, run: Run) -> None:
        """Build the topics or a site's sections, and return once they are serving."""
        is_site = run.due.job.kind == "sections"
        model, result = "sections" if is_site else "domains", "failure"
        try:
            if part := await (self._build_site(run) if is_site else self._build_topics(run)):
                self._unpublished.append(part)
                self.has_unpublished = True
                self._jobs.leave_slot(run, "its publishing")
                await part.published
            result = "success" if part else ""
        finally:
            self.has_unpublished |= result != "success"
            self.earlier_problem = None
            if result:
                self._metrics.rebuilds.labels(model, result).inc()
            seconds = run.worked or time.monotonic() - run.since
            self._metrics.rebuild_seconds.labels(model).inc(seconds)

    async def _build_topics(self, run: Run) -> _Unpublished | None:
        if run.due.reason == DRIFT:
            self.drift_rebuilds.append(run.since)
        if run.is_asked:
            run.waits_for = "the encoder"
            await self._backlog.wait_until_encoded()
            run.waits_for = ""
        encoder, asked = self._backlog.encoder, self._settings.domains
        if encoder.problem:
            run.remarks.append(f"Formgrove is {encoder.problem}")
        facts = await self._store.read(read_facts, self._settings)
        if (sources := facts.state.sources) < (asked or 1):
            run.remarks.append(_too_few(sources, asked))
            return None
        await self._backlog.encode_topics()
        by_meaning = encoder.state != "off" and facts.has_enough_meanings
        job = DomainJob(str(self._store.folder), Recipe.of(self._settings), by_meaning)
        built = await (self._cluster or self._local).build(job, BuiltDomains, _timeout(sources))
        if not built.domains:
            run.remarks.append(_too_few(built.n_clustered, asked))
        if not built.model:
            return None
        await self._labeller.describe(built, _timeout(sources))
        return _Unpublished((0, 0), partial(stage_domains, self._store, built), asyncio.Future())

    async def _build_site(self, run: Run) -> _Unpublished | None:
        method = self._settings.section_method
        if not (site := await self._store.read(_if_changed, run.due.job.subject, method)):
            return None
        pages, site_id = site
        job = SiteJob(str(self._store.folder), site_id, method or DEFAULT_SECTION_METHOD)
        self._last_site_pages = pages
        built = await (self._cluster or self._local).build(job, BuiltTree, _timeout(pages))
        stage = partial(stage_tree, self._store, built, job.method)
        return _Unpublished(site, stage, asyncio.Future())

    async def publish(self, _: Run) -> None:
        """Swap in whatever has been built, and end the processes if no other rebuild needs them."""
        parts, self._unpublished, self.has_unpublished = self._unpublished, [], False
        if not self._jobs.is_working("topics", "sections"):
            await self.aclose()
        staged = []
        for part in sorted(parts, key=lambda part: part.rank):
            try:
                staged.append((await part.stage(), part.published))
            except Exception as error:
                part.published.set_exception(error)
        if staged:
            await self._swap(staged)

    async def _swap(self, parts: list[tuple[Staged, asyncio.Future[None]]]) -> None:
        staged = [part for part, _ in parts]
        try:
            generation = await publish(self._store, self._live, staged)
        except Exception as error:
            # Halving finds the part at fault, and lets the others through.
            if half := len(parts) // 2:
                await self._swap(parts[:half])
                await self._swap(parts[half:])
            else:
                parts[0][1].set_exception(error)
            return
        logger.info("generation %d is serving, with %d new part(s)", generation, len(parts))
        with suppress(Unavailable):  # The next rebuild or start clears what is left.
            await clear_replaced(self._store, staged)
        for _, published in parts:
            published.set_result(None)

    async def aclose(self) -> None:
        await asyncio.gather(*(each.aclose() for each in (self._local, self._cluster) if each))


def _if_changed(db: Database, site: str, method: str | None) -> tuple[int, int] | None:
    """Return a site's number of pages and its id, unless an earlier run has left nothing to do."""
    query = """SELECT pages, id FROM sites
        WHERE name = ? AND (changes > built_changes OR built_method != ?)"""
    found: tuple[int, int] | None = db.execute(query, [site, method]).fetchone()
    return found


def _too_few(sources: int, asked_domains: int | None) -> str:
    if not sources:
        return "No domains yet: no page with a searchable form has been stored."
    if asked_domains and sources < asked_domains:
        return (
            f"No domains yet: {asked_domains} need as many sources, and only {sources} can be used."
        )
    return f"No domains yet: no common topic was found among {sources:,} source(s)."


def _timeout(items: int) -> float:
    """Return far more seconds than any rebuild needs. It only frees a slot from one that hangs."""
    return 600 + 0.1 * items
