"""Noticing that the store's file is damaged."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from sqlite_utils import Database

from formgrove.daemon.errors import UserError
from formgrove.daemon.store.file.opening import DAMAGE, code_of, connect

QUICK_LOOK_SECONDS = 2.0
_STEPS_BETWEEN_LOOKS_AT_CLOCK = 1000


def is_damage(error: BaseException | None) -> bool:
    return code_of(error) in DAMAGE


def describe_damage(sign: object) -> str:
    return (
        f"the store is damaged ({sign}); "
        "stop the daemon, and run `formgrove recover` or restore a backup"
    )


def tables_of(db: Database) -> list[str]:
    """Return the tables that hold rows of their own, which a virtual one doesn't."""
    query = "SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage"
    return [name for (name,) in db.execute(query)]


def faults_in(db: Database, check: str) -> Iterator[str]:
    """Run `integrity_check` or `quick_check`, with any argument, and yield what it finds."""
    try:
        for (text,) in db.execute(f"PRAGMA {check}"):
            yield from (line for line in text.splitlines() if line != "ok" and "***" not in line)
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
        yield str(error)


def look_for_damage(folder: Path, seconds: float) -> str | None:
    """Describe the first damage that SQLite's quick check finds, table by table.

    It gives up on a table that would take over half of the time left, so a large store is checked
    only in part, and no snapshot is held for long.
    """
    give_up_at = end = time.monotonic() + seconds
    try:
        with closing(connect(folder)) as db:
            tables = tables_of(db)
            db.conn.set_progress_handler(
                lambda: time.monotonic() > give_up_at, _STEPS_BETWEEN_LOOKS_AT_CLOCK
            )
            for table in tables:
                give_up_at = max((time.monotonic() + end) / 2, time.monotonic() + 0.01)
                with suppress(sqlite3.OperationalError):  # It was cut short, or the store is busy.
                    if fault := next(faults_in(db, f"quick_check({table})"), None):
                        return describe_damage(f"in the table {table}: {fault}")
    except (UserError, sqlite3.DatabaseError) as error:
        cause = error.__cause__ or error
        return describe_damage(cause) if is_damage(cause) or isinstance(cause, UserError) else None
    return None
