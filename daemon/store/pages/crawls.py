"""Which crawl fetched each page, what it looks for, and what it has found lately."""

import time

from sqlite_utils import Database

from formgrove.daemon.errors import NotFound
from formgrove.daemon.store.pages.fetches import Fetch

RECENT_PAGES = 100
_PAGES_BETWEEN_POINTS, _POINTS_KEPT = 10, 1000
# It grows whenever a harvest may change. A topic's sources change with rebuilds and edits too.
_VERSION = "{} + iif(target_topic, (SELECT generation + guidance FROM state), 0)"
UNMEASURED = f"""SELECT id, name FROM crawls WHERE measured IS NOT {_VERSION.format("fetches")}
    AND coalesce(target_words, target_topic) IS NOT NULL"""


def note_crawl(db: Database, fetch: Fetch, is_new_fetch: bool, newest_source_before: int) -> None:
    """Add a stored fetch's page to its crawl. A replay of one that it has changes nothing."""
    crawl_id = _id_adding(db, fetch.crawl or "")
    found = db.execute(
        """SELECT id,
            (SELECT min(source_id) FROM source_pages WHERE page_id = id AND source_id > ?),
            EXISTS (SELECT 1 FROM crawl_pages WHERE page_id = id AND crawl_id = ?)
        FROM pages WHERE url = ?""",
        [newest_source_before, crawl_id, fetch.url],
    ).fetchone()
    if not (fetch.page and found) or (found[2] and not is_new_fetch):
        return
    page_id, new_source, _ = found
    [(fetches,)] = db.execute(
        """UPDATE crawls SET fetches = fetches + 1, new_sources = new_sources + ?, active_at = ?
        WHERE id = ? RETURNING fetches""",
        [bool(new_source), time.time(), crawl_id],
    )
    db.execute(
        """INSERT INTO crawl_pages VALUES (?1, ?2, ?3, ?4)
        ON CONFLICT DO UPDATE SET fetch = ?3, new_source = ?4""",
        [page_id, crawl_id, fetches, new_source],
    )


def set_target(db: Database, name: str, target: str | int | None) -> None:
    """Set a crawl's words, or its topic's id. Another target ends the history of its harvest."""
    given = [_id_adding(db, name), *(target if isinstance(target, t) else None for t in (str, int))]
    if db.execute(
        """UPDATE crawls SET target_words = ?2, target_topic = ?3, harvest = NULL,
        measured = NULL WHERE id = ?1 AND (target_words, target_topic) IS NOT (?2, ?3)""",
        given,
    ).rowcount:
        db.execute("DELETE FROM harvests WHERE crawl_id = ?", given[:1])


def target_of(db: Database, name: str) -> str | int | None:
    query = "SELECT coalesce(target_words, target_topic) FROM crawls WHERE id = ?"
    target: str | int | None = db.execute(query, [crawl_id_of(db, name)]).fetchone()[0]
    return target


def crawl_id_of(db: Database, name: str) -> int:
    if found := db.execute("SELECT id FROM crawls WHERE name = ?", [name]).fetchone():
        return int(found[0])
    raise NotFound(f"there is no crawl {name}")


def crawls_of_source(db: Database, source_id: int) -> set[str]:
    """Return the names of the crawls that fetched some of a source's pages."""
    rows = db.execute(
        """SELECT name FROM source_pages CROSS JOIN crawl_pages USING (page_id)
        JOIN crawls ON crawls.id = crawl_id WHERE source_id = ? LIMIT 100""",
        [source_id],
    )
    return {name for (name,) in rows}


def recent_finds(db: Database, crawl_id: int) -> tuple[int, list[int | None]]:
    """Return the crawl's count of fetches, and the new source of each recent page, if any."""
    [(fetches,)] = db.execute("SELECT fetches FROM crawls WHERE id = ?", [crawl_id])
    rows = db.execute(
        """SELECT (SELECT id FROM sources WHERE id = new_source AND pages) FROM crawl_pages
        WHERE crawl_id = ? ORDER BY fetch DESC LIMIT ?""",
        [crawl_id, RECENT_PAGES],
    )
    return fetches, [source_id for (source_id,) in rows]


def record_harvest(
    db: Database, crawl_id: int, fetches: int, harvest: float | None, is_final: bool
) -> None:
    """One that is not final, since sources await their meanings, is measured again."""
    given = {"crawl": crawl_id, "fetches": fetches, "harvest": harvest, "final": is_final}
    db.execute(
        f"""UPDATE crawls SET harvest = :harvest,
            measured = iif(:final, {_VERSION.format(":fetches")}, NULL) WHERE id = :crawl""",
        given,
    )
    if harvest is not None:
        point = fetches - fetches % _PAGES_BETWEEN_POINTS
        db.execute(
            "REPLACE INTO harvests VALUES (?, ?, ?, ?)", [crawl_id, point, time.time(), harvest]
        )
        db.execute(
            """DELETE FROM harvests WHERE crawl_id = ?1 AND fetches <= (SELECT fetches FROM harvests
            WHERE crawl_id = ?1 ORDER BY fetches DESC LIMIT 1 OFFSET ?2)""",
            [crawl_id, _POINTS_KEPT],
        )


def _id_adding(db: Database, name: str) -> int:
    known = db.execute("SELECT id FROM crawls WHERE name = ?", [name]).fetchone()
    add = "INSERT INTO crawls (name, active_at) VALUES (?, ?) RETURNING id"
    return int((known or db.execute(add, [name, time.time()]).fetchall()[0])[0])
