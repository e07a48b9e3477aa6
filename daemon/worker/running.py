"""The worker as a whole: the crawl topic in, the features topic out, and nothing kept on disk."""

import logging
from collections.abc import Sequence
from contextlib import AsyncExitStack
from functools import partial

from aiohttp import web
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    ProcessCollector,
    generate_latest,
)

from formgrove.daemon.ingest.look_ahead import parsed_parts
from formgrove.daemon.ingest.parser_pool import ParserPool
from formgrove.daemon.ingest.triage import Arrival, triage
from formgrove.daemon.inlets.features.entries import entry_of
from formgrove.daemon.inlets.features.messages import Entry, Fetched, Rejected
from formgrove.daemon.inlets.kafka import kafka_settings
from formgrove.daemon.metrics.registry import Metrics
from formgrove.daemon.processes.connections import listen, resolve, serving_http, url_of
from formgrove.daemon.processes.loops import Loop, in_background, stop_signal
from formgrove.daemon.settings import Settings
from formgrove.daemon.worker.meaning_sender import MeaningSender
from formgrove.daemon.worker.outlet import FeaturesOutlet
from formgrove.streams import Record
from formgrove.streams.inlet import Inlet
from formgrove.streams.kafka.batches import read_batches
from formgrove.streams.kafka.inlet import KafkaInlet

logger = logging.getLogger(__name__)

_SHOWN_METRICS = [
    "formgrove_ready",
    "formgrove_kafka_lag",
    "formgrove_kafka_lost_messages_total",
    "formgrove_kafka_last_loss_timestamp_seconds",
    "formgrove_workers_lost_total",
    "formgrove_published_records_total",
    "formgrove_encoder_up",
    "formgrove_encoded_sources_total",
]


class Worker:
    """Parses the crawl topic's pages, and publishes them to the features topic.

    `settings.keep_html` says whether HTML is forwarded.
    """

    def __init__(self, settings: Settings) -> None:
        assert settings.topic and settings.features_topic
        crawl = kafka_settings(settings, settings.topic, settings.group)
        features = kafka_settings(settings, settings.features_topic, settings.group)
        self._forward_html = settings.keep_html
        self._n_parsers = settings.workers
        self.metrics = Metrics()
        self.parsers = ParserPool(settings.workers, settings.page_timeout, self.metrics)
        self.outlet = FeaturesOutlet(features.connection, features.topic)
        self.meanings = MeaningSender(settings.encoder_model, self.outlet, self.metrics)
        read = partial(read_batches, fields=settings.fields)
        self.inlet = KafkaInlet(crawl, read, self._take, on_loss=self.metrics.count_kafka_loss)
        self._published = self.metrics.counter(
            "published_records",
            "Records that the features topic has taken.",
            status=("parsed", "skipped", "rejected"),
        )
        self.metrics.ready.set_function(self.is_ready)
        self.metrics.kafka_lag.set_function(lambda: self.inlet.lag)

    def is_ready(self) -> bool:
        return not (self.inlet.problem or self.outlet.problem)

    def loops(self) -> list[Loop]:
        loops: list[Loop] = [self.parsers.run, self.outlet.keep_checking, self.inlet.run]
        if self.meanings.encoder.model:
            loops += [self.meanings.encoder.run, self.meanings.run]
        return loops

    async def _take(self, inlet: Inlet) -> None:
        async with parsed_parts(inlet, self._parse, self._n_parsers) as parts:
            async for arrivals, completed in parts:
                if arrivals:
                    await inlet.retry(self._publish, [*map(entry_of, arrivals)])
                if completed:
                    await inlet.acknowledge(completed)

    async def _parse(self, records: Sequence[Record], received_at: float) -> list[Arrival]:
        # `--retain` is the daemon's to apply.
        arrivals = [triage(record, received_at) for record in records]
        await self.parsers.parse_arrivals(arrivals, self._forward_html)
        return arrivals

    async def _publish(self, entries: Sequence[Entry]) -> None:
        for entry in await self.outlet.publish(entries):
            if isinstance(entry, Rejected):
                logger.warning("rejected %s: %s", entry.position, entry.reason)
                self._published.labels("rejected").inc()
            elif isinstance(entry, Fetched) and entry.page:
                if self._forward_html and not entry.page.html:
                    logger.warning("sent %s without its HTML, which is too large", entry.position)
                self._published.labels("parsed").inc()
                self.meanings.offer(entry.url, entry.page)
            else:
                self._published.labels("skipped").inc()


def _health_app(worker: Worker) -> web.Application:
    """Answer `/healthz`, `/readyz` and `/metrics`. They need no token, so they give no causes."""
    shown = CollectorRegistry()
    shown.register(worker.metrics.registry.restricted_registry(_SHOWN_METRICS))
    ProcessCollector(namespace="formgrove", registry=shown)

    async def check(request: web.Request) -> web.Response:
        is_ok = request.path == "/healthz" or worker.is_ready()
        return web.json_response({"ok": is_ok}, status=200 if is_ok else 503)

    async def report(_: web.Request) -> web.Response:
        body = generate_latest(shown)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})

    app = web.Application()
    app.add_routes(
        [web.get("/healthz", check), web.get("/readyz", check), web.get("/metrics", report)]
    )
    return app


async def work(settings: Settings, health_address: tuple[str, int] | None) -> None:
    """Run until SIGTERM or Ctrl-C. What is then in hand is left for the group to read again."""
    stop = stop_signal()
    worker = Worker(settings)
    async with AsyncExitStack() as stack:
        if health_address:
            listener = listen(*resolve(*health_address, "--health-"), "--health-")
            stack.enter_context(listener)
            await stack.enter_async_context(serving_http(_health_app(worker), listener, 1))
            logger.info("answering health checks at %s", url_of(listener))
        stack.push_async_callback(worker.outlet.close)
        await stack.enter_async_context(in_background(*worker.loops()))
        logger.info(
            "parsing %s into %s, in the group %s",
            *(settings.topic, settings.features_topic, settings.group),
        )
        await stop.wait()
        logger.info("stopping")
