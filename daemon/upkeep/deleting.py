"""Deleting pages and sites at the operator's request.

A deleted page leaves a tombstone with its own date and digest. No fetch that has been received
before can beat that, and any later one does.
"""

from sqlite_utils import Database

from formgrove.daemon.errors import NotFound
from formgrove.daemon.store.access import Store
from formgrove.daemon.store.aliases import find_page

_PAGES_PER_TRANSACTION = 200


def delete_page(db: Database, url: str) -> None:
    """Delete a page, and any note that the site withheld it."""
    page_id = find_page(db, url)
    if page_id is None:
        raise NotFound(f"no page is stored for {url}")
    db.execute("DELETE FROM withheld WHERE url = (SELECT url FROM pages WHERE id = ?)", [page_id])
    _bury(db, page_id)


async def delete_site(store: Store, site: str) -> int:
    """Delete a site's pages in short transactions, and return how many.

    Pages that other writers add meanwhile are spared.
    """
    extent = await store.read(_extent, site)
    if not await store.write(_forget_withheld, site) and not extent:
        raise NotFound(f"no page is stored for the site {site}")
    deleted = 0
    while extent and (some := await store.write(_delete_some, *extent)):
        deleted += some
    return deleted


def _extent(db: Database, site: str) -> tuple[int, int] | None:
    """Return the site's id and the newest page's, if the site has pages."""
    found = db.execute(
        "SELECT id, (SELECT max(id) FROM pages) FROM sites WHERE name = ? AND pages > 0", [site]
    ).fetchone()
    return (found[0], found[1]) if found else None


def _forget_withheld(db: Database, site: str) -> int:
    """Stop showing the site as blocked. The counts spare most sites a search of every URL."""
    is_counted = db.table("withheld_counts").count_where("site = ?", [site])
    return is_counted and db.execute("DELETE FROM withheld WHERE site = ?", [site]).rowcount


def _delete_some(db: Database, site_id: int, last_page: int) -> int:
    rows = db.execute(
        "SELECT id FROM pages WHERE site_id = ? AND id <= ? LIMIT ?",
        [site_id, last_page, _PAGES_PER_TRANSACTION],
    ).fetchall()
    for (page_id,) in rows:
        _bury(db, page_id)
    return len(rows)


def _bury(db: Database, page_id: int) -> None:
    db.execute(
        "INSERT INTO tombstones SELECT url, match_key, fetched_at, digest, NULL, TRUE "
        "FROM pages WHERE id = ?",
        [page_id],
    )
    db.execute("DELETE FROM pages WHERE id = ?", [page_id])
