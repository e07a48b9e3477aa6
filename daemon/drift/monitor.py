"""Showing new sources to the drift detector, after they are stored and acknowledged."""

import logging
from collections.abc import Awaitable, Callable
from typing import TypeAlias

from sqlite_utils import Database

from formgrove.daemon.store.file.access import Store
from formgrove.daemon.store.state import read_state
from formgrove.daemon.store.topics import drift, drift_arrivals
from formgrove.models.drift import DriftDetector

logger = logging.getLogger(__name__)

Judge: TypeAlias = Callable[[Database, int], bool]

_SOURCES_PER_STEP = 50


class DriftMonitor:
    """Feeds new sources to the drift detector in the background, and stores its readings."""

    def __init__(
        self,
        store: Store,
        make_judge: Callable[[], Awaitable[Judge]],
        is_encoding: Callable[[], bool],
    ) -> None:
        """`make_judge` gives a test of whether a source is on its crawl's target.

        `is_encoding` says whether meanings are coming, and so are worth waiting for.
        """
        self._is_encoding = is_encoding
        self._store = store
        self._make_judge = make_judge
        self._detector: DriftDetector | None = None
        self._last_source = 0
        self._domain_set: int | None = None

    async def step(self, _: object) -> bool:
        """Return whether there was anything to do. After a failure, the store's state holds."""
        detector, self._detector = self._detector, None
        if detector is None:
            detector, self._last_source = await self._store.read(drift.load_detector)
            self._domain_set = None
        last_saved = self._last_source
        observations = await self._store.read(self._observe, detector, await self._make_judge())
        has_news = self._last_source > last_saved or await self._store.read(self._alarm_is_over)
        if has_news:
            await self._store.write(self._save, detector, observations)
        if any(seen.alarm_at == seen.counted for seen in observations):
            logger.warning("the crawl is drifting; `formgrove drift` says why")
        self._detector = detector
        return has_news

    def _observe(
        self, db: Database, detector: DriftDetector, is_sought: Judge
    ) -> list[drift.Observation]:
        observations = []
        if (domain_set := read_state(db).domain_set) != self._domain_set:
            ids = [arrival.id for arrival in detector.arrivals]
            detector.relabel(drift_arrivals.domains_of(db, ids))
            detector.replace_meanings(drift_arrivals.meanings_of(db, ids))
            self._domain_set = domain_set
        for source_id, site in drift_arrivals.sources_after(
            db, self._last_source, _SOURCES_PER_STEP, self._is_encoding()
        ):
            self._last_source = source_id
            if not detector.is_counted(site):
                continue
            arrival = drift_arrivals.read_arrival(db, source_id, site)
            arrival.is_sought = is_sought(db, source_id)
            if reading := detector.update(arrival):
                observations.append(
                    drift.Observation(reading, source_id, detector.counted, detector.alarm_at)
                )
        return observations

    def _alarm_is_over(self, db: Database) -> bool:
        episode = drift.open_episode(db)
        return episode is not None and episode.rebuilt_in is not None

    def _save(
        self, db: Database, detector: DriftDetector, observations: list[drift.Observation]
    ) -> None:
        for seen in observations:
            drift.record_observation(db, seen)
        drift.note_episodes_rebuilt(db)
        if self._alarm_is_over(db):
            drift.end_episode(db, detector.read(), detector.counted)
        drift.save_detector(db, detector, self._last_source)
