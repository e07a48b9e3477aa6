"""What must be true of a store, whatever has happened to it."""

from formgrove.daemon.store.opening import open_snapshot
from tests.daemon.store.crawling import column

_FAULTS = {
    "page count": "SELECT 1 FROM state WHERE pages != (SELECT count(*) FROM pages)",
    "site count": "SELECT 1 FROM state WHERE sites != (SELECT count(DISTINCT site_id) FROM pages)",
    "source count": """SELECT 1 FROM state
        WHERE sources != (SELECT count(DISTINCT source_id) FROM source_pages)""",
    "pages of a site": """SELECT id FROM sites
        WHERE pages != (SELECT count(*) FROM pages WHERE site_id = sites.id)""",
    "pages of a source": """SELECT id FROM sources
        WHERE pages != (SELECT count(*) FROM source_pages WHERE source_id = id)""",
    "dead letter counts": """SELECT 1 FROM dead_letter_counts
        WHERE (letters, bytes) != (SELECT count(*), total(size) FROM dead_letters)""",
    "page with no content": "SELECT id FROM pages EXCEPT SELECT page_id FROM page_contents",
    "rows of no page": """SELECT page_id FROM page_contents UNION SELECT page_id FROM source_pages
        UNION SELECT page_id FROM outside_links EXCEPT SELECT id FROM pages""",
    "page with a tombstone": "SELECT url FROM pages JOIN tombstones USING (url)",
    "unassigned source": """SELECT id FROM sources, state WHERE sources.pages AND domain_set
        EXCEPT SELECT source_id FROM assignments JOIN state USING (domain_set)""",
    "assignment of no source": """SELECT source_id FROM assignments JOIN state USING (domain_set)
        EXCEPT SELECT id FROM sources WHERE pages""",
    "meaning counts": """SELECT 1 FROM state WHERE (meanings, meaning_backlog)
        != ((SELECT count(*) FROM meanings), (SELECT count(*) FROM meaning_backlog))""",
    "source neither encoded nor awaited": """SELECT id FROM sources WHERE pages
        EXCEPT SELECT source_id FROM meanings EXCEPT SELECT source_id FROM meaning_backlog""",
    "meaning of no source": """SELECT source_id FROM meanings
        UNION SELECT source_id FROM meaning_backlog EXCEPT SELECT id FROM sources WHERE pages""",
    "unplaced page": """SELECT pages.id FROM pages JOIN sites ON sites.id = site_id WHERE tree
        EXCEPT SELECT page_id FROM placements JOIN sites USING (tree)""",
}


def sound_urls(folder):
    """Check the store, and return its pages' URLs."""
    with open_snapshot(folder) as db:
        assert column(db, "PRAGMA integrity_check") == ["ok"]
        assert {fault: rows for fault, sql in _FAULTS.items() if (rows := column(db, sql))} == {}
        urls = column(db, "SELECT url FROM pages")
    assert len(urls) == len(set(urls))
    return set(urls)
