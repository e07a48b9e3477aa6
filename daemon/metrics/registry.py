"""What `/metrics` reports. Only `DomainMetrics` takes labels from the crawl, and it bounds them."""

import shutil
from itertools import product
from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from sqlite_utils import Database

from formgrove.daemon.answers.assignments import Status
from formgrove.daemon.kinds import Withheld
from formgrove.daemon.metrics.crawls import CrawlMetrics
from formgrove.daemon.metrics.domains import DomainMetrics
from formgrove.daemon.metrics.drift import DriftMetrics
from formgrove.daemon.queries.pages.dead_letters import list_dead_letters
from formgrove.daemon.queries.status import store_status
from formgrove.daemon.queries.topics.domains import list_domains
from formgrove.daemon.store.file.access import Store
from formgrove.daemon.store.file.opening import log_size
from formgrove.daemon.store.sources.meanings import backlog_bounds
from formgrove.daemon.store.state import read_state

_INLETS = ("http", "kafka", "features", "file", "replay")
_MODELS = ("domains", "sections")


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(namespace="formgrove", registry=self.registry)
        self.ready = self._gauge("ready", "1 while `/readyz` answers 200.")
        self.records = self._counter(
            "records", "Records taken in.", inlet=_INLETS, status=get_args(Status)
        )
        self.html_bytes = self._counter("html_bytes", "HTML taken in.", inlet=_INLETS)
        self.ingest_seconds = self._histogram(
            "ingest_duration_seconds",
            "Time from receiving a batch of records to having it on disk.",
            (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30),
        )
        self.last_record = self._gauge(
            "last_record_timestamp_seconds", "When the last record was taken in."
        )
        self.kafka_lag = self._gauge(
            "kafka_lag", "Kafka offsets that the group has yet to commit, summed over partitions."
        )
        self.kafka_lost = self._counter(
            "kafka_lost_messages", "Offsets that Kafka's retention dropped before they were read."
        )
        self.kafka_last_loss = self._gauge(
            "kafka_last_loss_timestamp_seconds", "When such a loss was last noticed. 0 if never."
        )
        self._log_bytes = self._gauge("store_wal_bytes", "Size of the store's write-ahead log.")
        self._free_bytes = self._gauge("store_free_bytes", "Free space on the store's disk.")
        self._withheld = Gauge(
            "withheld_urls",
            "URLs whose latest fetch gave something other than the page.",
            ["cause"],
            "formgrove",
            registry=self.registry,
        )
        for cause in get_args(Withheld):
            self._withheld.labels(cause)
        self.workers_lost = self._counter(
            "workers_lost", "Parsing processes that crashed or were killed for hanging."
        )
        self.assignments = self._counter(
            "live_assignments", "New sources assigned on arrival.", state=("assigned", "no_fit")
        )
        self.scores = self._histogram(
            "live_assignment_score",
            "Similarity of new sources to their nearest domain.",
            (0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 1),
        )
        self.encoder_up = self._gauge(
            "encoder_up", "1 while the model is loaded, or none is wanted. Else 0."
        )
        self.encoded = self._counter("encoded_sources", "Sources that were given a new meaning.")
        self._backlog = self._gauge("meaning_backlog", "Sources that await their meaning.")
        self._backlog_since = self._gauge(
            "meaning_backlog_oldest_timestamp_seconds",
            "When the source that has waited longest for its meaning arrived. 0 if none waits.",
        )
        self.rebuilds = self._counter(
            "rebuilds",
            "Rebuilds of the domains, and of one site's sections.",
            model=_MODELS,
            result=("success", "failure"),
        )
        self.rebuild_seconds = self._counter(
            "rebuild_seconds", "Time spent on rebuilds.", model=_MODELS
        )
        self.rebuilding = self._gauge("rebuilding", "1 while a rebuild runs.")
        self._last_rebuild = self._gauge(
            "last_rebuild_timestamp_seconds", "When the serving generation was swapped in."
        )
        self._dead_letters = self._gauge("dead_letters", "Rejected records that are kept.")
        self._traps = self._gauge("trap_sites", "Sites with more forms than they may have sources.")
        self._outdated = self._gauge("reextraction_backlog", "Pages queued to be extracted again.")
        self._drift = DriftMetrics(self.registry)
        self._crawls = CrawlMetrics(self.registry)
        self._domains = DomainMetrics()
        self.registry.register(self._domains)
        self._status = {
            "generation": self._gauge("generation", "The serving generation's number."),
            "pages": self._gauge("pages", "Pages stored."),
            "sites": self._gauge("sites", "Sites with a page stored."),
            "sources": self._gauge("sources", "Sources stored."),
            "domains": self._gauge("domains", "Domains in the serving generation."),
            "unassigned": self._gauge("unassigned_sources", "Sources with no domain."),
        }

    def watch_store(self, store: Store) -> None:
        self._log_bytes.set_function(lambda: log_size(store.folder))
        self._free_bytes.set_function(lambda: shutil.disk_usage(store.folder).free)

    def count_kafka_loss(self, messages: int) -> None:
        self.kafka_lost.inc(messages)
        self.kafka_last_loss.set_to_current_time()

    def count_assignment(self, domain_id: int | None, score: float) -> None:
        self.assignments.labels("assigned" if domain_id else "no_fit").inc()
        self.scores.observe(score)

    def refresh(self, db: Database) -> None:
        self._drift.refresh(db)
        self._crawls.refresh(db)
        domains = list_domains(db)
        status = store_status(db, domains)
        for field, gauge in self._status.items():
            gauge.set(getattr(status, field))
        self._traps.set(db.table("sites").count_where("is_trap"))
        for cause in get_args(Withheld):
            [(urls,)] = db.execute(
                "SELECT total(urls) FROM withheld_counts WHERE cause = ?", [cause]
            )
            self._withheld.labels(cause).set(urls)
        self._outdated.set(status.reextraction.queued)
        self._backlog.set(status.meaning.backlog)
        self._backlog_since.set(backlog_bounds(db)[2] if status.meaning.backlog else 0)
        self._domains.refresh(domains.domains)
        self._dead_letters.set(list_dead_letters(db, limit=1).total)
        self._last_rebuild.set(read_state(db).built_at or 0)

    def _counter(self, name: str, meaning: str, **labels: tuple[str, ...]) -> Counter:
        counter = Counter(name, meaning, list(labels), "formgrove", registry=self.registry)
        if labels:
            for values in product(*labels.values()):
                counter.labels(*values)  # A rate needs the series to start at zero.
        return counter

    def _gauge(self, name: str, meaning: str) -> Gauge:
        return Gauge(name, meaning, namespace="formgrove", registry=self.registry)

    def _histogram(self, name: str, meaning: str, buckets: tuple[float, ...]) -> Histogram:
        return Histogram(
            name, meaning, namespace="formgrove", registry=self.registry, buckets=buckets
        )
