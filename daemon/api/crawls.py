"""Routes for crawls, and for steering their crawlers."""

import asyncio
from contextlib import suppress
from typing import Annotated

from msgspec import Meta, Struct

from formgrove.daemon.answers.crawls import CrawlDetail, CrawlList, Relevance, ScoredLinks
from formgrove.daemon.answers.operations import Deletion
from formgrove.daemon.api.routing import Id, Routes
from formgrove.daemon.engine import Engine
from formgrove.daemon.errors import UserError
from formgrove.daemon.queries import crawls
from formgrove.daemon.queries.topics.domains import domain_detail
from formgrove.daemon.steering.links import Link
from formgrove.daemon.store.pages.crawls import set_target, target_of
from formgrove.daemon.upkeep import deleting
from formgrove.models.steering.targets import Target
from formgrove.streams.records import crawl_name

_Words = Annotated[str, Meta(max_length=500, pattern=r"\w")]
_PATIENCE_SECONDS = 3

routes = Routes()


class TargetRequest(Struct):
    target: _Words | Id | None


class LinksRequest(Struct):
    links: Annotated[list[Link], Meta(max_length=1000)]
    target: _Words | Id | None = None
    crawl: str | None = None


@routes.add("GET", "/v1/crawls")
async def list_crawls(engine: Engine) -> CrawlList:
    """Each crawl, with its target, its harvest, and whether it is drifting."""
    await _measure(engine)
    return await engine.store.read(crawls.list_crawls)


@routes.add("GET", "/v1/crawls/{name}")
async def get_crawl(engine: Engine, name: str) -> CrawlDetail:
    """One crawl, with the history of its harvest."""
    await _measure(engine)
    return await engine.store.read(crawls.crawl_detail, name)


@routes.add("PUT", "/v1/crawls/{name}")
async def set_crawl_target(engine: Engine, name: str, body: TargetRequest) -> CrawlDetail:
    """Set the crawl's `{"target"}`: a few words in any language, a topic's id, or null."""
    try:
        name = crawl_name(name)
    except ValueError as error:
        raise UserError(str(error)) from None
    if isinstance(target := _as_given(body.target), int):
        await engine.store.read(domain_detail, target)
    await engine.store.write(set_target, name, target)
    return await get_crawl(engine, name)


@routes.add("DELETE", "/v1/crawls/{name}")
async def delete_crawl(engine: Engine, name: str) -> Deletion:
    """Delete a crawl, and the pages that no other crawl has fetched."""
    return Deletion(await deleting.delete_crawl(engine.store, name))


@routes.add("POST", "/v1/links/score", access="read")
async def score_links(engine: Engine, body: LinksRequest) -> ScoredLinks:
    """How likely each of up to 1,000 `links` is to lead to a new source on the `target`, or on
    that of the `crawl`. A link has a `url`, and any of `text`, `context` and `from`. Nothing is
    stored."""
    target = await _target(engine, body.target, body.crawl)
    return ScoredLinks(await engine.links.score(target, body.links))


@routes.add("GET", "/v1/relevance")
async def get_relevance(
    engine: Engine, url: str, target: _Words | None = None, crawl: str | None = None
) -> Relevance:
    """How near a stored page is to a target, even if it has no form, and its site's verdict."""
    return await engine.links.relevance(await _target(engine, target, crawl), url)


async def _target(engine: Engine, target: str | int | None, crawl: str | None) -> Target:
    if target is None and crawl:
        target = await engine.store.read(target_of, crawl)
    if (target := _as_given(target)) is None:
        raise UserError("give a `target`, or a `crawl` that has one")
    return await engine.targets.of(target)


def _as_given(target: str | int | None) -> str | int | None:
    """Take digits for a topic's id, since a setting or a query parameter can only be text."""
    if isinstance(target, str):
        return int(target) if target.isdecimal() and len(target) < 16 else target.strip()
    return target


async def _measure(engine: Engine) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(engine.jobs.finish("harvest"), _PATIENCE_SECONDS)
