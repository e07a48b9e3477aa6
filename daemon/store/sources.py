"""Which source each of a page's forms belongs to."""

from sqlite_utils import Database

from formgrove.daemon.store.fetches import Extracted, Fetch, FormSighting, digest_of
from formgrove.models.pages.features import Form
from formgrove.models.urls import site_of

_LONGEST_SEARCHED_TEXT = 1000


def replace_sources(
    db: Database, site_id: int, page_id: int, fetch: Fetch, page: Extracted
) -> None:
    """Link a page to the sources of its forms, creating those that are new.

    New rows go in before old ones go, so that a re-crawl never empties a source.
    """
    url_hash = digest_of(fetch.url.encode())
    stale = {
        source_id
        for (source_id,) in db.execute(
            "SELECT source_id FROM source_pages WHERE page_id = ?", [page_id]
        )
    }
    for rank, form in enumerate(page.forms):
        source_id = find_source(db, form) or _rekey_lone_source(db, form.key)
        if source_id is None:
            [(source_id,)] = db.execute(
                "INSERT INTO sources (key, key_version, site_id, kind, first_seen) "
                "VALUES (?, ?, ?, ?, ?) RETURNING id",
                [form.key, page.versions[2], site_id, form.kind, fetch.received_at],
            )
        sighting = [rank, form.action, form.addressed_key or None]
        db.execute(
            "INSERT INTO source_pages VALUES (?, ?, ?, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET (rank, action, addressed_key) = (?, ?, ?)",
            [source_id, url_hash, page_id, *sighting, *sighting],
        )
        _adopt_self_addressed(db, source_id, form.key)
        _make_findable(db, source_id, site_of(fetch.url), page.title, form.labels)
        stale.discard(source_id)
    for source_id in stale:
        db.execute(
            "DELETE FROM source_pages WHERE page_id = ? AND source_id = ?", [page_id, source_id]
        )


def find_source(db: Database, form: FormSighting | Form) -> int | None:
    """Return the id of the stored source that a form belongs to, if any.

    A search box on its own results page counts as the box that the site's other pages show.
    """
    for key in filter(None, (form.addressed_key, form.key)):
        if found := db.execute("SELECT id FROM sources WHERE key = ?", [key]).fetchone():
            return int(found[0])
    return None


def _make_findable(db: Database, source_id: int, *texts: str) -> None:
    """Add a source to the full-text index.

    Only a source's first page is indexed, so that the rest cost nothing.
    """
    if not db.execute("SELECT 1 FROM source_words WHERE rowid = ?", [source_id]).fetchone():
        db.execute(
            "INSERT INTO source_words (rowid, site, title, labels) VALUES (?, ?, ?, ?)",
            [source_id, *(text[:_LONGEST_SEARCHED_TEXT] for text in texts)],
        )


def _rekey_lone_source(db: Database, key: str) -> int | None:
    """Keep the id of a box that has so far been seen only on its own results pages."""
    rekeyed = db.execute(
        """UPDATE sources SET key = :key
        WHERE id = (SELECT source_id FROM source_pages WHERE addressed_key = :key)
            AND pages = (SELECT count(*) FROM source_pages WHERE addressed_key = :key)
        RETURNING id""",
        {"key": key},
    ).fetchall()
    return int(rekeyed[0][0]) if rekeyed else None


def _adopt_self_addressed(db: Database, source_id: int, key: str) -> None:
    rows = db.execute(
        "DELETE FROM source_pages WHERE addressed_key = ? "
        "RETURNING url_hash, page_id, rank, action",
        [key],
    ).fetchall()
    for row in rows:
        db.execute(
            "INSERT OR IGNORE INTO source_pages VALUES (?, ?, ?, ?, ?, NULL)", [source_id, *row]
        )
