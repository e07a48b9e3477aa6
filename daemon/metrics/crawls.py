"""The gauges of each crawl. Only the 20 that were active last have any."""

from datetime import datetime
from functools import partial

from prometheus_client import CollectorRegistry, Gauge
from sqlite_utils import Database

from formgrove.daemon.queries.crawls import list_crawls

_MOST_CRAWLS = 20


class CrawlMetrics:
    def __init__(self, registry: CollectorRegistry) -> None:
        gauge = partial(Gauge, namespace="formgrove_crawl", registry=registry, labelnames=["crawl"])
        self._pages = gauge("pages", "Stored pages that the crawl has fetched.")
        self._sources = gauge("new_sources", "Its pages that have brought a new source.")
        self._harvest = gauge("harvest", "Share of its last 100 pages with a new source on target.")
        self._drifting = gauge("drifting", "1 while the crawl is drifting.")
        self._since = gauge(
            "drift_start_timestamp_seconds",
            "While it drifts: since when, and into what.",
            labelnames=["crawl", "into"],
        )
        self._shares = gauge(
            "domain_share",
            "Share of its recent new sources in each of their three commonest domains.",
            labelnames=["crawl", "name"],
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
