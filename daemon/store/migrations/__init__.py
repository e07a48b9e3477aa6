"""The store's format version, and the steps that bring an older store up to it.

A new store is made from `../schema.sql` alone. A released step is never edited: a new format
changes that file, adds a step here, and adds a store of the old format to the tests.
"""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import resources
from typing import TypeAlias

from sqlite_utils import Database

Migration: TypeAlias = Callable[[Database], None]

APPLICATION_ID = int.from_bytes(b"Fgrv")


def _run_scripts(db: Database, *names: str) -> None:
    """Run statement by statement, since `executescript` would commit first."""
    for name in names:
        statement = ""
        script = resources.files(__package__).joinpath(name).read_text(encoding="utf-8")
        for line in script.splitlines(keepends=True):
            statement += line
            if sqlite3.complete_statement(statement):
                db.execute(statement)
                statement = ""


def _to_format_1(db: Database) -> None:
    _run_scripts(db, "format_1.sql")


def _to_format_2(db: Database) -> None:
    from formgrove.daemon.store.search_index import index_everything
    from formgrove.models.pages.features import read_page_text
    from formgrove.models.pages.languages import language_of_page

    _run_scripts(db, "format_2.sql", "format_2_sources.sql", "format_2_source_feed.sql")
    _run_scripts(db, "format_2_attributes.sql", "format_2_fetches.sql", "format_2_search.sql")
    _run_scripts(db, "format_2_edits.sql")
    pages = db.execute(
        "SELECT id, features FROM sources JOIN page_contents ON page_id = front_page"
    )
    languages = []
    for source_id, record in pages:
        with suppress(ValueError):  # One damaged page must not keep the store shut.
            languages.append((language_of_page(read_page_text(record)), source_id))
    db.conn.executemany("UPDATE sources SET language = ? WHERE id = ?", languages)
    index_everything(db)


def _to_format_3(db: Database) -> None:
    from formgrove.daemon.store.migrations.source_keys import rekey_site
    from formgrove.daemon.store.pages.dead_letters import scrub_letters
    from formgrove.daemon.store.search_index import forget_deleted_words, index_changes

    _run_scripts(db, "format_3.sql")
    for (site_id,) in db.execute("SELECT id FROM sites WHERE key_version = 1").fetchall():
        rekey_site(db, site_id)
    db.execute("ALTER TABLE sites DROP COLUMN key_version")
    index_changes(db)
    scrub_letters(db)
    forget_deleted_words(db)


MIGRATIONS: Sequence[Migration] = (_to_format_1, _to_format_2, _to_format_3)
FORMAT_VERSION = len(MIGRATIONS)


def format_of(db: Database) -> int:
    """Return the store's format version, which is 0 for an empty file."""
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def migrate(db: Database, migrations: Sequence[Migration] = MIGRATIONS) -> None:
    """Take each missing step in a transaction of its own, so that a crash loses nothing."""
    for version in range(format_of(db), len(migrations)):
        with db.atomic():
            migrations[version](db)
            db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {version + 1}")
