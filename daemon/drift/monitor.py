"""Showing new sources to the drift detector, after they are stored and acknowledged."""

import logging
import time
from collections.abc import Callable

from sqlite_utils import Database

from formgrove.daemon.store.file.access import Store
from formgrove.daemon.store.state import read_state
from formgrove.daemon.store.topics import drift, drift_arrivals
from formgrove.models.drift import DriftDetector

logger = logging.getLogger(__name__)

_SOURCES_PER_STEP = 50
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

    async def step(self, _: object) -> bool:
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
            if detector.is_counted(site) and (
                reading := detector.update(drift_arrivals.read_arrival(db, source_id, site))
            ):
                observations.append(
                    drift.Observation(reading, source_id, detector.counted, detector.alarm_at)
                )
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
