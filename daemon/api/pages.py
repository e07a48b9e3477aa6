"""Routes for sending pages, and asking about them."""

from typing import Any

from aiohttp import web

from formgrove.daemon.answers.assignments import Assignment, AssignmentList, Results
from formgrove.daemon.api.bodies import Intake
from formgrove.daemon.api.filters import FILTERS
from formgrove.daemon.api.routing import Limit, Routes
from formgrove.daemon.engine import Engine
from formgrove.daemon.queries.pages import exports
from formgrove.daemon.queries.pages.assignments import lookup

INTAKE = web.AppKey("intake", Intake)

routes = Routes()


@routes.add("POST", "/v1/pages")
async def post_pages(engine: Engine, request: web.Request) -> Results:
    """Store one record, an array or JSON lines. Answers once they are on disk, with a result for
    each, in order."""
    async with request.app[INTAKE].records_of(request) as records:
        return Results(await engine.pipeline.ingest(records, "http"))


@routes.add("POST", "/v1/classify", access="read")
async def classify_pages(engine: Engine, request: web.Request) -> Results:
    """Assign records as `POST /v1/pages` would, and store nothing. A page's `status` is
    `unchanged`, and a source that is not stored has no id."""
    async with request.app[INTAKE].records_of(request) as records:
        return Results(await engine.pipeline.classify(records))


@routes.add("GET", "/v1/pages")
async def get_page(engine: Engine, url: str) -> Assignment:
    """One page's assignment, by its URL or one that redirected to it."""
    return await engine.store.read(lookup, url)


@routes.add("GET", "/v1/assignments", filters=FILTERS)
async def list_assignments(
    engine: Engine, cursor: str | None = None, limit: Limit = 100, **filters: Any
) -> AssignmentList:
    """Every page's assignment, by URL, paged by cursor. Filters judge a page's main source."""
    return await engine.store.read(exports.list_assignments, cursor=cursor, limit=limit, **filters)
