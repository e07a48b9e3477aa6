"""Copying a store, whether or not a daemon is writing it."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from formgrove.daemon.errors import UserError
from formgrove.daemon.store.opening import STORE_FILE, connect, require_store, sync_to_disk


def back_up(folder: Path, target: Path) -> int:
    """Make `target` a data folder that holds the store as it is now. Return its size in bytes."""
    require_store(folder)
    with closing(connect(folder)) as db, new_data_folder(target, "backup") as staged:
        try:
            _copy(db.conn, staged / STORE_FILE)
        except sqlite3.DatabaseError as error:
            raise UserError(f"no backup was made at {target}: {error}") from error
    return (target / STORE_FILE).stat().st_size


@contextmanager
def new_data_folder(target: Path, noun: str) -> Iterator[Path]:
    """Give a folder to make a store in. It becomes `target` only once it is whole and on disk."""
    if os.path.lexists(target):
        raise UserError(f"{target} exists already; give the {noun} a new name")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(".partial", f".{target.name}.", target.parent) as scratch:
        staged = Path(scratch, "store")
        staged.mkdir()
        yield staged
        sync_to_disk(staged / STORE_FILE)
        sync_to_disk(staged)
        staged.rename(target)  # This fails if another has taken the name meanwhile.
    sync_to_disk(target.parent)


def _copy(store: sqlite3.Connection, path: Path) -> None:
    with closing(sqlite3.connect(path)) as copy:
        store.backup(copy)  # In one step, which reads one snapshot and blocks no writer.
        [(integrity,)] = copy.execute("PRAGMA quick_check(1)")
        if integrity != "ok":
            raise sqlite3.DatabaseError(f"the store is damaged: {integrity}")
