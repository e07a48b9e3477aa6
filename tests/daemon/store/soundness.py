"""What must be true of a store, whatever has happened to it."""

from formgrove.daemon.store.file.opening import open_snapshot
from formgrove.daemon.upkeep.checking import disagreements
from tests.daemon.store.crawling import column


def sound_urls(folder):
    """Check the store, and return its pages' URLs."""
    with open_snapshot(folder) as db:
        assert column(db, "PRAGMA integrity_check") == ["ok"]
        assert list(disagreements(db)) == []
        urls = column(db, "SELECT url FROM pages")
    assert len(urls) == len(set(urls))
    return set(urls)
