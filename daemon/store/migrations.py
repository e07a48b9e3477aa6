"""The store's format version, and the steps that bring an older store up to it.

A released step is never edited. A new format adds a step, and a store of the old format to the
tests.
"""

import sqlite3
from collections.abc import Callable, Sequence
from importlib import resources
from typing import TypeAlias

from sqlite_utils import Database

Migration: TypeAlias = Callable[[Database], None]

APPLICATION_ID = int.from_bytes(b"Fgrv")


def run_script(name: str) -> Migration:
    """Run statement by statement, since `executescript` would commit first."""

    def run(db: Database) -> None:
        statement = ""
        script = resources.files(__package__).joinpath(name).read_text(encoding="utf-8")
        for line in script.splitlines(keepends=True):
            statement += line
            if sqlite3.complete_statement(statement):
                db.execute(statement)
                statement = ""

    return run


MIGRATIONS: Sequence[Migration] = (run_script("format_1.sql"),)
FORMAT_VERSION = len(MIGRATIONS)


def format_of(db: Database) -> int:
    """An empty file has format 0."""
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def migrate(db: Database, migrations: Sequence[Migration] = MIGRATIONS) -> None:
    """Take each missing step in a transaction of its own, so that a crash loses nothing."""
    for version in range(format_of(db), len(migrations)):
        with db.atomic():
            migrations[version](db)
            db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {version + 1}")
