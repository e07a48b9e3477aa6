"""The route for drift."""

import asyncio
from contextlib import suppress

from formgrove.daemon.answers.drift import Drift
from formgrove.daemon.api.routing import Routes
from formgrove.daemon.engine import Engine
from formgrove.daemon.queries.topics.drift import drift_report

_PATIENCE_SECONDS = 0.5

routes = Routes()


@routes.add("GET", "/v1/drift")
async def get_drift(engine: Engine, crawl: str | None = None) -> Drift:
    """Whether the crawl is drifting and why, past alarms, and what the last rebuild changed."""
    with suppress(TimeoutError):
        await asyncio.wait_for(engine.jobs.finish("drift"), _PATIENCE_SECONDS)
    report = await engine.store.read(drift_report, crawl)
    report.rebuilds_itself = engine.settings.auto_rebuild
    return report
