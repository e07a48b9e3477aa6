"""Running rebuilds outside the daemon, and holding their results until they are swapped in."""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import aclosing, contextmanager

from msgspec.structs import replace

from formgrove.daemon.assign.live import LiveAssigner
from formgrove.daemon.errors import Unavailable
from formgrove.daemon.meaning.backlog import MeaningBacklog
from formgrove.daemon.metrics.registry import Metrics
from formgrove.daemon.processes.children import ChildLost, RequestFailed
from formgrove.daemon.rebuild.executors import ClusterOutage, Executor, executor_for
from formgrove.daemon.rebuild.jobs import BuiltDomains, BuiltTree, DomainJob, Recipe, SiteJob
from formgrove.daemon.rebuild.labelling import Labeller
from formgrove.daemon.rebuild.publishing import Staged, clear_replaced, publish
from formgrove.daemon.rebuild.queues import RebuildReport, size_class
from formgrove.daemon.rebuild.staging import KeptDomains, stage_domains, stage_tree
from formgrove.daemon.rebuild.trial import plan_trial
from formgrove.daemon.rebuild.triggers import ChangedSite, has_enough_meanings, sites_due
from formgrove.daemon.settings import DEFAULT_SECTION_METHOD, Settings
from formgrove.daemon.store.access import Store
from formgrove.daemon.store.state import read_state

logger = logging.getLogger(__name__)

_RETRY_AFTER_SECONDS = 300
# Far beyond what any rebuild needs. They only free a queue from one that hangs.
_BASE_TIMEOUT_SECONDS = 600
_TIMEOUT_SECONDS_PER_ITEM = 0.1
_LOOK_FOR_ROOM_EVERY_SECONDS = 0.1
_KEPT = "Few sources are new, and they bring no new topic, so the domains stay as they are."

DOMAINS = 0
"""The `subject` of a rebuild of the domains. Any other subject is a site's id, from 1 up."""


