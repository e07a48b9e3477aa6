"""The edits that take sources off every list: rejecting one, and blocking a site."""

from collections.abc import Iterable

from sqlite_utils import Database

from formgrove.daemon.assign.live import LiveAssigner
from formgrove.daemon.errors import NotFound
from formgrove.daemon.queries.sites.listing import site_name
from formgrove.daemon.store.sources.listing import TABLES, relist
from formgrove.daemon.store.sources.lookup import current_id
from formgrove.daemon.store.state import read_state


def set_rejected(db: Database, live: LiveAssigner, source_id: int, is_rejected: bool) -> None:
    """Reject a source with its copies, or take that back."""
    source_id = current_id(db, source_id)
    if is_rejected:
        db.execute("INSERT OR IGNORE INTO rejections VALUES (?)", [source_id])
    elif not db.execute("DELETE FROM rejections WHERE source_id = ?", [source_id]).rowcount:
        raise NotFound(f"source {source_id} is not rejected")
    _take_effect(db, live, [source_id])


def set_blocked(db: Database, live: LiveAssigner, site: str, is_blocked: bool) -> None:
    """Block a site, which need not have been crawled yet, or take that back."""
    site = site_name(site)
    if is_blocked:
        db.execute("INSERT OR IGNORE INTO blocks VALUES (?)", [site])
    elif not db.execute("DELETE FROM blocks WHERE site = ?", [site]).rowcount:
        raise NotFound(f"the site {site} is not blocked")
    sources = db.execute(
        f"""SELECT DISTINCT source_id FROM sites JOIN pages ON site_id = sites.id
        JOIN {TABLES[not is_blocked]} ON page_id = pages.id WHERE name = ?""",
        [site],
    )
    _take_effect(db, live, [source_id for (source_id,) in sources])


def _take_effect(db: Database, live: LiveAssigner, sources: Iterable[int]) -> None:
    """Move the sources' forms, and assign the sources that have come back."""
    domain_set = read_state(db).domain_set
    is_back = """SELECT 1 FROM sources WHERE id = ?1 AND pages
        AND NOT EXISTS (SELECT 1 FROM assignments WHERE domain_set = ?2 AND source_id = ?1)"""
    for source_id in sources:
        relist(db, source_id)
        if domain_set and db.execute(is_back, [source_id, domain_set]).fetchone():
            live.store_assignment(db, domain_set, source_id, cause="operator")
