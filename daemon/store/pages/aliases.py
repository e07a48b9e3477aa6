"""Finding a page by any URL that leads to it."""

from sqlite_utils import Database

from formgrove.models.urls import match_key

_LONGEST_CHAIN = 20


def find_page(db: Database, url: str) -> int | None:
    """Return the page at a normalised URL, at its redirect, or that it matches as a link."""
    for _ in range(_LONGEST_CHAIN):
        if exact := db.execute("SELECT id FROM pages WHERE url = ?", [url]).fetchone():
            return int(exact[0])
        tombstone = db.execute("SELECT redirect FROM tombstones WHERE url = ?", [url]).fetchone()
        if tombstone is None:
            return find_linked_page(db, match_key(url))
        if tombstone[0] is None:
            return None
        url = tombstone[0]
    return None


def find_linked_page(db: Database, key: str) -> int | None:
    query = "SELECT id FROM pages WHERE match_key = ? ORDER BY url DESC LIMIT 1"
    found = db.execute(query, [follow_redirects(db, key)]).fetchone()
    return int(found[0]) if found else None


def follow_redirects(db: Database, key: str) -> str:
    """Return the match key at which a link ends up."""
    visited = {key}
    while len(visited) <= _LONGEST_CHAIN:
        redirects = db.execute(
            "SELECT redirect FROM tombstones WHERE match_key = :key AND redirect IS NOT NULL "
            "AND NOT EXISTS (SELECT 1 FROM pages WHERE match_key = :key) ORDER BY url",
            {"key": key},
        )
        # A redirect from http to https stays on one key.
        onward = [next_key for (url,) in redirects if (next_key := match_key(url)) not in visited]
        if not onward:
            break
        key = onward[0]
        visited.add(key)
    return key
