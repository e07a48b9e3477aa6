"""Routes that a crawler steers by: drift, the change feeds, and seeds."""

import asyncio
import math
from contextlib import suppress
from typing import Annotated

from msgspec import Meta

from formgrove.daemon.answers.changes import ChangeList, SourceChangeList
from formgrove.daemon.answers.domains import Seeds
from formgrove.daemon.answers.drift import Drift
from formgrove.daemon.api.routing import Id, Limit, Routes
from formgrove.daemon.engine import Engine
from formgrove.daemon.queries.topics.drift import drift_report
from formgrove.daemon.queries.topics.seeds import anchors_of, find_seeds
from formgrove.daemon.steering.links import Link

_PATIENCE_SECONDS = 0.5
_SEEDS_JUDGED, _LEAST_SEED_SCORE = 1000, 0.15
_Wait = Annotated[float, Meta(ge=0, le=60)]

routes = Routes()


@routes.add("GET", "/v1/drift")
async def get_drift(engine: Engine, crawl: str | None = None) -> Drift:
    """Whether the crawl is drifting and why, past alarms, and what the last rebuild changed."""
    with suppress(TimeoutError):
        await asyncio.wait_for(engine.jobs.finish("drift"), _PATIENCE_SECONDS)
    report = await engine.store.read(drift_report, crawl)
    report.rebuilds_itself = engine.settings.auto_rebuild
    return report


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
    seeds = await engine.store.read(find_seeds, id, hubs, max(limit, _SEEDS_JUDGED))
    if (target := await engine.targets.of(seeds.domain)).has_meaning:
        judged = seeds.links[:_SEEDS_JUDGED]
        anchors = await engine.store.read(anchors_of, judged)
        links = [Link(s.url, text, None, s.hub) for s, text in zip(judged, anchors, strict=True)]
        for seed, link in zip(judged, await engine.links.score(target, links), strict=True):
            seed.score = round(math.sqrt(seed.score * link.score), 4)
        kept = sorted((s for s in judged if s.score >= _LEAST_SEED_SCORE), key=lambda s: -s.score)
        seeds.links[:_SEEDS_JUDGED] = kept
    del seeds.links[limit:]
    return seeds
