"""Batches on their way from Kafka: the next ones are prepared while the first is stored."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Generic, NoReturn, TypeVar

from faust.types import Message

Batch = TypeVar("Batch")
Prepared = TypeVar("Prepared")
_Outcome = TypeVar("_Outcome")

# One being stored, one being prepared, and one for the parsers to go on to.
_BATCHES_IN_FLIGHT = 3


@dataclass(frozen=True)
class Stages(Generic[Batch, Prepared]):
    """The three functions that take messages to the store: read, prepare and store.

    If `prepare` or `store` raises, it gets the same batch again.
    """

    read: Callable[[list[Message]], Iterator[Batch]]
    """Runs in a thread, and gives batches of bounded size."""
    prepare: Callable[[Batch], Awaitable[Prepared]]
    """Runs for several batches at once, and must change nothing that lasts."""
    store: Callable[[Prepared], Awaitable[object]]
    """Runs for one batch at a time, in the order of the messages."""


class BatchPipeline(Generic[Batch, Prepared]):
    """Prepares a few batches at once and stores them in order, retrying each until it passes.

    `on_attempt` is told each attempt's error, or None once a batch is stored.
    """

    def __init__(
        self, stages: Stages[Batch, Prepared], on_attempt: Callable[[Exception | None], None]
    ) -> None:
        self._stages = stages
        self._on_attempt = on_attempt
        self._room = asyncio.Semaphore(_BATCHES_IN_FLIGHT)
        self._steps: asyncio.Queue[Callable[[], Awaitable[object]]] = asyncio.Queue(
            4 * _BATCHES_IN_FLIGHT
        )
        self._preparing: set[asyncio.Future[Prepared]] = set()
        self._busy_seconds = 0.0
        self._busy_since: float | None = None

    def free_time(self) -> float:
        """Return a clock that stands still while a batch is worked on, as slow work is no stall."""
        return (self._busy_since or time.monotonic()) - self._busy_seconds

    async def load(self, messages: list[Message]) -> None:
        """Split messages into batches and start preparing each, waiting for room if need be."""
        batches = self._stages.read(messages)
        while batch := await asyncio.to_thread(lambda: next(batches, None)):
            await self._room.acquire()
            await self._load_batch(batch)

    async def then(self, step: Callable[[], Awaitable[object]]) -> None:
        """Have `step` run once all that is loaded so far is stored."""
        await self._steps.put(step)

    async def run(self) -> NoReturn:
        """Store the batches, and run the steps given to `then`, in the order in which they came."""
        while True:
            step = await self._steps.get()
            await step()

    async def stop(self) -> None:
        for preparing in self._preparing:
            preparing.cancel()
        await asyncio.gather(*self._preparing, return_exceptions=True)

    async def _load_batch(self, batch: Batch) -> None:
        preparing = asyncio.ensure_future(self._stages.prepare(batch))
        self._preparing.add(preparing)

        async def finish() -> None:
            self._busy_since = since = time.monotonic()
            await self._deliver(batch, preparing)
            self._busy_seconds += time.monotonic() - since
            self._busy_since = None
            self._preparing.remove(preparing)
            self._room.release()

        await self.then(finish)

    async def _deliver(self, batch: Batch, preparing: Awaitable[Prepared]) -> None:
        first_try = iter([preparing])
        prepared = await self._persist(lambda: next(first_try, None) or self._stages.prepare(batch))
        await self._persist(lambda: self._stages.store(prepared))
        self._on_attempt(None)

    async def _persist(self, attempt: Callable[[], Awaitable[_Outcome]]) -> _Outcome:
        """Retry a call, with backoff, until it succeeds."""
        delays = backoff()
        while True:
            try:
                return await attempt()
            except Exception as error:
                self._on_attempt(error)
            await asyncio.sleep(next(delays))


def backoff() -> Iterator[float]:
    """Return the delays between retries: half a second, doubling up to eight."""
    return (0.5 * 2.0 ** min(attempt, 4) for attempt in count())
