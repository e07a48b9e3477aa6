"""Keeping the change feeds up with the store, and waiting on them."""

import asyncio
import secrets
import time
from collections.abc import Callable
from contextlib import suppress

from sqlite_utils import Database

from formgrove.daemon.answers.changes import AnyChangeList, ChangeList, SourceChangeList
from formgrove.daemon.errors import Unavailable
from formgrove.daemon.feed.source_entries import enter_some_sources
from formgrove.daemon.queries.changes import list_changes, list_source_changes
from formgrove.daemon.store.feeds import tracking
from formgrove.daemon.store.feeds.changes import enter_some
from formgrove.daemon.store.feeds.tracking import PAGES, SOURCES, Feed
from formgrove.daemon.store.file.access import Store

_ENTER_SOME = {PAGES: enter_some, SOURCES: enter_some_sources}
_POLL_SECONDS = 0.25
_LONGEST_CATCH_UP_SECONDS = 10


class ChangeFeed:
    """Records the changes of pages and sources in the background, and answers long polls."""

    def __init__(self, store: Store, topic: str | None) -> None:
        self._store = store
        self._topic = topic
        self._run = secrets.token_hex(4)
        self._stepping = asyncio.Lock()
        self._stopping = False

    async def enter_some(self, _: object) -> bool:
        return any([await self._step(PAGES), await self._step(SOURCES)])

    async def forget_removals(self, _: object) -> None:
        for feed, topic in (PAGES, self._topic), (SOURCES, None):
            while await self._store.write(tracking.forget_some_removals, time.time(), topic, feed):
                pass

    async def read(self, cursor: str | None, limit: int, wait: float) -> ChangeList:
        return await self._read(PAGES, list_changes, cursor, limit, wait)

    async def read_sources(self, cursor: str | None, limit: int, wait: float) -> SourceChangeList:
        return await self._read(SOURCES, list_source_changes, cursor, limit, wait)

    async def _read(
        self,
        feed: Feed,
        query: Callable[[Database, str | None, int], AnyChangeList],
        cursor: str | None,
        limit: int,
        wait: float,
    ) -> AnyChangeList:
        """Return the changes after `cursor`, waiting up to `wait` seconds for one.

        An empty answer comes only once the feed has caught up with the store, unless that takes
        long.
        """
        began = time.monotonic()
        while True:
            stepped = await self._step(feed)
            found = await self._store.read(query, cursor, limit)
            catching_up = found.more and stepped
            patience = max(wait, _LONGEST_CATCH_UP_SECONDS * catching_up)
            if found.changes or self._stopping or time.monotonic() - began >= patience:
                return found
            cursor = found.next_cursor
            if not catching_up:
                await asyncio.sleep(_POLL_SECONDS)

    async def release_readers(self, _app: object) -> None:
        """End the long polls, so that they don't hold up the daemon's exit."""
        self._stopping = True

    async def _step(self, feed: Feed) -> bool:
        """Record some pending changes, and return whether it did.

        One call runs at a time, so that many readers can't crowd out ingestion.
        """
        async with self._stepping:
            with suppress(Unavailable):
                if await self._store.read(tracking.is_behind, feed):
                    await self._store.write(_ENTER_SOME[feed], self._run)
                    return True
        return False
