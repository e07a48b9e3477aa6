"""Deleting pages and sites at the operator's request.

A deleted page leaves a tombstone with its own date and digest. No fetch that has been received
before can beat that, and any later one does.
"""

from collections.abc import Callable
from contextlib import suppress

import msgspec
from sqlite_utils import Database

from formgrove.daemon.errors import NotFound
from formgrove.daemon.queries.changes import decode_source_entry
from formgrove.daemon.store.file.access import Store
from formgrove.daemon.store.pages.aliases import find_page
from formgrove.daemon.store.pages.crawls import crawl_id_of
from formgrove.daemon.store.state import note_deleted_text, read_state
from formgrove.models.urls import normalise_url, site_of

_PAGES_PER_TRANSACTION = 200
# Rewriting the search indexes holds up all writes, so a larger store does it in the background.
_MOST_PAGES_TO_ERASE_AT_ONCE = 100_000


async def delete_page(store: Store, url: str) -> None:
    await store.write(_delete_page, url)
    await _erase_if_quick(store)


def _delete_page(db: Database, url: str) -> None:
    """Delete a page, its rejected records, and any note that the site withheld it."""
    page_id = find_page(db, url)
    if page_id is None:
        raise NotFound(f"no page is stored for {url}")
    [(stored_url,)] = db.execute("SELECT url FROM pages WHERE id = ?", [page_id])
    db.execute("DELETE FROM withheld WHERE url = ?", [stored_url])
    _delete_letters(db, stored_url.__eq__)
    _bury(db, page_id)


async def delete_site(store: Store, site: str) -> int:
    """Delete a site's pages in short transactions, and return how many.

    Pages that other writers add meanwhile are spared.
    """
    extent = await store.read(_extent, site)
    letters = await store.write(_delete_letters, lambda url: site_of(url) == site)
    if not (await store.write(_forget_withheld, site) or extent or letters):
        raise NotFound(f"no page is stored for the site {site}")
    deleted = 0
    while extent and (some := await store.write(_delete_some, *extent)):
        deleted += some
    await _erase_if_quick(store)
    return deleted


async def delete_crawl(store: Store, name: str) -> int:
    """Delete a crawl, and the pages that no other crawl has fetched. Return how many."""
    crawl_id, deleted = await store.read(crawl_id_of, name), 0
    while (some := await store.write(_delete_some_of_crawl, crawl_id)) is not None:
        deleted += some
    await _erase_if_quick(store)
    return deleted


def _delete_some_of_crawl(db: Database, crawl_id: int) -> int | None:
    rows = db.execute(
        """SELECT page_id, (SELECT count(*) FROM crawl_pages WHERE page_id = own.page_id) = 1
        FROM crawl_pages AS own WHERE crawl_id = ? LIMIT ?""",
        [crawl_id, _PAGES_PER_TRANSACTION],
    ).fetchall()
    for page_id, is_only_its in rows:
        db.execute(
            "DELETE FROM crawl_pages WHERE page_id = ? AND crawl_id = ?", [page_id, crawl_id]
        )
        if is_only_its:
            _bury(db, page_id)
    if rows:
        return sum(is_only_its for _, is_only_its in rows)
    db.execute("DELETE FROM harvests WHERE crawl_id = ?", [crawl_id])
    db.execute("DELETE FROM crawls WHERE id = ?", [crawl_id])
    return None


async def _erase_if_quick(store: Store) -> None:
    if (await store.read(read_state)).pages <= _MOST_PAGES_TO_ERASE_AT_ONCE:
        await store.erase_deleted_text()


def _delete_letters(db: Database, is_deleted: Callable[[str], bool]) -> int:
    """Delete the dead letters whose normalised URL passes a test, and return how many."""
    deleted = 0
    for letter_id, url in db.execute("SELECT id, url FROM dead_letters WHERE url > ''").fetchall():
        with suppress(ValueError):
            if is_deleted(normalise_url(url)):
                deleted += db.execute("DELETE FROM dead_letters WHERE id = ?", [letter_id]).rowcount
                note_deleted_text(db)
    return deleted


def _extent(db: Database, site: str) -> tuple[int, int] | None:
    """Return the site's id and the newest page's, if the site has pages."""
    query = "SELECT id, (SELECT max(id) FROM pages) FROM sites WHERE name = ? AND pages > 0"
    return next(db.execute(query, [site]), None)


def _forget_withheld(db: Database, site: str) -> int:
    """Stop showing the site as blocked. The counts spare most sites a search of every URL."""
    is_counted = db.table("withheld_counts").count_where("site = ?", [site])
    return is_counted and db.execute("DELETE FROM withheld WHERE site = ?", [site]).rowcount


def _delete_some(db: Database, site_id: int, last_page: int) -> int:
    query = "SELECT id FROM pages WHERE site_id = ? AND id <= ? LIMIT ?"
    rows = db.execute(query, [site_id, last_page, _PAGES_PER_TRANSACTION]).fetchall()
    for (page_id,) in rows:
        _bury(db, page_id)
    return len(rows)


def _bury(db: Database, page_id: int) -> None:
    db.execute(
        "INSERT INTO tombstones SELECT url, match_key, fetched_at, digest, NULL, TRUE "
        "FROM pages WHERE id = ?",
        [page_id],
    )
    has_source = db.execute("SELECT 1 FROM source_pages WHERE page_id = ?", [page_id]).fetchone()
    _forget_title_in_feed(db, page_id)
    [(url, site_id)] = db.execute(
        "DELETE FROM pages WHERE id = ? RETURNING url, site_id", [page_id]
    )
    note_deleted_text(db)
    # The models hold words of the page too, so their rebuilds fall due as they do after an edit.
    db.execute("UPDATE state SET guidance = guidance + ?", [bool(has_source)])
    [(tree,)] = db.execute(
        "UPDATE sites SET changes = changes + pages + 10 WHERE id = ? RETURNING tree", [site_id]
    )
    # A section is named after its front page.
    headed = "SELECT id FROM sections WHERE tree = ?1 AND front_page = ?2"
    db.execute(f"DELETE FROM section_words WHERE rowid IN ({headed})", [tree, url])
    db.execute(f"UPDATE sections SET label = '…' WHERE tree = ?1 AND id IN ({headed})", [tree, url])


def _forget_title_in_feed(db: Database, page_id: int) -> None:
    """Blank the title in the change feed's entries of sources that this page showed."""
    for position, stored, url in db.execute(
        """SELECT position, entry, url FROM pages JOIN sources USING (site_id)
        JOIN source_feed ON source_id = sources.id WHERE pages.id = ? AND entry NOT NULL""",
        [page_id],
    ).fetchall():
        if (entry := decode_source_entry(stored)).url == url:
            blanked = msgspec.msgpack.encode(msgspec.structs.replace(entry, title=""))
            db.execute("UPDATE source_feed SET entry = ? WHERE position = ?", [blanked, position])
