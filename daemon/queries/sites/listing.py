"""The sites that have pages stored."""

from typing import Any

from sqlite_utils import Database

from formgrove.daemon.answers.sites import SiteList, SiteOrder, SiteSummary
from formgrove.daemon.queries.pages.assignments import checked_url
from formgrove.daemon.store.pages.crawls import crawl_id_of
from formgrove.models.urls import site_of

_SECTIONS = "(SELECT count(*) FROM sections WHERE sections.tree = sites.tree)"


def site_name(text: str) -> str:
    """Take a site as people write it: in any case, with `www.` or a port, or as a whole URL."""
    return site_of(checked_url(text if "://" in text else f"http://{text}"))


def list_sites(
    db: Database,
    *,
    q: str = "",
    order: SiteOrder = "name",
    crawl: str | None = None,
    cursor: str | None = None,
    limit: int = 1000,
) -> SiteList:
    """List the sites whose names contain `q`. The cursor is the name of the last one so far."""
    size = {"name": "0", "sections": _SECTIONS}.get(order, order)
    last = f"(SELECT {size} FROM sites WHERE name = :cursor)"
    after = "name > :cursor"
    if cursor and order != "name":
        after = f"({size} < {last} OR {size} = {last} AND {after})"
    where = f"""{after} AND pages > 0 AND instr(name, :q) AND (:crawl IS NULL OR EXISTS (
            SELECT 1 FROM pages AS p JOIN crawl_pages ON page_id = p.id AND crawl_id = :crawl
            WHERE site_id = sites.id))
        ORDER BY {"" if order == "name" else f"{size} DESC, "} name LIMIT :limit + 1"""
    q = site_name(q) if "://" in q else q.lower().removeprefix("www.")
    crawl_id = crawl_id_of(db, crawl) if crawl else None
    given = {"q": q, "limit": limit, "cursor": cursor or "", "crawl": crawl_id}
    sites = site_summaries(db, where, given)
    return SiteList(sites[:limit], sites[limit - 1].site if len(sites) > limit else None)


def site_summaries(db: Database, where: str, parameters: Any) -> list[SiteSummary]:
    query = f"SELECT name, pages, sources, {_SECTIONS}, is_trap FROM sites WHERE {where}"
    return [
        SiteSummary(name, pages, sources, sections, bool(is_trap))
        for name, pages, sources, sections, is_trap in db.execute(query, parameters)
    ]


def count_sections(db: Database, site: str) -> int:
    query = "SELECT count(*) FROM sites JOIN sections USING (tree) WHERE name = ?"
    return int(db.execute(query, [site]).fetchone()[0])
