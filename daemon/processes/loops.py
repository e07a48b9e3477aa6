"""Keeping background loops running until the process is told to stop."""

import asyncio
import logging
import signal
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TypeAlias

from formgrove.daemon.errors import Unavailable

logger = logging.getLogger(__name__)

_RESTART_AFTER_SECONDS = 5

Loop: TypeAlias = Callable[[], Coroutine[None, None, object]]


@asynccontextmanager
async def in_background(*loops: Loop) -> AsyncIterator[None]:
    """Keep loops running for the length of the block. They are stopped in turn, the last first."""
    async with AsyncExitStack() as stack:
        for loop in loops:
            stack.push_async_callback(cancel, asyncio.create_task(_keep_running(loop)))
        yield


async def _keep_running(loop: Loop) -> None:
    while True:
        try:
            await loop()
        except Unavailable:  # The part that is unavailable has said so.
            pass
        except Exception:
            logger.exception("%s failed, and will start again", loop)
        await asyncio.sleep(_RESTART_AFTER_SECONDS)


async def cancel(*tasks: asyncio.Task[object]) -> None:
    """Cancel tasks and wait for their ends, whatever they raise."""
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


def stop_signal() -> asyncio.Event:
    """Return an event that SIGTERM and Ctrl-C set."""
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop
