"""Routes for what has been found: domains, sources, sites and sections."""

from typing import Any

from formgrove.daemon.answers.assignments import Role
from formgrove.daemon.answers.domains import DomainDetail, DomainList, DomainMap, TopicList
from formgrove.daemon.answers.search import SearchBy, SearchResults
from formgrove.daemon.answers.sites import PageList, SectionDetail, SiteList, SiteOrder, SiteTree
from formgrove.daemon.answers.sources import Order, SimilarSources, SourceDetail, SourceList
from formgrove.daemon.api.filters import FILTERS
from formgrove.daemon.api.routing import Id, Limit, Routes
from formgrove.daemon.engine import Engine
from formgrove.daemon.queries.sites import listing, sections, trees
from formgrove.daemon.queries.sources import nearest, search, source_lists, summaries
from formgrove.daemon.queries.topics import domain_map, domains

routes = Routes()


@routes.add("GET", "/v1/domains")
async def list_domains(engine: Engine) -> DomainList:
    """Every domain, the largest first."""
    return await engine.store.read(domains.list_domains)


@routes.add("GET", "/v1/topics")
async def list_topics(engine: Engine) -> TopicList:
    """The tree of topics. Each is followed by those within it, the largest first."""
    return await engine.store.read(domains.list_topics)


@routes.add("GET", "/v1/topics/{id}")
async def get_topic(engine: Engine, id: Id) -> DomainDetail:
    """One topic, with its typical sources. A merged or ended id gives its successor."""
    return await engine.store.read(domains.domain_detail, id)


@routes.add("GET", "/v1/domains/map")
async def get_domain_map(engine: Engine) -> DomainMap:
    """Every domain, with its nearest neighbours and a position on a plane."""
    return await engine.store.read(domain_map.domain_map)


@routes.add("GET", "/v1/domains/{id}")
async def get_domain(engine: Engine, id: Id) -> DomainDetail:
    """One domain, with its typical sources. A merged or ended id gives its successor."""
    return await engine.store.read(domains.domain_detail, id)


@routes.add("GET", "/v1/domains/{id}/sources", filters=[f for f in FILTERS if f.name != "domain"])
async def list_domain_sources(
    engine: Engine,
    id: Id,
    fields: bool = False,
    cursor: str | None = None,
    limit: Limit = 100,
    **filters: Any,
) -> SourceList:
    """A domain's sources. Pass `next_cursor` back as `cursor` until it is null."""
    return await engine.store.read(
        source_lists.list_sources, domain=id, fields=fields, cursor=cursor, limit=limit, **filters
    )


@routes.add("GET", "/v1/sources", filters=FILTERS)
async def list_sources(
    engine: Engine,
    section: Id | None = None,
    unassigned: bool = False,
    fields: bool = False,
    count: bool = False,
    order: Order = "oldest",
    cursor: str | None = None,
    limit: Limit = 100,
    **filters: Any,
) -> SourceList:
    """The sources that pass every filter, in the order of their arrival or its reverse, paged by
    cursor. With `fields`, each has its form's fields, and a page holds at most 100. With
    `count`, `total` says how many pass."""
    return await engine.store.read(
        source_lists.list_sources,
        section=section,
        unassigned=unassigned,
        fields=fields,
        count=count,
        order=order,
        cursor=cursor,
        limit=limit,
        **filters | {"site": filters.get("site") or None},
    )


@routes.add("GET", "/v1/sources/{id}")
async def get_source(engine: Engine, id: Id) -> SourceDetail:
    """What one needs to query a database: its action URL, method, fields and options."""
    return await engine.store.read(summaries.source_detail, id, engine.live.models)


@routes.add("GET", "/v1/sources/{id}/similar")
async def list_similar_sources(engine: Engine, id: Id, limit: Limit = 10) -> SimilarSources:
    """The sources of other sites that are nearest to this one in meaning."""
    return await engine.store.read(nearest.similar_sources, id, limit, engine.meaning_index)


@routes.add("GET", "/v1/sites")
async def list_sites(
    engine: Engine,
    q: str = "",
    order: SiteOrder = "name",
    crawl: str | None = None,
    cursor: str | None = None,
    limit: Limit = 1000,
) -> SiteList:
    """The sites whose names contain `q`, by name or the largest first, paged by cursor."""
    return await engine.store.read(
        listing.list_sites, q=q, order=order, crawl=crawl, cursor=cursor, limit=limit
    )


@routes.add("GET", "/v1/sites/{site}/unsectioned")
async def list_unsectioned_pages(
    engine: Engine, site: str, cursor: str | None = None, limit: Limit = 100
) -> PageList:
    """A site's pages that are in no section, paged by cursor."""
    return await engine.store.read(sections.unsectioned_pages, site, cursor, limit)


@routes.add("GET", "/v1/sites/{site}/tree")
async def get_tree(engine: Engine, site: str, depth: Limit | None = None) -> SiteTree:
    """One site's hierarchy of sections, with the sources and domains in each."""
    return await engine.store.read(trees.site_tree, site, depth)


@routes.add("GET", "/v1/sections/{id}")
async def get_section(
    engine: Engine, id: Id, role: Role | None = None, cursor: str | None = None, limit: Limit = 100
) -> SectionDetail:
    """One section, and its pages with their roles, paged by cursor. An ended id gives its
    successor."""
    return await engine.store.read(
        sections.section_detail, id, role=role, cursor=cursor, limit=limit
    )


@routes.add("GET", "/v1/search")
async def find(
    engine: Engine, q: str, by: SearchBy = "words", cursor: str | None = None, limit: Limit = 20
) -> SearchResults:
    """The sources, domains and sites that match every word of `q`, or the page at that URL.
    With `by=meaning`, the sources nearest to `q` in any language, and their domains."""
    if by == "words" or await engine.store.read(search.is_address, q):
        return await engine.store.read(search.search, q, limit, cursor)
    meaning = await engine.encoder.encode([nearest.checked_query(q)])
    return await engine.store.read(nearest.nearest_to_query, engine.meaning_index, meaning, limit)
