"""Which of a URL's fetches counts: the latest, in any order of arrival."""

import time
from datetime import UTC, datetime
from typing import NamedTuple

from sqlite_utils import Database

from formgrove.daemon.store.pages.fetches import Fetch

MOST_SECONDS_AHEAD = 86_400
"""How far in the future a date may lie. A stored one past this is unknown, and loses to any."""
UNKNOWN_DATE = 1e11

# Between equal dates the highest wins. A cookie check redirects a URL, then serves it at once.
REDIRECT, GONE, PAGE = range(3)

_HELD = f"""SELECT fetched_at, {PAGE}, digest, 'gave other content' FROM pages WHERE url = :url
    UNION ALL SELECT fetched_at, iif(deleted, {PAGE}, iif(redirect IS NULL, {GONE}, {REDIRECT})),
        digest, iif(deleted, 'was deleted by the operator',
            coalesce('redirects to ' || redirect, 'says that the page is gone'))
    FROM tombstones WHERE url = :url"""


class Held(NamedTuple):
    """The fetch that counts at a URL so far."""

    date: float
    rank: int
    digest: int
    outcome: str


def held_at(db: Database, url: str) -> Held | None:
    row = db.execute(_HELD, {"url": url}).fetchone()
    return row and Held(*row)


def is_believable(date: float) -> bool:
    return date <= time.time() + MOST_SECONDS_AHEAD


def date_unless_replayed(db: Database, fetch: Fetch, digest: int) -> float | None:
    """Return a fetch's date. An undated one is dated now, unless its like was received before."""
    seen = [digest, int(fetch.received_at)]
    is_new = db.execute("INSERT OR IGNORE INTO seen VALUES (?, ?)", seen).rowcount
    if fetch.fetched_at is not None:
        return fetch.fetched_at
    return fetch.received_at if is_new else None


def date_if_latest(db: Database, fetch: Fetch, url: str, rank: int, digest: int) -> float | None:
    """Return the fetch's date if it beats what is held at `url`. Else `fetch.outdone` says why."""
    date, held = date_unless_replayed(db, fetch, digest), held_at(db, url)
    if held and not is_believable(held.date):
        return fetch.received_at if date is None else date
    if date is not None and (held is None or (date, rank, digest) > held[:3]):
        return date
    is_same = held and held.digest == digest and "deleted" not in held.outcome
    if url == fetch.url and not is_same:
        fetch.outdone = _why_outdone(fetch, held, is_replay=date is None)
    return None


def _why_outdone(fetch: Fetch, held: Held | None, is_replay: bool) -> str:
    rival = "its page has aged out"
    if held:
        moment = datetime.fromtimestamp(held.date, UTC)
        rival = f"the fetch of {moment:%Y-%m-%dT%H:%M:%SZ} {held.outcome}"
    if is_replay:
        return f"taken for a replay, having no fetched_at and content received before: {rival}"
    undated = ", and this record has no fetched_at" * (fetch.fetched_at is None)
    return f"not the latest fetch: {rival}{undated}"
