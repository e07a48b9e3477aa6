"""The route for drift."""

from formgrove.daemon.answers.drift import Drift
from formgrove.daemon.api.routing import Routes
from formgrove.daemon.engine import Engine
from formgrove.daemon.queries.drift import drift_report

_PATIENCE_SECONDS = 0.5

routes = Routes()


@routes.add("GET", "/v1/drift")
async def get_drift(engine: Engine) -> Drift:
    """Whether the crawl is drifting and why, past alarms, and what the last rebuild changed."""
    await engine.drift.catch_up(_PATIENCE_SECONDS)
    return await engine.store.read(drift_report)
