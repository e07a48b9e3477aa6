"""Copying a store, whether or not a daemon is writing it."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlite_utils import Database

from formgrove.daemon.errors import UserError
from formgrove.daemon.store.file import opening
from formgrove.daemon.store.file.damage import is_damage
from formgrove.daemon.store.file.opening import STORE_FILE, sync_to_disk
from formgrove.daemon.store.search_index import forget_deleted_words


def back_up(folder: Path, target: Path) -> int:
    """Make `target` a data folder that holds the store as it is now. Return its size in bytes."""
    with opening.open_for_reading(folder) as db, new_data_folder(target, "backup") as staged:
        try:
            _copy(db.conn, staged / STORE_FILE)
        except sqlite3.DatabaseError as error:
            cause = f"the store is damaged: {error}" if is_damage(error) else error
            raise UserError(f"no backup was made at {target}: {cause}") from error
    return (target / STORE_FILE).stat().st_size


@contextmanager
def new_data_folder(target: Path, noun: str) -> Iterator[Path]:
    """Give a private folder, with an empty file to make a store in.

    It becomes `target` only once it is whole and on disk.
    """
    if os.path.lexists(target):
        raise UserError(f"{target} exists already; give the {noun} a new name")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(".partial", f".{target.name}.", target.parent) as scratch:
        staged = Path(scratch, "store")
        staged.mkdir(0o700)
        opening.new_private_file(staged / STORE_FILE)
        yield staged
        sync_to_disk(staged / STORE_FILE)
        sync_to_disk(staged)
        staged.rename(target)  # This fails if another has taken the name meanwhile.
    sync_to_disk(target.parent)


def _copy(store: sqlite3.Connection, path: Path) -> None:
    """Copy one snapshot, less the free space and index entries that may hold deleted text."""
    store.execute("VACUUM INTO ?", [str(path.resolve())])
    with closing(sqlite3.connect(path, isolation_level=None)) as copy:
        copy.execute("PRAGMA secure_delete = ON")
        forget_deleted_words(Database(copy, execute_plugins=False))
        [(integrity,)] = copy.execute("PRAGMA quick_check(1)")
        if integrity != "ok":
            raise sqlite3.DatabaseError(f"the store is damaged: {integrity}")
