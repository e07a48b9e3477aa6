"""Sites, and each one's hierarchy of sections."""

import json

from sqlite_utils import Database

from formgrove.daemon.answers import SectionNode, SiteList, SiteSummary, SiteTree
from formgrove.daemon.errors import NotFound
from formgrove.daemon.queries.assignments import checked_url
from formgrove.daemon.store.state import read_state
from formgrove.models.urls import site_of


def site_name(text: str) -> str:
    """Take a site as people write it: in any case, with `www.` or a port, or as a whole URL."""
    return site_of(checked_url(text if "://" in text else f"http://{text}"))


def list_sites(db: Database, *, cursor: str | None = None, limit: int = 1000) -> SiteList:
    rows = db.execute(
        """SELECT name, pages,
            (SELECT count(*) FROM sources WHERE site_id = sites.id AND sources.pages > 0),
            (SELECT count(*) FROM sections WHERE sections.tree = sites.tree)
        FROM sites WHERE name > ? AND pages > 0 ORDER BY name LIMIT ?""",
        [cursor or "", limit + 1],
    )
    sites = [SiteSummary(*row) for row in rows]
    return SiteList(sites[:limit], sites[limit - 1].site if len(sites) > limit else None)


def site_tree(db: Database, site: str) -> SiteTree:
    site = site_name(site)
    found = db.execute("SELECT tree, pages FROM sites WHERE name = ? AND pages", [site]).fetchone()
    if found is None:
        raise NotFound(f"no page of the site {site} is stored")
    tree, pages = found
    own_sizes = dict(
        db.execute("SELECT section_id, count(*) FROM placements WHERE tree = ? GROUP BY 1", [tree])
    )
    top: list[SectionNode] = []
    nodes: dict[int, SectionNode] = {}
    for section_id, path, label, front_page, pattern in db.execute(
        "SELECT id, path, label, front_page, pattern FROM sections WHERE tree = ? "
        "ORDER BY position",
        [tree],
    ):
        nodes[section_id] = SectionNode(
            id=section_id, label=label, size=0, front_page=front_page, pattern=pattern, children=[]
        )
        lineage = [nodes[ancestor] for ancestor in json.loads(path)]
        (lineage[-2].children if len(lineage) > 1 else top).append(lineage[-1])
        for node in lineage:
            node.size += own_sizes.get(section_id, 0)
    return SiteTree(site, pages, top, read_state(db).generation)
