"""Running rebuilds in child processes, and holding their results until they are swapped in."""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from formgrove.daemon.children import Child, ChildLost, RequestFailed
from formgrove.daemon.errors import Unavailable
from formgrove.daemon.metrics import Metrics
from formgrove.daemon.rebuild import builder
from formgrove.daemon.rebuild.jobs import BuiltDomains, BuiltTree, DomainJob, Recipe, SiteJob
from formgrove.daemon.rebuild.lanes import Notes, size_class
from formgrove.daemon.rebuild.publishing import Staged, clear_replaced, publish
from formgrove.daemon.rebuild.staging import StagedDomains, stage_domains, stage_tree
from formgrove.daemon.rebuild.triggers import ChangedSite, sites_due
from formgrove.daemon.settings import Settings
from formgrove.daemon.store.access import Store
from formgrove.daemon.store.live import LiveAssigner
from formgrove.daemon.store.state import read_state

logger = logging.getLogger(__name__)

_RETRY_AFTER_SECONDS = 300
# Far beyond what any rebuild needs. They only free a lane from one that hangs.
_BASE_TIMEOUT_SECONDS = 600
_TIMEOUT_SECONDS_PER_ITEM = 0.1

DOMAINS = 0
"""Stands where a site's id would, since those start at 1."""


class Workshop:
    def __init__(
        self, settings: Settings, store: Store, live: LiveAssigner, metrics: Metrics
    ) -> None:
        self._settings = settings
        self._store = store
        self._live = live
        self._metrics = metrics
        self._staged: dict[int, Staged] = {}
        self._building: set[int] = set()
        self._retry_at: dict[int, float] = {}
        self._publishing = asyncio.Lock()

    def may_start_unasked(self, subject: int) -> bool:
        is_busy = subject in self._building or subject in self._staged
        return not is_busy and time.monotonic() >= self._retry_at.get(subject, 0)

    async def rebuild_domains(self, growth: float) -> Notes:
        notes = Notes()
        asked = self._settings.domains
        sources = (await self._store.read(read_state)).sources
        if sources < (asked or 1):
            notes.remarks.append(_too_few(sources, asked))
            return notes
        child = Child(builder.__name__, BuiltDomains)
        try:
            with self._attempt(DOMAINS, "the domains", notes):
                await self._publish_earlier_result(DOMAINS)
                job = DomainJob(str(self._store.folder), Recipe.of(self._settings))
                built = await child.ask(job, _timeout(sources))
                if built.domains:
                    self._staged[DOMAINS] = await stage_domains(self._store, built)
                else:
                    notes.remarks.append(_too_few(len(built.source_ids), asked))
        finally:
            await child.stop()
        return notes

    async def rebuild_sites(self, size: int, growth: float) -> Notes:
        notes = Notes()
        child = Child(builder.__name__, BuiltTree)
        try:
            for site in await self._store.read(sites_due, growth):
                is_wanted = self.may_start_unasked(site.id) if growth else True
                if size_class(site.pages) == size and is_wanted:
                    await self._rebuild_site(child, site, notes)
        finally:
            await child.stop()
        return notes

    async def publish(self) -> None:
        """Swap in whatever is staged, as one generation."""
        async with self._publishing:
            staged = dict(self._staged)
            if not staged:
                return
            parts = list(staged.values())
            try:
                generation = await publish(self._store, self._live, parts)
                sites = sum(not isinstance(part, StagedDomains) for part in parts)
                new = ["the domains"] * (DOMAINS in staged) + [f"{sites:,} site(s)"] * bool(sites)
                logger.info("generation %d is serving: rebuilt %s", generation, " and ".join(new))
                await clear_replaced(self._store, parts)
            except Exception:
                retry_at = time.monotonic() + _RETRY_AFTER_SECONDS
                self._retry_at.update(dict.fromkeys(staged, retry_at))
                raise
            finally:
                for subject in staged:
                    del self._staged[subject]

    async def _rebuild_site(self, child: Child[BuiltTree], site: ChangedSite, notes: Notes) -> None:
        while site.id in self._building:  # It has grown out of another lane.
            await asyncio.sleep(0.1)
        with self._attempt(site.id, f"the site {site.name}", notes):
            await self._publish_earlier_result(site.id)
            built = await child.ask(SiteJob(str(self._store.folder), site.id), _timeout(site.pages))
            self._staged[site.id] = await stage_tree(self._store, built)

    async def _publish_earlier_result(self, subject: int) -> None:
        """Ids are carried over from what is serving, so that must be the latest."""
        if subject in self._staged:
            await self.publish()

    @contextmanager
    def _attempt(self, subject: int, name: str, notes: Notes) -> Iterator[None]:
        model = "domains" if subject == DOMAINS else "sections"
        started = time.monotonic()
        self._building.add(subject)
        self._retry_at.pop(subject, None)
        try:
            yield
        except Exception as error:
            is_foreseen = isinstance(error, (ChildLost, RequestFailed, Unavailable, OSError))
            notes.failures.append(f"rebuilding {name} failed: {error}")
            logger.error(notes.failures[-1], exc_info=not is_foreseen)
            self._retry_at[subject] = time.monotonic() + _RETRY_AFTER_SECONDS
            self._metrics.rebuilds.labels(model, "failure").inc()
        else:
            self._metrics.rebuilds.labels(model, "success").inc()
        finally:
            self._building.discard(subject)
            self._metrics.rebuild_seconds.labels(model).inc(time.monotonic() - started)


def _too_few(sources: int, asked_domains: int | None) -> str:
    return f"no domains yet: {sources} of {asked_domains or 1} sources needed"


def _timeout(items: int) -> float:
    return _BASE_TIMEOUT_SECONDS + _TIMEOUT_SECONDS_PER_ITEM * items
