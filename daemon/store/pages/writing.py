"""Writing fetches, so that the latest wins in any order of arrival."""

from sqlite_utils import Database

from formgrove.daemon.store.pages import withheld
from formgrove.daemon.store.pages.fetches import Extracted, Fetch, digest_of
from formgrove.daemon.store.pages.outdated import find_predecessors
from formgrove.daemon.store.pages.precedence import (
    GONE,
    PAGE,
    REDIRECT,
    date_if_latest,
    date_unless_replayed,
)
from formgrove.daemon.store.sources.linking import PageLinker
from formgrove.models.pages.features import EXTRACTOR_VERSION, read_page_text
from formgrove.models.pages.languages import language_of_page
from formgrove.models.urls import match_key, site_of


def write_fetch(db: Database, fetch: Fetch) -> bool:
    """Store a fetch's page, redirect, removal and backlinks. Return whether anything changed."""
    changed = False
    for alias in fetch.redirected_from:
        changed |= _vacate(db, fetch, alias, redirect=fetch.url)
    if fetch.page:
        changed |= _write_page(db, fetch, fetch.page)
    elif fetch.gone or fetch.redirect:
        changed |= _vacate(db, fetch, fetch.url, fetch.redirect)
    elif fetch.withheld:
        withheld.note_withheld(db, fetch)
    if not fetch.page and fetch.status:
        db.execute(
            """UPDATE pages SET other_status = ?1, other_status_at = ?2
            WHERE url = ?3 AND (other_status_at, coalesce(other_status, 0)) < (?2, ?1)""",
            [fetch.status, fetch.fetched_at or fetch.received_at, fetch.url],
        )
    if fetch.unchanged or (fetch.page and fetch.fetched_at is None):
        _confirm(db, fetch)
    if fetch.backlinks:
        changed |= _add_backlinks(db, fetch)
    return changed


def _confirm(db: Database, fetch: Fetch) -> None:
    """Keep the stored page from ageing out, since the crawler still finds it as it was."""
    date = fetch.received_at if fetch.fetched_at is None else fetch.fetched_at
    db.execute(
        """UPDATE pages SET confirmed_at = ?1
        WHERE url = ?2 AND confirmed_at < ?1 AND digest = coalesce(?3, digest)""",
        [date, fetch.url, fetch.page and fetch.page.digest],
    )


def renew_page(db: Database, fetch: Fetch) -> int | None:
    """Give a stored page the date of a later fetch that brings nothing else new. Return its id.

    For any other fetch, return None. `write_fetch` would do the same, in more statements.
    """
    if not fetch.page or fetch.fetched_at is None or fetch.redirected_from or fetch.backlinks:
        return None
    renewed = db.execute(
        """UPDATE pages SET fetched_at = ?1
        WHERE fetched_at < ?1 AND url = ?2 AND digest = ?3 AND extractor_version >= ?4
        RETURNING id""",
        [fetch.fetched_at, fetch.url, fetch.page.digest, fetch.page.versions[1]],
    ).fetchall()
    if not renewed:
        return None
    date_unless_replayed(db, fetch, fetch.page.digest)
    withheld.clear_withheld(db, fetch.url, fetch.fetched_at)
    return int(renewed[0][0])


def _date_if_outdated(db: Database, fetch: Fetch, page: Extracted) -> float | None:
    """Return the stored page's date if it is this one as an older extractor read it.

    Even a replay then counts, so that feeding a crawl again renews a store that kept no HTML.
    """
    query = "SELECT fetched_at FROM pages WHERE url = ? AND digest = ? AND extractor_version < ?"
    held = db.execute(query, [fetch.url, page.digest, page.versions[1]]).fetchone()
    return held[0] if held else None


def _write_page(db: Database, fetch: Fetch, page: Extracted) -> bool:
    date = date_if_latest(db, fetch, fetch.url, PAGE, page.digest)
    if date is None:
        date = _date_if_outdated(db, fetch, page)
    if date is None and fetch.fetched_at and withheld.is_hidden_by_stored_page(db, fetch, page):
        outage = """INSERT OR IGNORE INTO withheld
            SELECT url, ?, 'outage', fetched_at FROM pages WHERE url = ?"""
        db.execute(outage, [site_of(fetch.url), fetch.url])
        date, fetch.outdone = fetch.fetched_at, ""
    if date is None:
        return False
    withheld.clear_withheld(db, fetch.url, date)
    same = "UPDATE pages SET fetched_at = ? WHERE url = ? AND digest = ? AND extractor_version >= ?"
    if db.execute(same, [date, fetch.url, page.digest, page.versions[1]]).rowcount:
        return False
    db.execute("DELETE FROM tombstones WHERE url = ?", [fetch.url])
    store_page(db, fetch, page, date)
    return True


