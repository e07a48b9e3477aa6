"""Routes for the operator's edits, and for the history of domains and sources."""

import asyncio
from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType

from formgrove.daemon.answers.domains import DomainDetail
from formgrove.daemon.answers.history import DomainHistory, Edits, SourceHistory
from formgrove.daemon.answers.sources import ReviewQueue
from formgrove.daemon.api.routing import Id, Limit, Routes
from formgrove.daemon.edits import domains as edits
from formgrove.daemon.edits.rejections import set_blocked, set_rejected
from formgrove.daemon.engine import Engine
from formgrove.daemon.errors import Conflict
from formgrove.daemon.queries.sources.review import review_queue
from formgrove.daemon.queries.topics import history
from formgrove.daemon.queries.topics.domains import domain_detail
from formgrove.daemon.store.topics.declared import parents_of, read_topics

MOST_PINS_AT_ONCE = 1000

routes = Routes()


class NameRequest(Struct):
    name: str
    was: str | UnsetType | None = UNSET


class PinRequest(Struct):
    domain: Id


class Pick(Struct):
    source: Id
    domain: Id | None
    was: Id | UnsetType | None = UNSET


class PinsRequest(Struct):
    pins: Annotated[list[Pick], Meta(max_length=MOST_PINS_AT_ONCE)]


class MergeRequest(Struct):
    into: Id


class DeclareRequest(Struct):
    examples: Annotated[list[str], Meta(max_length=1000)] = []
    name: str | None = None
    description: str = ""


@routes.add("PUT", "/v1/domains/{id}/name")
async def name_domain(engine: Engine, id: Id, body: NameRequest) -> DomainDetail:
    """Make `{"name"}` the domain's label. With `"was"`, the name or null that you last saw, it
    gets 409 if someone has changed that since."""
    named = await engine.store.write(edits.name_domain, id, body.name, body.was)
    return await engine.store.read(domain_detail, named)


@routes.add("DELETE", "/v1/domains/{id}/name")
async def unname_domain(engine: Engine, id: Id) -> Edits:
    """Go back to the label that was found."""
    await engine.store.write(edits.unname_domain, id)
    return await list_edits(engine)


@routes.add("PUT", "/v1/sources/{id}/pin")
async def pin_source(engine: Engine, id: Id, body: PinRequest) -> Edits:
    """Hold the source in `{"domain"}`."""
    await engine.store.write(edits.set_pins, engine.live.models, {id: body.domain})
    return await list_edits(engine)


@routes.add("DELETE", "/v1/sources/{id}/pin")
async def unpin_source(engine: Engine, id: Id) -> Edits:
    """Let the source go back to where it would be without its pin."""
    await engine.store.write(edits.unpin_source, engine.live.models, id)
    return await list_edits(engine)


@routes.add("POST", "/v1/pins")
async def set_pins(engine: Engine, body: PinsRequest) -> Edits:
    """Set all of `{"pins": [{"source", "domain"}]}`, or none. A null domain unpins its source.
    With `"was"`, refuse unless that is the source's pin now, or null while it has none."""
    pins = {pick.source: pick.domain for pick in body.pins}
    was = {pick.source: pick.was for pick in body.pins if pick.was is not UNSET}
    await engine.store.write(edits.set_pins, engine.live.models, pins, was)
    return await list_edits(engine)


@routes.add("PUT", "/v1/sources/{id}/rejection")
async def reject_source(engine: Engine, id: Id) -> Edits:
    """Take the source and its variants off every list, whatever is crawled later."""
    await engine.store.write(set_rejected, engine.live, id, True)
    return await list_edits(engine)


@routes.add("DELETE", "/v1/sources/{id}/rejection")
async def restore_source(engine: Engine, id: Id) -> Edits:
    """List a rejected source again, under its old id."""
    await engine.store.write(set_rejected, engine.live, id, False)
    return await list_edits(engine)


