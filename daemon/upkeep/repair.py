"""Making a store whole again after some of its rows were lost."""

import time
from collections.abc import Iterable
from contextlib import suppress

from sqlite_utils import Database

from formgrove.daemon.assign.live import LiveAssigner
from formgrove.daemon.ingest.parser import ready_to_store
from formgrove.daemon.store.pages.fetches import Fetch
from formgrove.daemon.store.pages.precedence import UNKNOWN_DATE
from formgrove.daemon.store.pages.writing import site_id_of, store_page
from formgrove.daemon.store.search_index import index_everything
from formgrove.daemon.store.state import read_state
from formgrove.daemon.upkeep.checking import broken_models, read_contents, recount, rows_in_parts
from formgrove.models.pages.extraction import extract
from formgrove.models.pages.features import PageFeatures
from formgrove.models.urls import match_key, site_of

_NO_PAGE = "page_id NOT IN (SELECT id FROM pages)"
_NO_SOURCE = "source_id NOT IN (SELECT id FROM sources)"
_NO_FORM = "source_id NOT IN (SELECT source_id FROM source_pages)"
_ORPHANS = {
    "sources": "site_id NOT IN (SELECT id FROM sites) OR successor NOT IN (SELECT id FROM sources)",
    **dict.fromkeys(("source_pages", "unlisted_pages"), f"{_NO_PAGE} OR {_NO_SOURCE}"),
    **dict.fromkeys(("source_families", "pins", "anchors", "rejections"), _NO_SOURCE),
    **dict.fromkeys(("page_contents", "outside_links", "placements", "outdated_pages"), _NO_PAGE),
    **dict.fromkeys(("assignments", "meanings", "meaning_backlog"), _NO_FORM),
    "crawl_pages": f"{_NO_PAGE} OR crawl_id NOT IN (SELECT id FROM crawls)",
    "tombstones": "url IN (SELECT url FROM pages)",
}
# If one of these lost rows, every page is linked to its sources again.
_LINKS = {"pages", "sites", "sources", "source_pages", "source_families", "outside_links"}
_LINKS.add("unlisted_pages")
_LAST_IDS = {
    "generation": "SELECT max(generation) FROM source_events",
    "last_domain_id": """SELECT max(id)
        FROM (SELECT id FROM domains UNION SELECT domain_id FROM domain_events)""",
    "last_section_id": "SELECT max(id) FROM sections",
    "domain_set": "SELECT min(id) FROM domain_sets",
}


