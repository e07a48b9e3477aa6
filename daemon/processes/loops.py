"""Keeping background loops running until the process is told to stop."""

import asyncio
import logging
import signal
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from typing import TypeAlias

from formgrove.daemon.errors import Unavailable

logger = logging.getLogger(__name__)

_RESTART_AFTER_SECONDS = 5

Loop: TypeAlias = Callable[[], Coroutine[None, None, object]]


@asynccontextmanager
async def in_background(run: Loop) -> AsyncIterator[None]:
    """Keep a loop running for the length of the block, starting it again if it fails."""

    async def keep_running() -> None:
        while True:
            try:
                await run()
            except Unavailable:  # The part that is unavailable has said so.
                pass
            except Exception:
                logger.exception("%s failed, and will start again", run)
            await asyncio.sleep(_RESTART_AFTER_SECONDS)

    task = asyncio.create_task(keep_running())
    try:
        yield
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


def stop_signal() -> asyncio.Event:
    """Return an event that SIGTERM and Ctrl-C set."""
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop
