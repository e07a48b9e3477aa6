"""Routes for running the daemon."""

import asyncio
from contextlib import suppress

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from formgrove.daemon.answers.operations import Health, RebuildAnswer, StoreStatus
from formgrove.daemon.api.guard import access_of
from formgrove.daemon.api.routing import Routes, json_response
from formgrove.daemon.engine import Engine
from formgrove.daemon.errors import Unavailable
from formgrove.daemon.rebuild.rebuilder import RebuildReport
from formgrove.daemon.store.state import read_state

routes = Routes()


@routes.add("POST", "/v1/rebuild")
async def start_rebuild(engine: Engine, wait: bool = False, afresh: bool = False) -> RebuildAnswer:
    """Rebuild the domains and every changed site. With `wait=true`, answer once the result is
    serving, or with 503 if any part failed. `afresh` has no effect."""
    rebuild = await engine.rebuilder.rebuild()
    notes = await asyncio.shield(rebuild) if wait else RebuildReport([], [])
    if notes.failures:
        raise Unavailable("; ".join(notes.failures[:10]))
    state = await engine.store.read(read_state)
    return RebuildAnswer(state.generation, engine.rebuilder.is_running, notes.remarks)


@routes.add("GET", "/v1/status")
async def get_status(engine: Engine) -> StoreStatus:
    """Counts, the serving generation, what runs or waits, and anything that is wrong."""
    return await engine.status()


@routes.add("GET", "/metrics", answer=str)
async def get_metrics(engine: Engine) -> web.Response:
    """Metrics for Prometheus."""
    with suppress(Unavailable):  # A damaged store must still raise its alert.
        await engine.store.read(engine.metrics.refresh)
    body = generate_latest(engine.metrics.registry)
    return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})


@routes.add("GET", "/healthz", access="open")
async def get_health(engine: Engine) -> Health:
    """200 while the process answers."""
    return Health(ok=True, problems=[])


@routes.add("GET", "/readyz", answer=Health, access="open")
async def get_readiness(engine: Engine, request: web.Request) -> web.Response:
    """200 while every inlet is consuming and the store is sound and can be written. Else 503,
    with why, unless the daemon has a token and the request has none."""
    problems = engine.problems()
    shown = [] if access_of(request, engine.settings) == "open" else problems
    return json_response(Health(not problems, shown), 503 if problems else 200)
