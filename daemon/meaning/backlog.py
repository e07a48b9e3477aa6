"""Working off the backlog: encoding stored sources, and correcting their assignments."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NoReturn

from sqlite_utils import Database

from formgrove.daemon.assign.live import LiveAssigner
from formgrove.daemon.assign.matches import DomainMatch
from formgrove.daemon.errors import Unavailable, UserError
from formgrove.daemon.meaning.encoder_process import EncoderProcess
from formgrove.daemon.metrics.registry import Metrics
from formgrove.daemon.settings import Settings
from formgrove.daemon.store import meanings, topics
from formgrove.daemon.store.access import Store
from formgrove.daemon.store.fetches import Extracted
from formgrove.daemon.store.meanings import AwaitedSource
from formgrove.daemon.store.source_lookup import find_source
from formgrove.daemon.store.state import read_state
from formgrove.models.meaning.vectors import with_site
from formgrove.models.pages.features import PageFeatures

logger = logging.getLogger(__name__)

_SOURCES_IN_A_BATCH = 4
_BATCHES_FOR_A_WAITER = 48, 12
_IDLE_SECONDS = 0.25
# The encoder gives way to ingestion, but the backlog must move under any load.
_LONGEST_PAUSE_SECONDS = 5
# The encoder keeps up while no more sources wait than it encodes in about a second.
_KEEPING_UP_SOURCES = 24
_LONGEST_WAIT_SECONDS = 5
# Workers send meanings after their pages, so the daemon's own encoder gives them this long.
_LEFT_TO_WORKERS_SECONDS = 60


class MeaningBacklog:
    """Encodes the sources that await a meaning, oldest first, and assigns them again.

    The backlog is in the store, so it outlasts the process.
    """

    def __init__(
        self,
        settings: Settings,
        store: Store,
        live: LiveAssigner,
        metrics: Metrics,
        ingestion_is_behind: Callable[[], bool],
    ) -> None:
        self.encoder = EncoderProcess(settings.encoder_model, self._adopt)
        self._store = store
        self._live = live
        self._metrics = metrics
        self._least_age = _LEFT_TO_WORKERS_SECONDS if settings.features_topic else 0
        self._ingestion_is_behind = ingestion_is_behind
        self._stepped_at = 0.0
        self._waiters = 0
        self._has_failed = False
        self._wanted = asyncio.Event()
        self._stepped = asyncio.Event()
        metrics.encoder_up.set_function(lambda: self.encoder.state in ("ready", "off"))

    async def run(self) -> NoReturn:
        recorded = None
        while True:
            self._wanted.clear()
            self._has_failed = False
            try:
                if (problem := self.encoder.problem) != recorded:
                    await self._store.write(meanings.record_problem, problem)
                    recorded = problem
                is_busy = self.encoder.state == "ready" and self._may_step() and await self._step()
            except Unavailable:  # The encoder and the store report their own problems.
                is_busy = False
            except Exception:
                self._has_failed = True  # Nobody may wait for a backlog that isn't moving.
                raise
            finally:
                stepped, self._stepped = self._stepped, asyncio.Event()
                stepped.set()
            if not is_busy:
                with suppress(TimeoutError):
                    async with asyncio.timeout(_IDLE_SECONDS):
                        await self._wanted.wait()

    async def wait_until_encoded(self) -> None:
        """Wait for the model, and for all that is stored now. Give up if no model can be had."""
        _, last, _ = await self._store.read(meanings.backlog_bounds)
        self._waiters += 1
        self._wanted.set()
        try:
            while self.encoder.is_working and not (self._store.problem or self._has_failed):
                stepped = self._stepped
                first, _, _ = await self._store.read(meanings.backlog_bounds)
                if self.encoder.state == "ready" and not 0 < first <= last:
                    return
                await stepped.wait()
        finally:
            self._waiters -= 1

    async def wait_if_keeping_up(self) -> bool:
        """Wait a little for a short backlog. Return whether it was worth waiting for."""
        if not await self._store.read(self._is_keeping_up):
            return False
        with suppress(TimeoutError):
            async with asyncio.timeout(_LONGEST_WAIT_SECONDS):
                await self.wait_until_encoded()
        return True

    async def encode_topics(self) -> None:
        """Give each declared topic that lacks it its meaning, if the model is loaded."""
        if self.encoder.state == "ready":
            for id_, topic in (
                await self._store.read(topics.read_topics, "meaning IS NULL")
            ).items():
                meaning = await self.encoder.encode([topic.text])
                await self._store.write(topics.store_topic_meaning, id_, topic, meaning)

    async def encode_unstored(self, pages: Sequence[Extracted]) -> dict[int, bytes]:
        """Return the meanings of these pages' unknown sources, by the digest of their passages."""
        encoded = {}
        with suppress(UserError, TimeoutError):
            async with asyncio.timeout(_LONGEST_WAIT_SECONDS):
                wanted = await self._store.read(_unstored, pages) if self.encoder.is_working else []
                for passages in wanted:
                    meaning = await self.encoder.encode(passages)
                    encoded[meanings.digest_of_passages(passages)] = meaning
        return encoded

    async def store(self, encoded: Sequence[tuple[AwaitedSource, bytes | None]]) -> None:
        """Store the meanings of sources' own pages, with their sites', and assign them again.

        None is a meaning that has not changed.
        """
        if any(source.site_passages for source, meaning in encoded if meaning):
            sites = await self.encoder.encode_each([source.site_passages for source, _ in encoded])
            pairs = zip(encoded, sites, strict=True)
            encoded = [(source, own and with_site(own, site)) for (source, own), site in pairs]
        for match in await self._store.write(self._store_meanings, encoded):
            self._metrics.count_assignment(match.domain_id, match.score)
        self._metrics.encoded.inc(sum(meaning is not None for _, meaning in encoded))

    def _may_step(self) -> bool:
        is_overdue = time.monotonic() - self._stepped_at > _LONGEST_PAUSE_SECONDS
        return is_overdue or not self._gives_way()

    def _gives_way(self) -> bool:
        return not self._waiters and self._ingestion_is_behind()

    async def _step(self) -> bool:
        least_age = 0 if self._waiters else self._least_age
        # A search waits for a whole batch, so those are large only while a rebuild waits too.
        size, n_batches = _BATCHES_FOR_A_WAITER if self._waiters else (_SOURCES_IN_A_BATCH, 1)
        encoding: list[asyncio.Task[None]] = []
        after = 0
        try:
            while len(encoding) < n_batches and (
                awaited := await self._store.read(meanings.read_backlog, size, least_age, after)
            ):
                after = awaited[-1].backlog_id
                encoding.append(asyncio.create_task(self._encode(awaited)))
                await asyncio.gather(*encoding[:-2])  # The next is read while these are encoded.
            await asyncio.gather(*encoding)
        finally:
            for task in encoding:
                task.cancel()
        self._stepped_at = time.monotonic()
        return bool(encoding)

    async def _encode(self, awaited: list[AwaitedSource]) -> None:
        own = await self.encoder.encode_each([s.passages * (not s.is_encoded) for s in awaited])
        pairs = zip(awaited, own, strict=True)
        await self.store([(source, None if source.is_encoded else m) for source, m in pairs])

    def _store_meanings(
        self, db: Database, encoded: Sequence[tuple[AwaitedSource, bytes | None]]
    ) -> list[DomainMatch]:
        """Store the meanings. Return the new matches of the sources that had none before."""
        matches = []
        for source, meaning in encoded:
            if meanings.store_meaning(db, source, meaning):
                match = self._live.assign_encoded(db, source.source_id, source.is_new)
                matches += [match] if match and source.is_new else []
        return matches

    def _is_keeping_up(self, db: Database) -> bool:
        _, _, oldest = meanings.backlog_bounds(db)
        is_stuck = not self._least_age and 0 < oldest < time.time() - _LONGEST_WAIT_SECONDS
        is_short = read_state(db).meaning_backlog <= _KEEPING_UP_SOURCES
        return self.encoder.state in ("starting", "ready") and is_short and not is_stuck

    async def _adopt(self, encoder_id: str) -> None:
        assert self.encoder.model
        if n := await self._store.write(meanings.adopt_encoder, encoder_id, self.encoder.model):
            logger.info("the model has changed, so %d source(s) will be encoded again", n)


def _unstored(db: Database, pages: Sequence[Extracted]) -> list[list[str]]:
    if not meanings.uses_stored_meanings(db):
        return []
    return [
        meanings.passages_on(PageFeatures.from_bytes(page.features), rank)
        for page in pages
        for rank, form in enumerate(page.forms[:_KEEPING_UP_SOURCES])
        if find_source(db, form) is None
    ]
