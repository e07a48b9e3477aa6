"""Copying all that can be read of a damaged store into a new one."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlite_utils import Database

from formgrove.daemon.answers.operations import Recovery
from formgrove.daemon.errors import UserError
from formgrove.daemon.store.file.damage import is_damage, tables_of
from formgrove.daemon.store.file.opening import STORE_FILE, connect_alone, locked, require_store
from formgrove.daemon.store.migrations import APPLICATION_ID, MIGRATIONS, migrate
from formgrove.daemon.store.state import read_state
from formgrove.daemon.upkeep.backup import new_data_folder
from formgrove.daemon.upkeep.repair import Repair
from formgrove.daemon.upkeep.salvage import TableSalvage

# What a table holds, for those that can't be worked out again from the pages.
_CONTENTS = {
    "state": "the counters of ids",
    "pages": "the pages' dates",
    "page_contents": "the pages",
    "sources": "the sources' ids",
    "tombstones": "the redirects, removals and deletions",
    "backlinks": "the backlinks",
    "domain_sets": "the domains, until a rebuild",
    "domains": "the domains, until a rebuild",
    "pins": "the pins",
    "merges": "the merges",
    "anchors": "the sources that edits were made on",
    "domain_names": "the domains' names",
    "declared_domains": "the declared domains",
    "topics": "the declared domains",
    "domain_events": "the domains' history",
    "source_events": "the sources' history",
    "dead_letters": "the dead letters",
}


def recover_store(folder: Path, target: Path) -> Recovery:
    """Make `target` a sound store. The damaged one is only read, and no daemon may be using it."""
    require_store(folder)
    with (
        locked(folder),
        _opened(folder / STORE_FILE) as (old, version),
        new_data_folder(target, "new store") as staged,
        closing(_new(staged, version)) as db,
    ):
        with _without_triggers(db):
            torn = {table for table in tables_of(db) if not _copy_table(old, db, table)}
        migrate(db)
        pages_before = read_state(db).pages
        with _without_triggers(db):
            repair = Repair(db, torn)
            # The index of URLs may outlive the table.
            repair.drop_broken_rows(url for (url,) in TableSalvage(old, "pages", ["url"], ["url"]))
        with db.atomic():
            repair.work_out_the_rest()
        state = read_state(db)
    tables = {table: _CONTENTS.get(table, "") for table in sorted(repair.torn)}
    unnamed = max(0, pages_before - state.pages - len(repair.lost_urls)) if "pages" in tables else 0
    return Recovery(state.pages, state.sources, sorted(repair.lost_urls), tables, unnamed)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[sqlite3.Connection, int]]:
    """Give a connection that puts up with a file that is cut short, and the store's format."""
    hopeless = f"nothing can be read from {path}: {{}}; restore a backup"
    if not path.stat().st_size:
        raise UserError(hopeless.format("it is empty"))
    with closing(connect_alone(path.parent)) as conn:
        try:
            conn.execute("PRAGMA writable_schema = ON")
            [(application,)] = conn.execute("PRAGMA application_id")
            [(version,)] = conn.execute("PRAGMA user_version")
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            raise UserError(hopeless.format(error)) from error
        if application != APPLICATION_ID or not 0 < version <= len(MIGRATIONS):
            raise UserError(hopeless.format("its header is not that of a store of this release"))
        yield conn, version


def _new(folder: Path, version: int) -> Database:
    conn = sqlite3.connect(folder / STORE_FILE, isolation_level=None)
    conn.executescript("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF")
    conn.execute("PRAGMA secure_delete = ON")
    db = Database(conn, execute_plugins=False)
    migrate(db, MIGRATIONS[:version])
    return db


@contextmanager
def _without_triggers(db: Database) -> Iterator[None]:
    triggers = db.triggers_dict
    with db.atomic():
        for name in triggers:
            db.execute(f"DROP TRIGGER {name}")
        yield
        for definition in triggers.values():
            db.execute(definition)


def _copy_table(old: sqlite3.Connection, db: Database, table: str) -> bool:
    """Return whether every row was copied. A search index is left empty, to be filled again."""
    if "_words_" in table:
        return True
    columns = [f'"{name}"' for name in db.table(table).columns_dict]
    has_rowid = "WITHOUT ROWID" not in db.table(table).schema
    primary_key = db.execute("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", [table])
    key = [name for (name,) in primary_key]
    rows = TableSalvage(old, table, ["rowid"] if has_rowid else key, columns)
    for at, row in enumerate(rows):
        if not at:  # A new store has some rows already.
            db.execute(f"DELETE FROM {table}")
        try:
            db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
        except sqlite3.IntegrityError:
            rows.is_whole = False
    return rows.is_whole
