"""Keeping the daemon busy: records are read a batch ahead, and sent two batches at a time."""

import queue
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import TypeVar

from formgrove.daemon.answers.assignments import Result
from formgrove.daemon.api.budget import size_of
from formgrove.daemon.client.records import BATCH_BYTES, BATCH_RECORDS
from formgrove.models.urls import normalise_url, resolver
from formgrove.streams import CrawlRecord, Record

T = TypeVar("T")
Batch = Sequence[Record]
Sent = tuple[Batch, list[Result]]

# A slow pipe's records wait no longer than this for the batch to fill.
_LINGER_SECONDS = 0.25


def in_batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    """Yield the records in batches, while a thread reads at most one batch ahead."""
    waiting: list[Record] = []
    size = 0
    changed = threading.Condition()

    def is_full() -> bool:
        return len(waiting) >= BATCH_RECORDS or size >= BATCH_BYTES

    def read() -> None:
        nonlocal size
        for record in records:
            with changed:
                changed.wait_for(lambda: not is_full())
                waiting.append(record)
                size += size_of(record)
                if is_full():
                    changed.notify()

    def wake(_: object) -> None:
        with changed:
            changed.notify()

    reading = _in_thread(read)
    reading.add_done_callback(wake)
    while not reading.done() or waiting:
        with changed:
            changed.wait_for(lambda: reading.done() or is_full(), _LINGER_SECONDS)
            batch, size = waiting.copy(), 0
            waiting.clear()
            changed.notify()
        if batch:
            yield batch
    reading.result()


def send_overlapped(
    batches: Iterable[Batch], send: Callable[[Batch], list[Result]]
) -> Iterator[Sent]:
    """Give each batch with its results, in order.

    Of two undated fetches of a page, the one received later wins. So a batch is never in flight
    beside one that concerns the same page.
    """
    outcomes: queue.Queue[Future[Sent] | None] = queue.Queue(maxsize=2)

    def post(batch: Batch) -> Future[Sent]:
        return _in_thread(lambda: (batch, send(batch)))

    def dispatch() -> None:
        flying: list[tuple[set[str], Future[Sent]]] = []
        try:
            for batch in batches:
                urls = _urls_of(batch)
                while len(flying) > 1 or (flying and urls & flying[0][0]):
                    flying.pop(0)[1].result()
                outcome = post(batch)
                flying.append((urls, outcome))
                outcomes.put(outcome)
        finally:
            outcomes.put(None)

    dispatching = _in_thread(dispatch)
    while outcome := outcomes.get():
        yield outcome.result()
    dispatching.result()


def _in_thread(work: Callable[[], T]) -> Future[T]:
    """Not in a pool: its threads are joined at exit, and Ctrl-C would wait for their retries."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome


def _urls_of(batch: Batch) -> set[str]:
    urls = set()
    for record in batch:
        if isinstance(record, CrawlRecord):
            with suppress(ValueError):
                url = normalise_url(record.url)
                others = filter(None, (record.location, *record.redirected_from))
                urls |= {url, *filter(None, map(resolver(url), others))}
    return urls
