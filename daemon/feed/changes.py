"""Keeping the change feed up with the store, and waiting on it."""

import asyncio
import secrets
import time
from contextlib import suppress
from typing import NoReturn

from formgrove.daemon.answers.changes import ChangeList
from formgrove.daemon.errors import Unavailable
from formgrove.daemon.queries.changes import list_changes
from formgrove.daemon.store.access import Store
from formgrove.daemon.store.changes import enter_some, forget_some_removals, is_behind

_PAUSE_SECONDS = 1
_POLL_SECONDS = 0.25
_FORGET_EVERY_SECONDS = 3600
_LONGEST_CATCH_UP_SECONDS = 10


class ChangeFeed:
    """Records pages' changes in the background, and answers long polls for them."""

    def __init__(self, store: Store, topic: str | None) -> None:
        self._store = store
        self._topic = topic
        self._run = secrets.token_hex(4)
        self._stepping = asyncio.Lock()
        self._stopping = False

    async def keep_up(self) -> NoReturn:
        while True:
            await asyncio.sleep(_PAUSE_SECONDS)
            while await self._step():
                pass

    async def keep_forgetting(self) -> NoReturn:
        while True:
            with suppress(Unavailable):  # The store reports its own problem.
                while await self._store.write(forget_some_removals, time.time(), self._topic):
                    pass
            await asyncio.sleep(_FORGET_EVERY_SECONDS)

    async def read(self, cursor: str | None, limit: int, wait: float) -> ChangeList:
        """Return the changes after `cursor`, waiting up to `wait` seconds for one.

        An empty answer comes only once the feed has caught up with the store, unless that takes
        long.
        """
        began = time.monotonic()
        while True:
            stepped = await self._step()
            found = await self._store.read(list_changes, cursor, limit)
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

    async def _step(self) -> bool:
        """Record some pending changes, and return whether it did.

        One call runs at a time, so that many readers can't crowd out ingestion.
        """
        async with self._stepping:
            with suppress(Unavailable):
                if await self._store.read(is_behind):
                    await self._store.write(enter_some, self._run)
                    return True
        return False
