"""What `/metrics` reports. Only `DomainMetrics` takes labels from the crawl, and it bounds them."""

import shutil
from collections.abc import Mapping, Sequence
from itertools import product
from typing import TypeVar, get_args

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from sqlite_utils import Database

from formgrove.daemon.answers.assignments import Status
from formgrove.daemon.assign.stored_models import DomainMatch
from formgrove.daemon.kinds import Withheld
from formgrove.daemon.metrics.domains import DomainMetrics
from formgrove.daemon.metrics.drift import CrawlMetrics, DriftMetrics
from formgrove.daemon.queries.pages.dead_letters import list_dead_letters
from formgrove.daemon.queries.status import store_status
from formgrove.daemon.queries.topics.domains import list_domains
from formgrove.daemon.store.file.access import Store
from formgrove.daemon.store.file.opening import log_size
from formgrove.daemon.store.sources.meanings import backlog_bounds
from formgrove.daemon.store.state import read_state

Metric = TypeVar("Metric", Counter, Gauge)

_INLETS = ("http", "kafka", "features", "file", "replay")
_MODELS = ("domains", "sections")


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(namespace="formgrove", registry=self.registry)
        counter, gauge = self.counter, self._gauge
        self.ready = gauge("ready", "1 while `/readyz` answers 200.")
        self.records = counter(
            "records", "Records taken in.", inlet=_INLETS, status=get_args(Status)
        )
        self.html_bytes = counter("html_bytes", "HTML taken in.", inlet=_INLETS)
        self.ingest_seconds = self._histogram(
            "ingest_duration_seconds",
            "Time from receiving a batch of records to having it on disk.",
            (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30),
        )
        self.last_record = gauge(
            "last_record_timestamp_seconds", "When the last record was taken in."
        )
        self.kafka_lag = gauge(
            "kafka_lag", "Kafka offsets that the group has yet to commit, summed over partitions."
        )
        self.kafka_lost = counter(
            "kafka_lost_messages", "Offsets that Kafka's retention dropped before they were read."
        )
        self.kafka_last_loss = gauge(
            "kafka_last_loss_timestamp_seconds", "When such a loss was last noticed. 0 if never."
        )
        self._log_bytes = gauge("store_wal_bytes", "Size of the store's write-ahead log.")
        self._free_bytes = gauge("store_free_bytes", "Free space on the store's disk.")
        self._withheld = gauge(
            "withheld_urls",
            "URLs whose latest fetch gave something other than the page.",
            cause=get_args(Withheld),
        )
        self.workers_lost = counter(
            "workers_lost", "Parsing processes that crashed or were killed for hanging."
        )
        self.assignments = counter(
            "live_assignments", "New sources assigned on arrival.", state=("assigned", "no_fit")
        )
        self.scores = self._histogram(
            "live_assignment_score",
            "Similarity of new sources to their nearest domain.",
            (0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 1),
        )
        self.encoder_up = gauge(
            "encoder_up", "1 while the model is loaded, or none is wanted. Else 0."
        )
        self.encoded = counter("encoded_sources", "Sources that were given a new meaning.")
        self._backlog = gauge("meaning_backlog", "Sources that await their meaning.")
        self._backlog_since = gauge(
            "meaning_backlog_oldest_timestamp_seconds",
            "When the source that has waited longest for its meaning arrived. 0 if none waits.",
        )
        self.rebuilds = counter(
            "rebuilds",
            "Rebuilds of the domains, and of one site's sections.",
            model=_MODELS,
            result=("success", "failure"),
        )
        self.rebuild_seconds = counter("rebuild_seconds", "Time spent on rebuilds.", model=_MODELS)
        self.rebuilding = gauge("rebuilding", "1 while a rebuild runs.")
        self._last_rebuild = gauge(
            "last_rebuild_timestamp_seconds", "When the serving generation was swapped in."
        )
        self._dead_letters = gauge("dead_letters", "Rejected records that are kept.")
        self._traps = gauge("trap_sites", "Sites with more forms than they may have sources.")
        self._outdated = gauge("reextraction_backlog", "Pages queued to be extracted again.")
        self._drift = DriftMetrics(gauge)
        self._crawls = CrawlMetrics(gauge)
        self._domains = DomainMetrics()
        self.registry.register(self._domains)
        self._status = {
            "generation": gauge("generation", "The serving generation's number."),
            "pages": gauge("pages", "Pages stored."),
            "sites": gauge("sites", "Sites with a page stored."),
            "sources": gauge("sources", "Sources stored."),
            "domains": gauge("domains", "Domains in the serving generation."),
            "unassigned": gauge("unassigned_sources", "Sources with no domain."),
        }

    def watch_store(self, store: Store) -> None:
        self._log_bytes.set_function(lambda: log_size(store.folder))
        self._free_bytes.set_function(lambda: shutil.disk_usage(store.folder).free)

    def count_kafka_loss(self, messages: int) -> None:
        self.kafka_lost.inc(messages)
        self.kafka_last_loss.set_to_current_time()

    def count_assignments(self, matches: Sequence[DomainMatch]) -> None:
        for match in matches:
            self.assignments.labels("assigned" if match.domain_id else "no_fit").inc()
            self.scores.observe(match.score)

    def refresh(self, db: Database) -> None:
        self._drift.refresh(db)
        self._crawls.refresh(db)
        domains = list_domains(db)
        status = store_status(db, domains)
        for field, gauge in self._status.items():
            gauge.set(getattr(status, field))
        self._traps.set(db.table("sites").count_where("is_trap"))
        withheld = dict(db.execute("SELECT cause, total(urls) FROM withheld_counts GROUP BY cause"))
        for cause in get_args(Withheld):
            self._withheld.labels(cause).set(withheld.get(cause, 0))
        self._outdated.set(status.reextraction.queued)
        self._backlog.set(status.meaning.backlog)
        self._backlog_since.set(backlog_bounds(db)[2] if status.meaning.backlog else 0)
        self._domains.refresh(domains.domains)
        self._dead_letters.set(list_dead_letters(db, limit=1).total)
        self._last_rebuild.set(read_state(db).built_at or 0)

    def counter(self, name: str, meaning: str, **labels: Sequence[str]) -> Counter:
        """Add a counter. `labels` gives the values that each label is known to take."""
        return self._add(Counter, name, meaning, labels)

    def _gauge(self, name: str, meaning: str, /, **labels: Sequence[str]) -> Gauge:
        return self._add(Gauge, name, meaning, labels)

    def _add(
        self, kind: type[Metric], name: str, meaning: str, labels: Mapping[str, Sequence[str]]
    ) -> Metric:
        metric = kind(name, meaning, list(labels), "formgrove", registry=self.registry)
        for values in product(*labels.values()) if labels else ():
            metric.labels(*values)  # A rate needs the series to start at zero.
        return metric

    def _histogram(self, name: str, meaning: str, buckets: tuple[float, ...]) -> Histogram:
        return Histogram(name, meaning, (), "formgrove", registry=self.registry, buckets=buckets)
