"""Parsing an inlet's next records while the last ones are being stored."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import aclosing, asynccontextmanager
from typing import Any, TypeAlias

from formgrove.daemon.ingest.triage import Arrival
from formgrove.daemon.processes.loops import cancel
from formgrove.streams.inlet import Batch, Inlet

RECORDS_IN_A_PART = 64
"""A part is stored in one transaction, which other writers must wait for. Half as many
records would cost a seventh of the rate."""
CLOCK_STEP = 1e-6
"""Each record counts as received this long after the last, so that of two undated fetches the
later wins."""

Parse: TypeAlias = Callable[[Sequence[Any], float], Awaitable[list[Arrival]]]
"""Takes a part's records, and the time at which the first was received."""
Part: TypeAlias = tuple[list[Arrival], Batch | None]
"""Parsed records, and the batch that they complete, if any."""

_next_receipt_time = 0.0


@asynccontextmanager
async def parsed_parts(
    inlet: Inlet, parse: Parse, parsers: int
) -> AsyncIterator[AsyncIterator[Part]]:
    """Give an inlet's records in order, in parts. Enough are parsed ahead to busy the `parsers`."""
    room = asyncio.Semaphore(3 + parsers // 4)
    started: asyncio.Queue[tuple[asyncio.Task[list[Arrival]], Batch | None] | None]
    started = asyncio.Queue()

    async def start_parsing() -> None:
        async with aclosing(inlet.batches()) as batches:
            async for batch in batches:
                received_at = _receive(len(batch.records))
                starts = range(0, len(batch.records) or 1, RECORDS_IN_A_PART)
                for at in starts:
                    await room.acquire()
                    records = batch.records[at : at + RECORDS_IN_A_PART]
                    parsing = inlet.retry(parse, records, received_at + at * CLOCK_STEP)
                    completed = batch if at == starts[-1] else None
                    started.put_nowait((asyncio.create_task(parsing), completed))

    async def in_order() -> AsyncIterator[Part]:
        while part := await started.get():
            yield await part[0], part[1]
            room.release()
        await starter  # This raises the inlet's error, if that is what ended it.

    starter = asyncio.create_task(start_parsing())
    starter.add_done_callback(lambda _: started.put_nowait(None))
    try:
        yield in_order()
    finally:
        unused = (started.get_nowait() for _ in range(started.qsize()))
        await cancel(starter, *(part[0] for part in unused if part))


def _receive(n_records: int) -> float:
    """Return the time of receipt of the first of some records. It never repeats or goes back."""
    global _next_receipt_time
    first = max(time.time(), _next_receipt_time)
    _next_receipt_time = first + n_records * CLOCK_STEP
    return first
