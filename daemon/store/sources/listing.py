"""Keeping rejected sources and blocked sites off every list, while their pages stay stored.

Their forms move from `source_pages` to `unlisted_pages`, and back when the edit is undone.
"""

from sqlite_utils import Database

SIGHTING_COLUMNS = """rank, action, addressed_key, kind, access, origin, url_template, preference,
    page_site, caption"""
TABLES = "source_pages", "unlisted_pages"
_IS_UNLISTED = """(source_id IN (SELECT source_id FROM rejections)
    OR EXISTS (SELECT 1 FROM sites JOIN blocks ON site = name WHERE id = page_site))"""
_IS_LISTED = f"NOT {_IS_UNLISTED}"


def table_for(db: Database, source_id: int, site_id: int) -> str:
    """Return the table that takes this source's forms on the site's pages."""
    query = f"SELECT {_IS_UNLISTED} FROM (SELECT ? AS source_id, ? AS page_site)"
    return TABLES[bool(db.execute(query, [source_id, site_id]).fetchone()[0])]


def relist(db: Database, source_id: int) -> None:
    """Put each of a source's forms in the table that the operator's edits now call for."""
    for origin, target, condition in (*TABLES, _IS_UNLISTED), (*TABLES[::-1], _IS_LISTED):
        rows = f"FROM {origin} WHERE source_id = ? AND {condition}"
        db.execute(f"INSERT OR IGNORE INTO {target} SELECT * {rows}", [source_id])
        db.execute(f"DELETE {rows}", [source_id])
