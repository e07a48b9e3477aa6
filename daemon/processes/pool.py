"""Lending a few things, such as processes, to many tasks in order of urgency."""

import asyncio
import heapq
import itertools
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import Generic, TypeVar

Item = TypeVar("Item")


class OrderedPool(Generic[Item]):
    """Lends each item to one task at a time. The waiting task with the lowest rank is next."""

    def __init__(self, items: Iterable[Item]) -> None:
        self.items = [*items]
        self._free = [*self.items]
        self._waiting: list[tuple[float, int, asyncio.Future[Item]]] = []
        self._numbers = itertools.count()

    @asynccontextmanager
    async def lend(self, rank: float) -> AsyncIterator[Item]:
        loan: asyncio.Future[Item] = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (rank, next(self._numbers), loan))
        self._hand_out()
        try:
            yield await loan
        finally:
            if loan.done() and not loan.cancelled():
                self._free.append(loan.result())
                self._hand_out()

    def _hand_out(self) -> None:
        while self._free and self._waiting:
            if not (loan := heapq.heappop(self._waiting)[2]).cancelled():
                loan.set_result(self._free.pop())
