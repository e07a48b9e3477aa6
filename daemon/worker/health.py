"""A worker's `/healthz`, `/readyz` and `/metrics`. They need no token, so they give no causes."""

import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aiohttp import web
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    ProcessCollector,
    generate_latest,
)

from formgrove.daemon.metrics.registry import Metrics
from formgrove.daemon.processes.connections import serving_http

_SHOWN = [
    f"formgrove_{name}"
    for name in (
        "ready",
        "kafka_lag",
        "kafka_lost_messages_total",
        "kafka_last_loss_timestamp_seconds",
        "workers_lost_total",
        "published_records_total",
        "encoder_up",
        "encoded_sources_total",
    )
]


@asynccontextmanager
async def answering(
    listener: socket.socket, metrics: Metrics, is_ready: Callable[[], bool]
) -> AsyncIterator[None]:
    shown = CollectorRegistry()
    shown.register(metrics.registry.restricted_registry(_SHOWN))
    ProcessCollector(namespace="formgrove", registry=shown)

    async def health(_: web.Request) -> web.Response:
        return web.json_response({"ok": True})

    async def readiness(_: web.Request) -> web.Response:
        return web.json_response({"ok": is_ready()}, status=200 if is_ready() else 503)

    async def report(_: web.Request) -> web.Response:
        body = generate_latest(shown)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})

    app = web.Application()
    app.add_routes(
        [web.get("/healthz", health), web.get("/readyz", readiness), web.get("/metrics", report)]
    )
    async with serving_http(app, listener, drain_seconds=1):
        yield
