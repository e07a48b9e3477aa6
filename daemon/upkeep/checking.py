"""Verifying a store: its file, its records, and that its tables and counts agree."""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import zstandard
from sqlite_utils import Database

from formgrove.daemon.errors import UserError
from formgrove.daemon.store.file.damage import faults_in, is_damage, tables_of
from formgrove.daemon.store.file.opening import log_size, open_for_reading
from formgrove.daemon.store.migrations import FORMAT_VERSION, format_of
from formgrove.models.domains import DomainModel
from formgrove.models.pages.features import PageFeatures
from formgrove.models.sections import SectionModel
from formgrove.streams import MAX_PAGE_BYTES

_ROWS_PER_READ = 200
# Each is a table, a column that triggers keep, and what it counts. Later ones use earlier ones.
_COUNTS = (
    ("sources", "pages", "SELECT count(*) FROM source_pages WHERE source_id = sources.id"),
    ("sites", "pages", "SELECT count(*) FROM pages WHERE site_id = sites.id"),
    ("sites", "sources", "SELECT count(*) FROM sources AS s WHERE site_id = sites.id AND s.pages"),
    ("crawls", "pages", "SELECT count(*) FROM crawl_pages WHERE crawl_id = crawls.id"),
    ("state", "pages", "SELECT count(*) FROM pages"),
    ("state", "sites", "SELECT count(DISTINCT site_id) FROM pages"),
    ("state", "sources", "SELECT count(DISTINCT source_id) FROM source_pages"),
    ("state", "meanings", "SELECT count(*) FROM meanings"),
    ("state", "meaning_backlog", "SELECT count(*) FROM meaning_backlog"),
    ("dead_letter_counts", "letters", "SELECT count(*) FROM dead_letters"),
    ("dead_letter_counts", "bytes", "SELECT total(size) FROM dead_letters"),
)

_WITHHELD = "SELECT site, cause, count(*) FROM withheld GROUP BY site, cause"
_LISTED = "SELECT id FROM sources WHERE pages"
# What must never be found among the tables, whatever has happened to the store.
_FAULTS = {
    "pages have no content": "SELECT id FROM pages EXCEPT SELECT page_id FROM page_contents",
    "pages have no site": "SELECT id FROM pages WHERE site_id NOT IN (SELECT id FROM sites)",
    "rows belong to no page": """SELECT page_id FROM page_contents
        UNION SELECT page_id FROM source_pages UNION SELECT page_id FROM outside_links
        EXCEPT SELECT id FROM pages""",
    "forms belong to no source": "SELECT source_id FROM source_pages EXCEPT SELECT id FROM sources",
    "pages have a tombstone": "SELECT url FROM pages JOIN tombstones USING (url)",
    "sources have no assignment": """SELECT id FROM sources, state WHERE sources.pages
        AND domain_set EXCEPT SELECT source_id FROM assignments JOIN state USING (domain_set)""",
    "assignments belong to no source": f"""SELECT source_id
        FROM assignments JOIN state USING (domain_set) EXCEPT {_LISTED}""",
    "sources are neither encoded nor queued": f"""{_LISTED}
        EXCEPT SELECT source_id FROM meanings EXCEPT SELECT source_id FROM meaning_backlog""",
    "meanings belong to no source": f"""SELECT source_id FROM meanings
        UNION SELECT source_id FROM meaning_backlog EXCEPT {_LISTED}""",
    "pages have no place in their site's tree": """SELECT pages.id
        FROM pages JOIN sites ON sites.id = site_id WHERE tree
        EXCEPT SELECT page_id FROM placements JOIN sites USING (tree)""",
    "counts of withheld pages are wrong": f"{_WITHHELD} EXCEPT SELECT * FROM withheld_counts",
    "counts of sections' pages are wrong": (
        "SELECT * FROM true_section_counts EXCEPT SELECT * FROM section_counts"
    ),
    **{
        f"rows of {table} have a wrong count of {column}": (
            f"SELECT 1 FROM {table} WHERE {column} != ({count})"
        )
        for table, column, count in _COUNTS
    },
}


def check_store(folder: Path) -> Iterator[str]:
    """Yield each fault. It changes nothing, and a daemon may be writing meanwhile."""
    is_served = log_size(folder) > 0
    try:
        with open_for_reading(folder) as db:
            db.execute("PRAGMA temp_store = MEMORY")  # The disk may be full.
            # Checked whole, the file's free list is covered too, but in one long snapshot.
            for part in [f"({table})" for table in tables_of(db)] if is_served else [""]:
                yield from (f"the file: {f}" for f in faults_in(db, f"integrity_check{part}"))
            yield from _unreadable_records(db)
            yield from disagreements(db)
    except (UserError, sqlite3.DatabaseError) as error:
        if not is_damage(cause := error.__cause__ or error):
            raise
        yield f"the file can't be read further: {cause}"


def read_contents(features: bytes, html: bytes | None) -> tuple[PageFeatures | None, bytes | None]:
    """Decode a row of `page_contents`, giving None for a part that is damaged."""
    page = text = None
    with suppress(ValueError, TypeError):
        page = PageFeatures.from_bytes(features)
    with suppress(zstandard.ZstdError, TypeError):
        if html is not None and zstandard.frame_content_size(html) <= MAX_PAGE_BYTES:
            text = zstandard.decompress(html)
    return page, text


def broken_models(db: Database) -> Iterator[tuple[str, int]]:
    """Yield the table and id of each row whose model can't be decoded."""
    for table, kind in ("domain_sets", DomainModel), ("trees", SectionModel):
        for row_id, model in rows_in_parts(db, table, "model"):
            try:
                kind.from_bytes(model)
            except (ValueError, TypeError):
                yield table, row_id


def rows_in_parts(db: Database, table: str, columns: str) -> Iterator[Any]:
    """Yield each row's id and columns, in short reads."""
    query = f"SELECT rowid, {columns} FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT ?"
    rows: list[Any] = [(0,)]
    while rows := db.execute(query, [rows[-1][0], _ROWS_PER_READ]).fetchall():
        yield from rows


def _unreadable_records(db: Database) -> Iterator[str]:
    for page_id, features, html in rows_in_parts(db, "page_contents", "features, html"):
        page, text = read_contents(features, html)
        if page is None or (html is not None and text is None):
            (url,) = db.execute("SELECT url FROM pages WHERE id = ?", [page_id]).fetchone() or ["?"]
            yield f"the {'HTML' if page else 'features'} of the page {url} can't be decoded"
    for table, row_id in broken_models(db):
        yield f"the model in row {row_id} of {table} can't be decoded"


def disagreements(db: Database) -> Iterator[str]:
    """Yield what is wrong. Each rule is one statement, so a writer can't come between its parts."""
    if db.table("state").count != 1:
        yield "the table state doesn't have exactly one row"
    for fault, query in _FAULTS.items():
        try:
            [(count,)] = db.execute(f"SELECT count(*) FROM ({query})")
        except sqlite3.OperationalError:
            if format_of(db) < FORMAT_VERSION:  # The rule is about a later format's tables.
                continue
            raise
        if count:
            yield f"{count:,} {fault}"


def recount(db: Database) -> None:
    """Set every count to the truth. Triggers must be off, or they would count the changes too."""
    for table, column, count in _COUNTS:
        db.execute(f"UPDATE {table} SET {column} = ({count})")
    db.execute("DELETE FROM withheld_counts")
    db.execute(f"INSERT INTO withheld_counts {_WITHHELD}")
    db.execute("DELETE FROM section_counts")
    db.execute("INSERT INTO section_counts SELECT * FROM true_section_counts")
