"""Counting, by site, the URLs whose latest fetch gave something other than the page."""

from sqlite_utils import Database

from formgrove.daemon.store.pages.fetches import Fetch, digest_of
from formgrove.daemon.store.pages.precedence import date_unless_replayed, held_at, is_believable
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
