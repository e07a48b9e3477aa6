"""The gauges for drift."""

from functools import partial
from typing import get_args

from prometheus_client import CollectorRegistry, Gauge
from sqlite_utils import Database

from formgrove.daemon.answers.drift import Measure
from formgrove.daemon.kinds import DomainChange
from formgrove.daemon.queries.topics.drift import drift_report


class DriftMetrics:
    def __init__(self, registry: CollectorRegistry) -> None:
        gauge = partial(Gauge, namespace="formgrove", registry=registry)
        self._drifting = gauge("drifting", "1 while the crawl is drifting.")
        self._last_alarm = gauge("last_drift_timestamp_seconds", "When the last alarm began, or 0.")
        self._measure = gauge(
            "drift_measure", "How recent sources differ from earlier ones, 0 to 1.", ["measure"]
        )
        self._evidence = gauge(
            "drift_evidence", "That a measure is no accident. 1 raises an alarm.", ["measure"]
        )
        self._churn = gauge(
            "membership_churn", "Share of assigned sources that the last rebuild moved."
        )
        self._movement = gauge(
            "largest_centroid_movement", "Farthest that the last rebuild moved a centroid, 0 to 1."
        )
        self._events = gauge(
            "domain_events", "What the last rebuild did to the domains.", ["change"]
        )
        self._site_fit = gauge(
            "worst_site_fit", "Share of new pages that fit a section, in the worst site."
        )
        for measure in get_args(Measure):
            self._measure.labels(measure)
            self._evidence.labels(measure)
        for change in get_args(DomainChange):
            self._events.labels(change)

    def refresh(self, db: Database) -> None:
        drift = drift_report(db)
        self._drifting.set(drift.drifting)
        # A rebuild can end an alarm between two scrapes.
        began = db.execute("SELECT coalesce(max(started_at), 0) FROM drift_episodes").fetchone()
        self._last_alarm.set(began[0])
        for measure in drift.measures:
            self._measure.labels(measure.name).set(measure.value)
            self._evidence.labels(measure.name).set(measure.evidence)
        self._churn.set(drift.rebuilds[-1].churn if drift.rebuilds else 0)
        self._movement.set(drift.rebuilds[-1].largest_movement if drift.rebuilds else 0)
        changes = [e.change for e in drift.last_rebuild.events] if drift.last_rebuild else []
        for change in get_args(DomainChange):
            self._events.labels(change).set(changes.count(change))
        self._site_fit.set(drift.sites[0].fit if drift.sites else 1)
