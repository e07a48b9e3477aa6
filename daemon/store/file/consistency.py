"""What must be true among a store's tables, whatever has happened to it."""

import sqlite3
from collections.abc import Iterator

from sqlite_utils import Database

from formgrove.daemon.store.migrations import FORMAT_VERSION, format_of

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