def store_page(db: Database, fetch: Fetch, page: Extracted, date: float) -> None:
    """Write a page and link it to its sources, whatever is stored at its URL."""
    site_id = site_id_of(db, site_of(fetch.url))
    content = [page.title, date, page.digest, page.searchable, *page.versions[:2], page.opensearch]
    columns = """title, fetched_at, digest, searchable, normaliser_version, extractor_version,
        opensearch, site_name, description"""
    values = "?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12"
    [(page_id,)] = db.execute(
        f"""INSERT INTO pages (url, match_key, site_id, {columns}) VALUES (?1, ?2, ?3, {values})
        ON CONFLICT (url) DO UPDATE SET ({columns}) = ({values}) RETURNING id""",
        [fetch.url, match_key(fetch.url), site_id, *content, page.site_name, page.description],
    )
    was_queued = db.execute("DELETE FROM outdated_pages WHERE page_id = ?", [page_id]).rowcount
    predecessors = find_predecessors(db, page_id, page) if was_queued else {}
    if page.versions[1] < EXTRACTOR_VERSION:  # It comes from a worker of an older release.
        db.execute("INSERT INTO outdated_pages VALUES (?, ?)", [page_id, page.html is not None])
    PageLinker(db, site_id, page_id, fetch, page, bool(was_queued)).replace(predecessors)
    fetch.has_new_text = bool(page.forms) and _replaces_other_text(db, page_id, page)
    db.execute("REPLACE INTO page_contents VALUES (?, ?, ?)", [page_id, page.features, page.html])
    if page.outside_links:
        db.execute("REPLACE INTO outside_links VALUES (?, ?)", [page_id, page.outside_links])
    else:
        db.execute("DELETE FROM outside_links WHERE page_id = ?", [page_id])
    if page.forms:
        _update_front_page(db, page_id, page, fetch.has_new_text)


def _replaces_other_text(db: Database, page_id: int, page: Extracted) -> bool:
    """Whether the page's text differs from that of the stored version.

    Most re-crawls change only markup, and those leave a page's sources alone.
    """
    old = db.execute("SELECT features FROM page_contents WHERE page_id = ?", [page_id]).fetchone()
    if old is None:
        return False
    before, now = read_page_text(old[0]), read_page_text(page.features)
    return (before.title, before.words) != (now.title, now.words) or (
        [form.words for form in before.forms] != [form.words for form in now.forms]
    )


def _update_front_page(db: Database, page_id: int, page: Extracted, has_new_text: bool) -> None:
    """Give its language to the sources that this is the front page of."""
    fronted = """front_page = :page
        AND id IN (SELECT source_id FROM source_pages WHERE page_id = :page)"""
    if db.execute(f"SELECT 1 FROM sources WHERE {fronted}", {"page": page_id}).fetchone():
        if page.language == "":
            page.language = language_of_page(read_page_text(page.features))
        values = {"page": page_id, "language": page.language}
        # Setting `front_page` puts a source in the encoder's backlog.
        columns = "language = :language" + ", front_page = :page" * has_new_text
        db.execute(f"UPDATE sources SET {columns} WHERE {fronted}", values)


def _vacate(db: Database, fetch: Fetch, url: str, redirect: str | None) -> bool:
    # A redirect that ends at new content is no replay, even if it is undated and was seen before.
    content = str(fetch.page.digest) if fetch.page else ""
    digest = digest_of(url.encode(), b"vacated", (redirect or "").encode(), content.encode())
    date = date_if_latest(db, fetch, url, REDIRECT if redirect else GONE, digest)
    return date is not None and bury_page(db, url, date, digest, redirect)


def bury_page(db: Database, url: str, date: float, digest: int, redirect: str | None) -> bool:
    """Leave a tombstone at the URL. Return whether a page was stored there."""
    withheld.clear_withheld(db, url, date)
    held = db.execute("SELECT redirect FROM tombstones WHERE url = ?", [url]).fetchone()
    if redirect != (held and held[0]):
        _count_link_change(db)
    tombstone = [url, match_key(url), date, digest, redirect]
    db.execute("REPLACE INTO tombstones VALUES (?, ?, ?, ?, ?, FALSE)", tombstone)
    return bool(db.execute("DELETE FROM pages WHERE url = ?", [url]).rowcount)


def _add_backlinks(db: Database, fetch: Fetch) -> bool:
    """Store the pages that the crawler says link to this one.

    Backlinks add up over fetches, since a crawler reports only the way that it came.
    """
    content = str(fetch.page.digest) if fetch.page else ""
    digest = digest_of(*map(str.encode, (fetch.url, "cited", content, *fetch.backlinks)))
    date = date_unless_replayed(db, fetch, digest)
    if date is None:
        return False
    rows = [(match_key(fetch.url), match_key(hub), date, hub) for hub in fetch.backlinks]
    renew = """UPDATE backlinks SET fetched_at = ?3, hub_url = ?4
        WHERE cited = ?1 AND hub = ?2 AND (fetched_at, hub_url) < (?3, ?4)"""
    db.conn.executemany(renew, rows)
    add = "INSERT OR IGNORE INTO backlinks VALUES (?, ?, ?, ?)"
    added = db.conn.executemany(add, rows).rowcount
    if added:
        _count_link_change(db)
    return bool(added)


def _count_link_change(db: Database) -> None:
    """Count a change of links towards the next rebuild, as a hub may now cite other sources."""
    db.execute("UPDATE state SET page_changes = page_changes + 1")


def site_id_of(db: Database, site: str) -> int:
    """Return a site's id, adding the site if it is new."""
    known = db.execute("SELECT id FROM sites WHERE name = ?", [site]).fetchone()
    if known is None:
        [known] = db.execute("INSERT INTO sites (name) VALUES (?) RETURNING id", [site])
    return int(known[0])
