"""Copying a store, whether or not a daemon is writing it."""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from formgrove.daemon.errors import UserError
from formgrove.daemon.store.opening import STORE_FILE, connect, require_store


def back_up(folder: Path, target: Path) -> int:
    """Make `target` a data folder that holds the store as it is now. Return its size in bytes."""
    require_store(folder)
    if os.path.lexists(target):
        raise UserError(f"{target} exists already; give the backup a new name")
    with closing(connect(folder)) as db:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(".partial", f".{target.name}.", target.parent) as scratch:
            staged = Path(scratch, "store")
            staged.mkdir()
            try:
                _copy(db.conn, staged / STORE_FILE)
            except sqlite3.DatabaseError as error:
                raise UserError(f"no backup was made at {target}: {error}") from error
            _sync(staged)
            staged.rename(target)  # This fails if a backup has taken the name meanwhile.
    _sync(target.parent)
    return (target / STORE_FILE).stat().st_size


def _copy(store: sqlite3.Connection, path: Path) -> None:
    with closing(sqlite3.connect(path)) as copy:
        store.backup(copy)  # In one step, which reads one snapshot and blocks no writer.
        [(integrity,)] = copy.execute("PRAGMA quick_check(1)")
        if integrity != "ok":
            raise sqlite3.DatabaseError(f"the store is damaged: {integrity}")
    _sync(path)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
