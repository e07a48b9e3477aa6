"""Remembering which sites are due for a rebuild, since asking the store costs a row for each."""

import time
from collections import defaultdict

from sqlite_utils import Database

from formgrove.daemon.rebuild.queues import size_class
from formgrove.daemon.rebuild.triggers import sites_due
from formgrove.daemon.store.access import Store
from formgrove.daemon.store.state import read_state

_SHARE_OF_A_CORE = 0.01


class DueSites:
    """Asks again only once the store has changed, and then within a small share of a core."""

    def __init__(self, store: Store, method: str | None) -> None:
        self._store = store
        self._method = method
        self._sites: dict[int, list[int]] = {}
        self._growth: float | None = None
        self._as_of: tuple[int, int] | None = None
        self._rested_at = 0.0

    async def by_size_class(self, growth: float) -> dict[int, list[int]]:
        """Return the ids of the sites that are due, or none while the answer would be stale."""
        return await self._store.read(self._look, growth)

    def _look(self, db: Database, growth: float) -> dict[int, list[int]]:
        state, started = read_state(db), time.thread_time()
        as_of = state.page_changes, state.generation
        if (growth, as_of) == (self._growth, self._as_of):
            return self._sites
        if growth == self._growth and time.monotonic() < self._rested_at:
            return {}
        self._sites = defaultdict(list)
        for site in sites_due(db, growth, self._method):
            self._sites[size_class(site.pages)].append(site.id)
        self._growth, self._as_of = growth, as_of
        self._rested_at = time.monotonic() + (time.thread_time() - started) / _SHARE_OF_A_CORE
        return self._sites
