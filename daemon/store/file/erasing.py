"""Removing what is left of deleted pages from the store's files.

SQLite zeroes deleted rows, but their words stay in the search indexes until those are rewritten,
and older copies of the rows stay in the write-ahead log until that is emptied.
"""

from sqlite_utils import Database

from formgrove.daemon.store.file.log_guard import empty_log
from formgrove.daemon.store.search_index import forget_deleted_words


def note_deleted_text(db: Database) -> None:
    db.execute("UPDATE state SET holds_deleted_text = TRUE")


def erase_deleted_text(db: Database) -> None:
    """Call this outside a transaction. If a reader holds the log, the next call tries again."""
    if db.execute("SELECT holds_deleted_text FROM state").fetchone()[0]:
        with db.atomic():
            forget_deleted_words(db)
        if empty_log(db, wait_seconds=2):
            db.execute("UPDATE state SET holds_deleted_text = FALSE")