class RebuildRunner:
    """Builds, stages and publishes the domains and sites' trees, and records failures."""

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
        self._live = live
        self._metrics = metrics
        self._backlog = backlog
        self._labeller = Labeller(backlog.encoder)
        self.waits_for_meanings = False
        """Set to have the next rebuild of the domains wait until all that is stored is encoded."""
        self.starts_afresh = False
        """Set to have the next rebuild of the domains cluster all sources, however few are new."""
        self._staged: dict[int, Staged | KeptDomains] = {}
        self._names: dict[int, str] = {}
        self._building: set[int] = set()
        self._retry_at: dict[int, float] = {}
        self._publishing = asyncio.Lock()
        self.failures: dict[int, str] = {}
        """By subject, the rebuilds that failed when last tried."""

    def may_start_automatically(self, subject: int) -> bool:
        """Whether the subject is neither being rebuilt, nor waiting to retry after a failure."""
        is_busy = subject in self._building or subject in self._staged
        return not is_busy and time.monotonic() >= self._retry_at.get(subject, 0)

    async def sites_due(self, growth: float) -> list[ChangedSite]:
        return await self._store.read(sites_due, growth, self._settings.section_method)

    async def can_use_meaning(self) -> bool:
        recipe, is_wanted = Recipe.of(self._settings), self._backlog.encoder.state != "off"
        return is_wanted and await self._store.read(has_enough_meanings, recipe)

    async def rebuild_domains(self, growth: float) -> RebuildReport:
        """Build and stage the domains. `growth` is unused: every queue's job takes it."""
        report = RebuildReport()
        afresh, self.starts_afresh = self.starts_afresh, False
        if self.waits_for_meanings:
            self.waits_for_meanings = False
            await self._backlog.wait_until_encoded()
        if problem := self._backlog.encoder.problem:
            report.remarks.append(f"Formgrove is {problem}")
        asked = self._settings.domains
        sources = (await self._store.read(read_state)).sources
        if sources < (asked or 1):
            report.remarks.append(_too_few(sources, asked))
            return report
        async with aclosing(executor_for(BuiltDomains, self._settings.dask)) as executor:
            with self._attempt(DOMAINS, "the domains", report):
                await self._publish_earlier_result(DOMAINS)
                await self._backlog.encode_topics()
                recipe = Recipe.of(self._settings)
                job = DomainJob(str(self._store.folder), recipe, await self.can_use_meaning())
                if not afresh and await self._keeps_domains(executor, job):
                    report.remarks.append(_KEPT)
                    return report
                built = await executor.build(job, _timeout(sources))
                if built.model:
                    await self._labeller.relabel(built)
                    meanings = await self._labeller.field_meanings(built)
                    self._staged[DOMAINS] = await stage_domains(self._store, built, meanings)
                if not built.domains:
                    report.remarks.append(_too_few(built.n_clustered, asked))
        return report

    async def _keeps_domains(self, executor: Executor[BuiltDomains], job: DomainJob) -> bool:
        """Run a trial if little has changed. If it finds no new topic, keep the domains."""
        page_changes = (await self._store.read(read_state)).page_changes
        if not (trial := await self._store.read(plan_trial, job)):
            return False
        if trial.new:
            job = replace(job, trial_sources=trial.sources)
            if trial.shows_a_new_topic(await executor.build(job, _timeout(len(trial.sources)))):
                return False
        self._staged[DOMAINS] = KeptDomains(page_changes)
        return True

    async def rebuild_sites(self, size: int, growth: float) -> RebuildReport:
        """Build and stage the sites of one size class that are due."""
        report = RebuildReport()
        sites = [site for site in await self.sites_due(growth) if size_class(site.pages) == size]
        executor = executor_for(BuiltTree, self._settings.dask)
        running: list[asyncio.Task[None]] = []
        async with aclosing(executor), asyncio.TaskGroup() as group:
            for site in sites:
                while len(running) >= executor.most_at_once(site.pages):
                    await asyncio.wait(running[:1], timeout=_LOOK_FOR_ROOM_EVERY_SECONDS)
                    running = [task for task in running if not task.done()]
                if report.is_cut_short:
                    break
                if not growth or self.may_start_automatically(site.id):
                    rebuild = self._rebuild_site(executor, site, report, after=running[-1:])
                    running.append(group.create_task(rebuild))
        return report

    async def publish(self) -> list[str]:
        """Swap in whatever is staged, as one generation if all goes well. Return the failures."""
        async with self._publishing:
            subjects = list(self._staged)
            try:
                return await self._publish(subjects) if subjects else []
            finally:
                for subject in subjects:
                    del self._staged[subject]

    async def _publish(self, subjects: list[int]) -> list[str]:
        parts = [self._staged[subject] for subject in subjects]
        try:
            generation = await publish(self._store, self._live, parts)
        except Exception as error:
            # Halving finds the part at fault, and lets the others through.
            if half := len(subjects) // 2:
                return await self._publish(subjects[:half]) + await self._publish(subjects[half:])
            return [self._note_failure(subjects[0], error)]
        sites = sum(subject != DOMAINS for subject in subjects)
        new = ["the domains"] * (DOMAINS in subjects) + [f"{sites:,} site(s)"] * bool(sites)
        logger.info("generation %d is serving: rebuilt %s", generation, " and ".join(new))
        await clear_replaced(self._store, parts)
        return []

    async def _rebuild_site(
        self,
        executor: Executor[BuiltTree],
        site: ChangedSite,
        report: RebuildReport,
        after: list[asyncio.Task[None]],
    ) -> None:
        while site.id in self._building:  # It has grown out of another queue.
            await asyncio.sleep(0.1)
        with self._attempt(site.id, f"the site {site.name}", report):
            await self._publish_earlier_result(site.id)
            method = self._settings.section_method or DEFAULT_SECTION_METHOD
            job = SiteJob(str(self._store.folder), site.id, method)
            built = await executor.build(job, _timeout(site.pages))
            if after:  # Staging gives sections their ids, which must not depend on who ends first.
                await asyncio.wait(after)
            self._staged[site.id] = await stage_tree(self._store, built, method)

    async def _publish_earlier_result(self, subject: int) -> None:
        """Publish the subject's staged result, if any, as ids carry over from what is serving."""
        if subject in self._staged:
            await self.publish()

    @contextmanager
    def _attempt(self, subject: int, name: str, report: RebuildReport) -> Iterator[None]:
        """Mark the subject as being built during the block. A failure is reported, not raised."""
        started = time.monotonic()
        self._names[subject] = name
        self._building.add(subject)
        self._retry_at.pop(subject, None)
        try:
            yield
        except ClusterOutage as outage:
            if not report.is_cut_short:
                report.is_cut_short = True
                report.failures.append(self._note_failure(subject, outage))
                del self._retry_at[subject]  # Its whole queue is tried again, and sooner.
        except Exception as error:
            report.failures.append(self._note_failure(subject, error))
        else:
            self.failures.pop(subject, None)
            self._metrics.rebuilds.labels(_model(subject), "success").inc()
        finally:
            self._building.discard(subject)
            self._metrics.rebuild_seconds.labels(_model(subject)).inc(time.monotonic() - started)

    def _note_failure(self, subject: int, error: Exception) -> str:
        is_foreseen = isinstance(error, (ChildLost, RequestFailed, Unavailable, OSError))
        failure = f"rebuilding {self._names[subject]} failed: {error}"
        self.failures[subject] = failure
        logger.error(failure, exc_info=None if is_foreseen else error)
        self._retry_at[subject] = time.monotonic() + _RETRY_AFTER_SECONDS
        self._metrics.rebuilds.labels(_model(subject), "failure").inc()
        return failure


def _model(subject: int) -> str:
    return "domains" if subject == DOMAINS else "sections"


def _too_few(sources: int, asked_domains: int | None) -> str:
    if not sources:
        return "No domains yet: no page with a searchable form has been stored."
    if asked_domains and sources < asked_domains:
        return (
            f"No domains yet: {asked_domains} need as many sources, and only {sources} can be used."
        )
    return f"No domains yet: no common topic was found among {sources:,} source(s)."


def _timeout(items: int) -> float:
    return _BASE_TIMEOUT_SECONDS + _TIMEOUT_SECONDS_PER_ITEM * items
