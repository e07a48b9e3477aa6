"""Fetches that gave something other than the page: knowing an outage, and counting them by site."""

from sqlite_utils import Database

from formgrove.daemon.store.pages.fetches import Extracted, Fetch, digest_of
from formgrove.daemon.store.pages.precedence import date_unless_replayed, held_at, is_believable
from formgrove.models.pages.features import PageFeatures
from formgrove.models.pages.stand_ins import is_outage
from formgrove.models.urls import site_of


def note_withheld(db: Database, fetch: Fetch) -> None:
    """Record the fetch, unless its URL has a later one. So replays count nothing twice."""
    held = held_at(db, fetch.url)
    parts = fetch.url, str(fetch.withheld)
    date = date_unless_replayed(db, fetch, digest_of(*map(str.encode, parts)))
    if date is not None and not (held and date <= held.date and is_believable(held.date)):
        clear_withheld(db, fetch.url, date)
        row = [fetch.url, site_of(fetch.url), fetch.withheld, date]
        db.execute("INSERT OR IGNORE INTO withheld VALUES (?, ?, ?, ?)", row)


def clear_withheld(db: Database, url: str, date: float) -> None:
    db.execute("DELETE FROM withheld WHERE url = ? AND fetched_at <= ?", [url, date])


def hides_stored_page(db: Database, fetch: Fetch) -> bool:
    """Whether the fetch brought an outage's page, where the real one is stored."""
    page = fetch.page
    if not page or not page.features or page.searchable is not None:
        return False
    stored = _stored_features(db, fetch.url, f"> {len(page.forms)}")
    return bool(stored) and is_outage(*map(PageFeatures.from_bytes, (page.features, stored)))


def is_hidden_by_stored_page(db: Database, fetch: Fetch, page: Extracted) -> bool:
    """Whether an outage's page was stored, only because it arrived before this earlier fetch."""
    stored = page.forms and _stored_features(
        db, fetch.url, f"< {len(page.forms)}", "AND searchable IS NULL"
    )
    return bool(stored and is_outage(*map(PageFeatures.from_bytes, (stored, page.features))))


def _stored_features(db: Database, url: str, n_forms: str, condition: str = "") -> bytes:
    """Return a page's feature record, if its number of forms passes an SQL comparison."""
    found = db.execute(
        f"""SELECT features FROM pages JOIN page_contents ON page_id = id WHERE url = ? {condition}
        AND (SELECT count(*) FROM source_pages WHERE page_id = id)
            + (SELECT count(*) FROM unlisted_pages WHERE page_id = id) {n_forms}""",
        [url],
    ).fetchone()
    return bytes(found[0]) if found else b""
