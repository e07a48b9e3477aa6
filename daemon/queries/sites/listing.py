"""The sites that have pages stored."""

from sqlite_utils import Database

from formgrove.daemon.answers.sites import SiteList, SiteSummary
from formgrove.daemon.queries.pages.assignments import checked_url
from formgrove.daemon.store.pages.crawls import crawl_id_of
from formgrove.models.urls import site_of


def site_name(text: str) -> str:
    """Take a site as people write it: in any case, with `www.` or a port, or as a whole URL."""
    return site_of(checked_url(text if "://" in text else f"http://{text}"))


def list_sites(
    db: Database, *, crawl: str | None = None, cursor: str | None = None, limit: int = 1000
) -> SiteList:
    where = """name > ?1 AND pages > 0 AND (?2 IS NULL OR EXISTS (SELECT 1 FROM pages AS p
        JOIN crawl_pages ON page_id = p.id AND crawl_id = ?2 WHERE site_id = sites.id))
        ORDER BY name LIMIT ?3"""
    crawl_id = crawl_id_of(db, crawl) if crawl else None
    sites = site_summaries(db, where, [cursor or "", crawl_id, limit + 1])
    return SiteList(sites[:limit], sites[limit - 1].site if len(sites) > limit else None)


def site_summaries(db: Database, where: str, parameters: list[object]) -> list[SiteSummary]:
    rows = db.execute(
        f"""SELECT name, pages, sources,
            (SELECT count(*) FROM sections WHERE sections.tree = sites.tree), is_trap
        FROM sites WHERE {where}""",
        parameters,
    )
    return [
        SiteSummary(name, pages, sources, sections, bool(is_trap))
        for name, pages, sources, sections, is_trap in rows
    ]


def count_sections(db: Database, site: str) -> int:
    [(count,)] = db.execute(
        "SELECT count(*) FROM sites JOIN sections USING (tree) WHERE name = ?", [site]
    )
    return int(count)
