"""What every way in for records has in common."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")


class Batch(NamedTuple):
    """Some records, and the position at which their inlet stands once they are stored."""

    records: Sequence[Any]
    position: Any = None


class Inlet(ABC):
    """Yields batches, and is told of each, in order, once it is safely stored."""

    @abstractmethod
    def batches(self) -> AsyncGenerator[Batch, None]: ...

    @abstractmethod
    async def acknowledge(self, batch: Batch) -> None: ...

    @abstractmethod
    def report(self, error: Exception) -> None:
        """Note why a step failed. It is then tried again, unless this raises."""

    async def retry(self, step: Callable[..., Awaitable[T]], *arguments: Any) -> T:
        """Run a step of a batch's way until it succeeds, so that nothing overtakes the batch."""
        delays = backoff()
        while True:
            try:
                return await step(*arguments)
            except Exception as error:
                self.report(error)
            await asyncio.sleep(next(delays))


def backoff() -> Iterator[float]:
    """Return the delays between retries: half a second, doubling up to eight."""
    return (0.5 * 2.0 ** min(attempt, 4) for attempt in count())
