"""The gauges for drift, and those of each crawl."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import get_args

from prometheus_client import Gauge
from sqlite_utils import Database

from formgrove.daemon.answers.drift import Measure
from formgrove.daemon.kinds import DomainChange
from formgrove.daemon.queries.crawls import list_crawls
from formgrove.daemon.queries.topics.drift import drift_report

_MOST_CRAWLS = 20


class DriftMetrics:
    def __init__(self, gauge: Callable[..., Gauge]) -> None:
        measures = get_args(Measure)
        self._drifting = gauge("drifting", "1 while the crawl is drifting.")
        self._last_alarm = gauge("last_drift_timestamp_seconds", "When the last alarm began, or 0.")
        self._measure = gauge(
            "drift_measure",
            "How recent sources differ from earlier ones, 0 to 1.",
            measure=measures,
        )
        self._evidence = gauge(
            "drift_evidence", "That a measure is no accident. 1 raises an alarm.", measure=measures
        )
        self._churn = gauge(
            "membership_churn", "Share of assigned sources that the last rebuild moved."
        )
        self._movement = gauge(
            "largest_centroid_movement", "Farthest that the last rebuild moved a centroid, 0 to 1."
        )
        self._events = gauge(
            "domain_events",
            "What the last rebuild did to the domains.",
            change=get_args(DomainChange),
        )
        self._site_fit = gauge(
            "worst_site_fit", "Share of new pages that fit a section, in the worst site."
        )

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


class CrawlMetrics:
    """Only the 20 crawls that were active last have gauges."""

    def __init__(self, gauge: Callable[..., Gauge]) -> None:
        gauge = partial(gauge, crawl=())
        self._pages = gauge("crawl_pages", "Stored pages that the crawl has fetched.")
        self._sources = gauge("crawl_new_sources", "Its pages that have brought a new source.")
        self._harvest = gauge(
            "crawl_harvest", "Share of its last 100 pages with a new source on target."
        )
        self._drifting = gauge("crawl_drifting", "1 while the crawl is drifting.")
        self._since = gauge(
            "crawl_drift_start_timestamp_seconds",
            "While it drifts: since when, and into what.",
            into=(),
        )
        self._shares = gauge(
            "crawl_domain_share",
            "Share of its recent new sources in each of their three commonest domains.",
            name=(),
        )

    def refresh(self, db: Database) -> None:
        crawls = list_crawls(db, _MOST_CRAWLS).crawls
        for gauge in vars(self).values():
            gauge.clear()
        for crawl in crawls:
            self._pages.labels(crawl.name).set(crawl.pages)
            self._sources.labels(crawl.name).set(crawl.new_sources)
            self._drifting.labels(crawl.name).set(bool(crawl.drifting_since))
            if crawl.harvest is not None:
                self._harvest.labels(crawl.name).set(crawl.harvest)
            if crawl.drifting_since:
                since = datetime.fromisoformat(crawl.drifting_since).timestamp()
                self._since.labels(crawl.name, crawl.drifting_into).set(since)
            for domain in crawl.recent_domains:
                self._shares.labels(crawl.name, domain.label).set(domain.share)
