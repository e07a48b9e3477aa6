"""Showing new sources to the drift detector, after they are stored and acknowledged."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress

from sqlite_utils import Database

from formgrove.daemon.errors import Unavailable
from formgrove.daemon.store import drift, drift_arrivals
from formgrove.daemon.store.access import Store
from formgrove.daemon.store.state import read_state
from formgrove.models.drift import DriftDetector

logger = logging.getLogger(__name__)

_CHECK_EVERY_SECONDS = 1
_SOURCES_PER_STEP = 50
# A burst is read at once. In a lasting flood the detector gets this share of a core, and samples.
_SHARE_OF_A_CORE = 0.02
_BURST_SECONDS = 1
# The rebuild can come within seconds, and an alarm that short would reach nobody.
_SHORTEST_ALARM_SECONDS = 900


class DriftMonitor:
    """Feeds new sources to the drift detector in the background, and stores its readings."""

    def __init__(
        self, store: Store, acknowledged: Callable[[], int], is_encoding: Callable[[], bool]
    ) -> None:
        """`acknowledged` gives the newest source when the operator last asked for a rebuild.

        `is_encoding` says whether meanings are coming, and so are worth waiting for.
        """
        self._is_encoding = is_encoding
        self._store = store
        self._acknowledged = acknowledged
        self._detector: DriftDetector | None = None
        self._last_source = 0
        self._domain_set: int | None = None
        self._rested_at = 0.0
        self._wanted = asyncio.Event()
        self._next_round = asyncio.Event()

    async def run(self) -> None:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(_CHECK_EVERY_SECONDS):
                    await self._wanted.wait()
            self._wanted.clear()
            this_round, self._next_round = self._next_round, asyncio.Event()
            with suppress(Unavailable):  # The store reports that itself.
                while self._has_time() and await self._step():
                    pass
            this_round.set()

    async def catch_up(self, seconds: float) -> None:
        """Wait for what is stored now to be read, but no longer than this."""
        self._wanted.set()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._next_round.wait()

    def _has_time(self) -> bool:
        return self._rested_at - time.monotonic() < _BURST_SECONDS / _SHARE_OF_A_CORE

    async def _step(self) -> bool:
        """Return whether there was anything to do. After a failure, the store's state holds."""
        detector, self._detector = self._detector, None
        if detector is None:
            detector, self._last_source = await self._store.read(drift.load_detector)
            self._domain_set = None
        last_saved = self._last_source
        observations = await self._store.read(self._observe, detector)
        has_news = self._last_source > last_saved or await self._store.read(self._alarm_is_over)
        if has_news:
            await self._store.write(self._save, detector, observations)
        if any(seen.alarm_at == seen.counted for seen in observations):
            logger.warning("the crawl is drifting; `formgrove drift` says why")
        self._detector = detector
        return has_news

    def _observe(self, db: Database, detector: DriftDetector) -> list[drift.Observation]:
        started, observations = time.thread_time(), []
        if (domain_set := read_state(db).domain_set) != self._domain_set:
            ids = [arrival.id for arrival in detector.arrivals]
            detector.relabel(drift_arrivals.domains_of(db, ids))
            detector.replace_meanings(drift_arrivals.meanings_of(db, ids))
            self._domain_set = domain_set
        for source_id, site in drift_arrivals.sources_after(
            db, self._last_source, _SOURCES_PER_STEP, self._is_encoding()
        ):
            self._last_source = source_id
            if detector.is_counted(site) and (
                reading := detector.update(drift_arrivals.read_arrival(db, source_id, site))
            ):
                observations.append(
                    drift.Observation(reading, source_id, detector.counted, detector.alarm_at)
                )
        rest = (time.thread_time() - started) / _SHARE_OF_A_CORE
        self._rested_at = max(self._rested_at, time.monotonic()) + rest
        return observations

    def _alarm_is_over(self, db: Database) -> bool:
        episode = drift.open_episode(db)
        if episode is None or episode.rebuilt_in is None:
            return False
        has_lasted = time.time() - episode.started_at >= _SHORTEST_ALARM_SECONDS
        return has_lasted or self._acknowledged() >= episode.first_source

    def _save(
        self, db: Database, detector: DriftDetector, observations: list[drift.Observation]
    ) -> None:
        for seen in observations:
            drift.record_observation(db, seen)
        drift.note_episodes_rebuilt(db)
        if self._alarm_is_over(db):
            detector.settle()
            drift.end_episode(db, detector.read(), detector.counted)
        drift.save_detector(db, detector, self._last_source)
