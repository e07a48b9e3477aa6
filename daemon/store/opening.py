"""Opening a data folder, to write or to read."""

import fcntl
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from sqlite_utils import Database

from formgrove.daemon.errors import UserError
from formgrove.daemon.store.migrations import APPLICATION_ID, FORMAT_VERSION, format_of, migrate

STORE_FILE = "formgrove.db"
_LOCK_FILE = "formgrove.lock"
_WAL_BYTES_KEPT = 64 * 1024 * 1024


@contextmanager
def open_for_writing(folder: Path) -> Iterator[Database]:
    """Create or migrate the store, and hold the lock that keeps other writers out."""
    if (folder / STORE_FILE).is_file():
        # Checked before the lock file is written. On closing, a writer would fold a log that it
        # found into the file, and a reader would leave an empty log behind.
        connect(folder, writable=not (folder / f"{STORE_FILE}-wal").exists()).close()
    with _locked(folder), closing(connect(folder, writable=True)) as db:
        try:
            db.enable_wal()
            # NORMAL can lose acknowledged pages when the power fails.
            db.execute("PRAGMA synchronous = FULL")
            db.execute(f"PRAGMA journal_size_limit = {_WAL_BYTES_KEPT}")
            db.execute("PRAGMA cache_size = -32768")
            migrate(db)
        except sqlite3.DatabaseError as error:
            cause = explain(error, folder)
            raise UserError(f"the store in {folder} can't be set up: {cause}") from error
        yield db


@contextmanager
def open_snapshot(folder: Path) -> Iterator[Database]:
    """Read the store as it is at this moment, whether or not a daemon is writing it."""
    require_store(folder)
    with closing(connect(folder)) as db:
        if format_of(db) < FORMAT_VERSION:
            with open_for_writing(folder):
                pass
        db.begin()
        format_of(db)  # SQLite takes the snapshot at the first read.
        yield db


def require_store(folder: Path) -> None:
    if not (folder / STORE_FILE).is_file():
        raise UserError(f"{folder} holds no store; `formgrove cluster` or `serve` makes one")


def connect(folder: Path, *, writable: bool = False) -> Database:
    """Open a connection to the store. A file that this release can't use is refused, untouched."""
    path = folder / STORE_FILE
    uri = f"{path.resolve().as_uri()}?mode={'rwc' if writable else 'ro'}"
    with ExitStack() as unless_usable:
        try:
            conn = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)
            unless_usable.callback(conn.close)
            db = Database(conn, execute_plugins=False)
            _check_format(db, path)
        except sqlite3.DatabaseError as error:
            cause = explain(error, folder)
            raise UserError(f"{path} can't be opened as a store: {cause}") from error
        unless_usable.pop_all()
    return db


def explain(error: sqlite3.DatabaseError, folder: Path) -> str:
    """Describe an error, with the disk's free space, as a full one often shows as an I/O error."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR) and folder.is_dir():
        return f"{error} ({shutil.disk_usage(folder).free / 1e6:,.0f} MB free on its disk)"
    return str(error)


def _check_format(db: Database, path: Path) -> None:
    [(application,)] = db.execute("PRAGMA application_id")
    if application != APPLICATION_ID and (application or format_of(db) or db.table_names()):
        raise UserError(f"{path} is another program's database; choose another folder")
    if format_of(db) > FORMAT_VERSION:
        raise UserError(
            f"{path} has format {format_of(db)}, and this release reads up to "
            f"{FORMAT_VERSION}; upgrade Formgrove"
        )


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = (folder / _LOCK_FILE).open("a+b", buffering=0)
    except OSError as error:
        raise UserError(f"{folder} can't be used as a data folder: {error.strerror}") from error
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.seek(0)
            raise UserError(
                f"the store in {folder} is in use by process {lock.read().decode() or 'unknown'}; "
                "stop that first, or send it files with `formgrove feed`"
            ) from None
        lock.truncate(0)
        lock.write(str(os.getpid()).encode())
        yield
