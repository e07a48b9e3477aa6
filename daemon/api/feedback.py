"""Routes that a crawler steers by: the change feeds, and seeds."""

from typing import Annotated

from msgspec import Meta

from formgrove.daemon.answers.changes import ChangeList, SourceChangeList
from formgrove.daemon.answers.domains import Seeds
from formgrove.daemon.api.routing import Id, Limit, Routes
from formgrove.daemon.engine import Engine
from formgrove.daemon.queries.topics.seeds import find_seeds

_Wait = Annotated[float, Meta(ge=0, le=60)]

routes = Routes()


@routes.add("GET", "/v1/changes")
async def list_changes(
    engine: Engine, cursor: str | None = None, limit: Limit = 1000, wait: _Wait = 0
) -> ChangeList:
    """The latest change of each page that has changed since `cursor`. With none to give, it
    waits up to `wait` seconds for one. A cursor that is too old gets 410."""
    return await engine.changes.read(cursor, limit, wait)


@routes.add("GET", "/v1/changes/sources")
async def list_source_changes(
    engine: Engine, cursor: str | None = None, limit: Limit = 1000, wait: _Wait = 0
) -> SourceChangeList:
    """As `/v1/changes`, for each source that has appeared, gone, turned out to be another, or
    changed its domain or how it is queried."""
    return await engine.changes.read_sources(cursor, limit, wait)


@routes.add("GET", "/v1/domains/{id}/seeds")
async def get_seeds(
    engine: Engine,
    id: Id,
    hubs: Limit = 20,
    limit: Annotated[int, Meta(ge=1, le=100_000)] = 1000,
) -> Seeds:
    """The domain's best hubs, and up to `limit` of their links that are not yet crawled."""
    return await engine.store.read(find_seeds, id, hubs, limit)
