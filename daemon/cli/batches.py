"""Reading records ahead, in a thread, and handing them over in batches."""

import threading
from collections.abc import Iterable, Iterator

from formgrove.daemon.api.budget import size_of
from formgrove.daemon.client.records import BATCH_BYTES, BATCH_RECORDS
from formgrove.streams import Record

# A slow pipe's records wait no longer than this for the batch to fill.
_LINGER_SECONDS = 0.25


def in_batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    """Yield the records in batches, while a thread reads at most one batch ahead."""
    waiting: list[Record] = []
    size = 0
    outcome: list[BaseException | None] = []
    changed = threading.Condition()

    def is_full() -> bool:
        return len(waiting) >= BATCH_RECORDS or size >= BATCH_BYTES

    def read() -> None:
        nonlocal size
        try:
            for record in records:
                with changed:
                    changed.wait_for(lambda: not is_full())
                    waiting.append(record)
                    size += size_of(record)
                    if is_full():
                        changed.notify()
            outcome.append(None)
        except BaseException as error:
            outcome.append(error)
        with changed:
            changed.notify()

    threading.Thread(target=read, daemon=True).start()
    while not outcome or waiting:
        with changed:
            changed.wait_for(lambda: outcome or is_full(), _LINGER_SECONDS)
            batch, size = waiting.copy(), 0
            waiting.clear()
            changed.notify()
        if batch:
            yield batch
    if outcome[0]:
        raise outcome[0]
