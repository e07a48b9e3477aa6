"""Switching between threads more often while a client waits for a small answer.

A thread takes Python's lock again after each SQL statement, and beside a busy thread it waits 5 ms
each time. A shorter wait keeps lookups quick, but costs bulk ingestion up to a tenth of its rate.
"""

import asyncio
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_QUICK_SECONDS = 0.0002
# Requests come in runs, and the next needs the lock several times before its handler starts.
_LASTS_SECONDS = 2


class QuickSwitching:
    """Shortens this process's switch interval during each `needed` block, and a little after."""

    def __init__(self) -> None:
        self._usual = sys.getswitchinterval()
        self._blocks = 0
        self._ending: asyncio.TimerHandle | None = None

    @contextmanager
    def needed(self) -> Iterator[None]:
        if self._ending:
            self._ending.cancel()
        sys.setswitchinterval(_QUICK_SECONDS)
        self._blocks += 1
        try:
            yield
        finally:
            self._blocks -= 1
            if not self._blocks:
                self._ending = asyncio.get_running_loop().call_later(_LASTS_SECONDS, self.restore)

    def restore(self) -> None:
        """Go back to the usual interval now, as when the server stops."""
        sys.setswitchinterval(self._usual)
