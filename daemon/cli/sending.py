"""Sending batches two at a time, so that the daemon has the next one when it finishes the last."""

import queue
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress

from formgrove.daemon.answers.assignments import Result
from formgrove.models.urls import normalise_url, resolver
from formgrove.streams import CrawlRecord, Record

Batch = Sequence[Record]
Sent = tuple[Batch, list[Result]]


def send_overlapped(
    batches: Iterable[Batch], send: Callable[[Batch], list[Result]]
) -> Iterator[Sent]:
    """Give each batch with its results, in order.

    Of two undated fetches of a page, the one received later wins. So a batch is never in flight
    beside one that concerns the same page.
    """
    outcomes: queue.Queue[Future[Sent] | None] = queue.Queue(maxsize=2)

    def post(batch: Batch, outcome: Future[Sent]) -> None:
        try:
            outcome.set_result((batch, send(batch)))
        except BaseException as error:
            outcome.set_exception(error)

    def dispatch() -> None:
        flying: list[tuple[set[str], Future[Sent]]] = []
        try:
            for batch in batches:
                urls = _urls_of(batch)
                while len(flying) > 1 or (flying and urls & flying[0][0]):
                    flying.pop(0)[1].result()
                outcome: Future[Sent] = Future()
                flying.append((urls, outcome))
                threading.Thread(target=post, args=(batch, outcome), daemon=True).start()
                outcomes.put(outcome)
            outcomes.put(None)
        except BaseException as error:
            failure: Future[Sent] = Future()
            failure.set_exception(error)
            outcomes.put(failure)

    # Not a pool: its threads are joined at exit, and Ctrl-C would wait for their retries.
    threading.Thread(target=dispatch, daemon=True).start()
    while outcome := outcomes.get():
        yield outcome.result()


def _urls_of(batch: Batch) -> set[str]:
    urls = set()
    for record in batch:
        if isinstance(record, CrawlRecord):
            with suppress(ValueError):
                url = normalise_url(record.url)
                others = filter(None, (record.location, *record.redirected_from))
                urls |= {url, *filter(None, map(resolver(url), others))}
    return urls
