"""Reading stored pages back as the models take them."""

from sqlite_utils import Database

from formgrove.models.pages.features import PageFeatures, read_page_text
from formgrove.models.source import Source

_PAGES_PER_SOURCE = 20


def read_features(db: Database, page_id: int) -> PageFeatures:
    [(record,)] = db.execute("SELECT features FROM page_contents WHERE page_id = ?", [page_id])
    return PageFeatures.from_bytes(record)


def is_among_read_pages(db: Database, source_id: int, page_id: int) -> bool:
    """Whether `read_source` would take text from this page."""
    rows = db.execute(
        "SELECT page_id FROM source_pages WHERE source_id = ? ORDER BY url_hash LIMIT ?",
        [source_id, _PAGES_PER_SOURCE],
    )
    return (page_id,) in rows.fetchall()


def read_source(db: Database, source_id: int) -> Source:
    """Build a `Source` from a sample of its stored pages.

    The pages are chosen by a hash of the URL, and the first of them gives the form.
    """
    rows = db.execute(
        """SELECT features, rank FROM source_pages JOIN page_contents USING (page_id)
        WHERE source_id = ? ORDER BY url_hash LIMIT ?""",
        [source_id, _PAGES_PER_SOURCE],
    ).fetchall()
    pages = [read_page_text(record) for record, _ in rows]
    return Source.of(pages[0].forms[rows[0][1]], pages)