class Repair:
    """Call `drop_broken_rows` with triggers off, and then `work_out_the_rest` with them on."""

    def __init__(self, db: Database, torn: set[str]) -> None:
        self._db = db
        self.torn = torn
        """The tables that lost rows."""
        self.lost_urls: set[str] = set()
        self._renewed: set[int] = set()

    def drop_broken_rows(self, known_urls: Iterable[str]) -> None:
        """`known_urls` are those of pages whose rows may be lost."""
        db = self._db
        siteless = db.execute(
            """SELECT site_id, min(url) FROM pages
            WHERE site_id NOT IN (SELECT id FROM sites) GROUP BY site_id"""
        )
        sites = [(site_id, site_of(url)) for site_id, url in siteless]
        db.conn.executemany("INSERT INTO sites (id, name, changes) VALUES (?, ?, 1)", sites)
        for page_id, features, html in rows_in_parts(db, "page_contents", "features, html"):
            self._mend_page(page_id, features, html)
        drop_empty = "DELETE FROM pages WHERE id NOT IN (SELECT page_id FROM page_contents)"
        self.lost_urls.update(url for (url,) in db.execute(f"{drop_empty} RETURNING url"))
        if "pages" in self.torn:
            is_kept = "SELECT 1 FROM pages WHERE url = ?"
            self.lost_urls.update(u for u in known_urls if not db.execute(is_kept, [u]).fetchone())
        if self.lost_urls or "pages" in self.torn:  # So that even an undated replay restores them.
            db.execute("DELETE FROM seen WHERE digest NOT IN (SELECT digest FROM tombstones)")
            db.execute("DELETE FROM watched_files")
            db.execute("DELETE FROM kafka_positions")
            db.execute("UPDATE state SET predates_kafka_positions = FALSE")
        for table, is_orphan in _ORPHANS.items():
            db.execute(f"DELETE FROM {table} WHERE {is_orphan}")
        db.execute(
            "UPDATE sources SET front_page = NULL WHERE front_page NOT IN (SELECT id FROM pages)"
        )
        self._drop_broken_models()
        recount(db)

    def work_out_the_rest(self) -> None:
        """Link pages to their sources again, and assign, queue and index what lacks it."""
        db, live = self._db, LiveAssigner()
        for page_id, url in rows_in_parts(db, "pages", "url"):
            if page_id in self._renewed or not _LINKS.isdisjoint(self.torn):
                self._store_again(page_id)
            live.assign_page(db, url)
        db.execute(
            """INSERT INTO meaning_backlog (source_id) SELECT id FROM sources WHERE pages
            EXCEPT SELECT source_id FROM meanings EXCEPT SELECT source_id FROM meaning_backlog"""
        )
        touch = "INSERT OR IGNORE INTO touched_pages (url) VALUES (?)"
        db.conn.executemany(touch, zip(self.lost_urls))
        index_everything(db)

    def _mend_page(self, page_id: int, features: bytes, html: bytes | None) -> None:
        """Make up for any one of a page's row, its features and its HTML, from the others."""
        db, (page, text) = self._db, read_contents(features, html)
        row = db.execute("SELECT url, searchable FROM pages WHERE id = ?", [page_id]).fetchone()
        if page and not row:
            site_id = site_id_of(db, site_of(page.url))
            db.execute(
                """INSERT OR IGNORE INTO pages (id, url, match_key, site_id, title, fetched_at,
                digest, normaliser_version, extractor_version)
                VALUES (?, ?, ?, ?, '', ?, 0, 1, 1)""",
                [page_id, page.url, match_key(page.url), site_id, UNKNOWN_DATE],
            )
        if page and (text or html is None):
            return
        db.execute("DELETE FROM page_contents WHERE page_id = ?", [page_id])
        if not page and text and row:
            with suppress(ValueError):
                page = extract(row[0], text, searchable=None if row[1] is None else bool(row[1]))
                self._renewed.add(page_id)
        if page:
            contents = [page_id, page.to_bytes(), html if text else None]
            db.execute("INSERT INTO page_contents VALUES (?, ?, ?)", contents)

    def _drop_broken_models(self) -> None:
        """Stop serving the domains or trees that lost a part. The next rebuild makes them again."""
        db = self._db
        if "state" in self.torn:
            for column, query in _LAST_IDS.items():
                db.execute(f"UPDATE state SET {column} = coalesce(({query}), {column})")
        for table, row_id in broken_models(db):
            db.execute(f"DELETE FROM {table} WHERE id = ?", [row_id])
            self.torn.add(table)
        is_kept = db.table("domain_sets").count_where("id = ?", [read_state(db).domain_set])
        if "domains" in self.torn or not is_kept:
            db.execute("UPDATE state SET domain_set = NULL")
        db.execute(
            """UPDATE sites SET tree = NULL, changes = changes + pages
            WHERE tree IS NOT NULL AND (? OR tree NOT IN (SELECT id FROM trees))""",
            ["sections" in self.torn or "placements" in self.torn],
        )

    def _store_again(self, page_id: int) -> None:
        [(url, date, digest, searchable, features, html, *versions)] = self._db.execute(
            """SELECT url, fetched_at, digest, searchable, features, html, normaliser_version,
            extractor_version FROM pages JOIN page_contents ON page_id = id WHERE id = ?""",
            [page_id],
        )
        page = ready_to_store(PageFeatures.from_bytes(features), digest, html, searchable)
        page.versions = (versions[0], versions[1], page.versions[2])
        fetch = Fetch(url=url, fetched_at=date, received_at=time.time(), page=page)
        store_page(self._db, fetch, page, date)
