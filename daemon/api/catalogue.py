"""Routes for what has been found: domains, sources and sites."""

from formgrove.daemon.answers import (
    DomainDetail,
    DomainList,
    Kind,
    SiteList,
    SiteTree,
    SourceDetail,
    SourceList,
)
from formgrove.daemon.api.routing import Id, Limit, Routes
from formgrove.daemon.engine import Engine
from formgrove.daemon.queries import domains, sites, sources

routes = Routes()


@routes.add("GET", "/v1/domains")
async def list_domains(engine: Engine) -> DomainList:
    """Every domain, the largest first."""
    return await engine.store.read(domains.list_domains)


@routes.add("GET", "/v1/domains/{id}")
async def get_domain(engine: Engine, id: Id) -> DomainDetail:
    """One domain, with its typical sources. A merged id gives its successor."""
    return await engine.store.read(domains.domain_detail, id)


@routes.add("GET", "/v1/domains/{id}/sources")
async def list_domain_sources(
    engine: Engine, id: Id, kind: Kind | None = None, cursor: str | None = None, limit: Limit = 100
) -> SourceList:
    """A domain's sources. Pass `next_cursor` back as `cursor` until it is null."""
    return await engine.store.read(
        domains.domain_sources, id, kind=kind, cursor=cursor, limit=limit
    )


@routes.add("GET", "/v1/sources")
async def list_sources(
    engine: Engine,
    site: str | None = None,
    kind: Kind | None = None,
    unassigned: bool = False,
    cursor: str | None = None,
    limit: Limit = 100,
) -> SourceList:
    """All sources, the oldest first, paged by cursor."""
    return await engine.store.read(
        sources.list_sources,
        site=site and sites.site_name(site),
        kind=kind,
        unassigned=unassigned,
        cursor=cursor,
        limit=limit,
    )


@routes.add("GET", "/v1/sources/{id}")
async def get_source(engine: Engine, id: Id) -> SourceDetail:
    """What one needs to query a database: its action URL, method, fields and options."""
    return await engine.store.read(sources.source_detail, id)


@routes.add("GET", "/v1/sites")
async def list_sites(engine: Engine, cursor: str | None = None, limit: Limit = 1000) -> SiteList:
    """Sites by name, paged by cursor."""
    return await engine.store.read(sites.list_sites, cursor=cursor, limit=limit)


@routes.add("GET", "/v1/sites/{site}/tree")
async def get_tree(engine: Engine, site: str) -> SiteTree:
    """One site's hierarchy of sections."""
    return await engine.store.read(sites.site_tree, site)