@routes.add("PUT", "/v1/sites/{site}/block")
async def block_site(engine: Engine, site: str) -> Edits:
    """List no source of the site, whatever is crawled later. Its pages are still stored."""
    await engine.store.write(set_blocked, engine.live, site, True)
    return await list_edits(engine)


@routes.add("DELETE", "/v1/sites/{site}/block")
async def unblock_site(engine: Engine, site: str) -> Edits:
    """List a blocked site's sources again."""
    await engine.store.write(set_blocked, engine.live, site, False)
    return await list_edits(engine)


@routes.add("GET", "/v1/review")
async def get_review_queue(
    engine: Engine, cursor: str | None = None, limit: Limit = 20
) -> ReviewQueue:
    """The sources that most need a person's pick, each with its three nearest domains: those with
    no domain, then the closest calls. Paged by cursor."""
    return await engine.store.read(review_queue, engine.live.models, cursor=cursor, limit=limit)


@routes.add("PUT", "/v1/domains/{id}/merge")
async def merge_domain(engine: Engine, id: Id, body: MergeRequest) -> DomainDetail:
    """Merge the domain `{"into"}` another, which is the answer."""
    into = await engine.store.write(edits.merge_domain, id, body.into)
    return await engine.store.read(domain_detail, into)


@routes.add("DELETE", "/v1/domains/{id}/merge")
async def unmerge_domain(engine: Engine, id: Id) -> Edits:
    """Undo this domain's merge into another."""
    await engine.store.write(edits.unmerge_domain, id)
    return await list_edits(engine)


@routes.add("POST", "/v1/domains")
async def declare_domain(engine: Engine, body: DeclareRequest, wait: bool = False) -> DomainDetail:
    """Declare a domain from a `{"name"}` and an optional `"description"`, or from `"examples"`,
    the URLs of stored pages. This starts a rebuild that gathers its sources. `wait=true` answers
    after it."""
    declared = await engine.store.write(
        edits.declare_domain, body.examples, body.name, body.description
    )
    await _rebuild_topics(engine, wait)
    return await engine.store.read(domain_detail, declared)


@routes.add("DELETE", "/v1/domains/{id}")
async def undeclare_domain(engine: Engine, id: Id, wait: bool = False) -> Edits:
    """End a declared domain, and start a rebuild that finds its sources other domains."""
    path = engine.settings.taxonomy
    if path and id in await engine.store.read(read_topics, "from_file"):
        raise Conflict(
            f"domain {id} is a topic of the taxonomy; remove it from {path.name} instead"
        )
    parents = parents_of(await engine.store.read(read_topics))
    if within := [child for child, parent in parents.items() if parent == id]:
        raise Conflict(f"topic {within[0]} lies within {id}; undeclare that first")
    await engine.store.write(edits.undeclare_domain, id)
    await _rebuild_topics(engine, wait)
    return await list_edits(engine)


@routes.add("GET", "/v1/edits")
async def list_edits(engine: Engine) -> Edits:
    """Every name, pin, merge, declaration, rejection and block. One that can't apply now is
    `dormant`."""
    return await engine.store.read(history.list_edits)


@routes.add("GET", "/v1/history")
async def get_history(
    engine: Engine, domain: Id | None = None, cursor: str | None = None, limit: Limit = 1000
) -> DomainHistory:
    """Births, ends, splits and merges of domains, the oldest first, paged by cursor."""
    return await engine.store.read(
        history.domain_history, domain=domain, cursor=cursor, limit=limit
    )


@routes.add("GET", "/v1/sources/{id}/history")
async def get_source_history(engine: Engine, id: Id) -> SourceHistory:
    """Each domain that the source has been in, with when and why."""
    return await engine.store.read(history.source_history, id)


async def _rebuild_topics(engine: Engine, wait: bool) -> None:
    """Start on the topics alone. A failure is logged, and tried again later."""
    rebuild = await engine.rebuilder.rebuild(with_sites=False)
    if wait:
        await asyncio.shield(rebuild)
