"""Batches on their way from Kafka: the next ones are prepared while the first is stored."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from itertools import chain, count, pairwise
from typing import Generic, NoReturn, TypeVar

from faust.types import Message

from formgrove.streams.kafka.positions import Positions

Item = TypeVar("Item")
Prepared = TypeVar("Prepared")
_Outcome = TypeVar("_Outcome")

# One being stored, one being prepared, and one for the parsers to go on to.
_BATCHES_IN_FLIGHT = 3


@dataclass(frozen=True)
class Stages(Generic[Item, Prepared]):
    """The three functions that take messages to the store: read, prepare and store.

    If `prepare` or `store` raises, it gets the same batch again.
    """

    read: Callable[[list[Message]], Iterator[list[Item]]]
    """Runs in a thread, and gives batches of bounded size."""
    prepare: Callable[[list[Item]], Awaitable[list[Prepared]]]
    """Runs for several batches at once, and must change nothing that lasts."""
    store: Callable[[list[Prepared], Positions], Awaitable[object]]
    """Runs for one batch at a time, in order, with the positions that the batch completes."""


class BatchPipeline(Generic[Item, Prepared]):
    """Prepares a few batches at once and stores them in order, retrying each until it passes.

    `on_attempt` is told each attempt's error, or None once a batch is stored.
    """

    def __init__(
        self, stages: Stages[Item, Prepared], on_attempt: Callable[[Exception | None], None]
    ) -> None:
        self._stages = stages
        self._on_attempt = on_attempt
        self._room = asyncio.Semaphore(_BATCHES_IN_FLIGHT)
        self._waiting: asyncio.Queue[tuple[list[Item], Awaitable[list[Prepared]], Positions]] = (
            asyncio.Queue()
        )
        self._preparing: set[asyncio.Future[list[Prepared]]] = set()
        self._busy_seconds = 0.0
        self._busy_since: float | None = None

    def free_time(self) -> float:
        """Return a clock that stands still while a batch is worked on, as slow work is no stall."""
        return (self._busy_since or time.monotonic()) - self._busy_seconds

    async def load(self, messages: list[Message], positions: Positions) -> None:
        """Split messages into batches and start preparing each, waiting for room if need be.

        The positions go with the last batch, which is an empty one if there is no other.
        """
        pairs = pairwise(chain(self._stages.read(messages), [None]))
        is_last = False
        while not is_last:
            batch, following = await asyncio.to_thread(next, pairs, (None, None))
            is_last = following is None
            await self._room.acquire()
            preparing = asyncio.ensure_future(self._stages.prepare(batch or []))
            self._preparing.add(preparing)
            self._waiting.put_nowait((batch or [], preparing, positions if is_last else {}))

    async def run(self, on_stored: Callable[[Positions], None]) -> NoReturn:
        """Store the batches in the order in which they came."""
        while True:
            batch, preparing, positions = await self._waiting.get()
            self._busy_since = since = time.monotonic()
            await self._deliver(batch, preparing, positions)
            on_stored(positions)
            self._busy_seconds += time.monotonic() - since
            self._busy_since = None
            self._preparing -= {preparing}
            self._room.release()

    async def stop(self) -> None:
        for preparing in self._preparing:
            preparing.cancel()
        await asyncio.gather(*self._preparing, return_exceptions=True)

    async def _deliver(
        self, batch: list[Item], preparing: Awaitable[list[Prepared]], positions: Positions
    ) -> None:
        first_try = iter([preparing])
        prepared = await self._persist(lambda: next(first_try, None) or self._stages.prepare(batch))
        await self._persist(lambda: self._stages.store(prepared, positions))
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
