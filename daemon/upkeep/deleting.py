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
    page_id = find_page(db, url)
    if page_id is None:
        raise NotFound(f"no page is stored for {url}")
    _bury(db, page_id)


async def delete_site(store: Store, site: str) -> int:
    """Delete a site's pages in short transactions, and return how many.

    Pages that other writers add meanwhile are spared.
    """
    site_id, last_page = await store.read(_extent, site)
    deleted = 0
    while some := await store.write(_delete_some, site_id, last_page):
        deleted += some
    return deleted


def _extent(db: Database, site: str) -> tuple[int, int]:
    found = db.execute(
        "SELECT id, (SELECT max(id) FROM pages) FROM sites WHERE name = ? AND pages > 0", [site]
    ).fetchone()
    if found is None:
        raise NotFound(f"no page is stored for the site {site}")
    return found[0], found[1]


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
