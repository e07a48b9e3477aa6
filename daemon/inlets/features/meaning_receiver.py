"""Receiving the meanings that workers encode. One is stored only if a source awaits exactly it."""

import logging
from collections.abc import Sequence
from contextlib import suppress

from sqlite_utils import Database

from formgrove.daemon.engine import Engine
from formgrove.daemon.errors import Unavailable
from formgrove.daemon.inlets.features.messages import Encoded
from formgrove.daemon.inlets.features.recent import Recent
from formgrove.daemon.store.pages.fetches import Fetch
from formgrove.daemon.store.sources.meanings import AwaitedSource, digest_of_passages, read_awaited

logger = logging.getLogger(__name__)

_HELD_BYTES = 16 * 1024 * 1024
_HELD_FOR_A_PAGE = 32
_PAGES_PER_TRANSACTION = 16
_MOST_WARNINGS = 16


class MeaningReceiver:
    """Stores workers' meanings, which spares the daemon's own encoder.

    A meaning is held in memory while its page has yet to come, or the model has yet to load.
    """

    def __init__(self, engine: Engine) -> None:
        self._store = engine.store
        self._backlog = engine.backlog
        self._encoder = engine.encoder
        self._held = Recent[list[Encoded]](_HELD_BYTES, _size_of)
        self._due = Recent[None](_HELD_BYTES, lambda _: 0)
        """The URLs whose sources may now leave the backlog."""
        self._lengths: dict[str, int] = {}
        self._warnings: set[str] = set()
        counter = engine.metrics.counter
        self._received = counter("worker_meanings_received", "Meanings that workers sent.")
        self._stored = counter(
            "worker_meanings_stored", "Meanings from workers that a source awaited."
        )

    async def receive(self, entries: Sequence[Encoded], stored: Sequence[Fetch]) -> None:
        """Take a batch's meanings, once its fetches are `stored`."""
        self._received.inc(len(entries))
        if not self._encoder.model:
            if entries:
                self._warn("this daemon runs no model; give the workers --model none too")
            return
        for entry in entries:
            earlier = self._held.get(entry.url) or []
            self._held.put(entry.url, [*earlier, entry][-_HELD_FOR_A_PAGE:])
            self._due.put(entry.url, None)
        for fetch in stored:
            # New text often leaves the passages as they were, and then no worker sends anything.
            if fetch.has_new_text or fetch.url in self._held:
                self._due.put(fetch.url, None)
        await self.store_due()

    async def store_due(self, _: object = None) -> None:
        """Store the held meanings that sources await, if the daemon's own model has loaded."""
        with suppress(Unavailable):  # The encoder and the store report their own problems.
            while self._due and (encoder_id := self._encoder.id):
                if encoder_id not in self._lengths:
                    self._lengths[encoder_id] = len(await self._encoder.encode([]))
                n_pages = min(len(self._due), _PAGES_PER_TRANSACTION)
                await self._store_for([self._due.pop_newest()[0] for _ in range(n_pages)])

    async def _store_for(self, urls: list[str]) -> None:
        offered = {
            entry.digest: entry
            for url in urls
            for entry in self._held.get(url) or ()
            if self._is_usable(entry)
        }
        encoded: list[tuple[AwaitedSource, bytes | None]] = []
        for source in await self._store.read(_awaited_on, urls):
            if source.is_encoded:
                encoded.append((source, None))
            elif entry := offered.get(digest_of_passages(source.passages)):
                encoded.append((source, entry.meaning))
                self._release(entry)
        if encoded:
            await self._backlog.store(encoded)
            self._stored.inc(sum(meaning is not None for _, meaning in encoded))

    def _release(self, entry: Encoded) -> None:
        if others := [held for held in self._held.get(entry.url) or () if held != entry]:
            self._held.put(entry.url, others)
        else:
            self._held.discard(entry.url)

    def _is_usable(self, entry: Encoded) -> bool:
        if entry.encoder_id != self._encoder.id:
            self._warn(
                f"its model has the id {entry.encoder_id!r}, and the daemon's has "
                f"{self._encoder.id!r}; give every worker --model {self._encoder.model}"
            )
        elif len(entry.meaning) != self._lengths.get(entry.encoder_id):
            self._warn("their length is not the model's")
        else:
            return True
        return False

    def _warn(self, cause: str) -> None:
        if cause not in self._warnings and len(self._warnings) < _MOST_WARNINGS:
            self._warnings.add(cause)
            logger.warning("ignoring a worker's meanings: %s", cause)


def _size_of(entries: list[Encoded]) -> int:
    return sum(len(entry.url) + len(entry.encoder_id) + len(entry.meaning) for entry in entries)


def _awaited_on(db: Database, urls: list[str]) -> list[AwaitedSource]:
    """Return the sources in the backlog whose front page is, or may be, at one of these URLs."""
    query = """SELECT meaning_backlog.id, source_id
        FROM pages JOIN source_pages ON page_id = pages.id JOIN meaning_backlog USING (source_id)
        JOIN sources ON sources.id = source_id
        WHERE url = ? AND coalesce(front_page, page_id) = page_id"""
    rows = {row for url in urls for row in db.execute(query, [url])}
    return [read_awaited(db, *row) for row in sorted(rows)]
