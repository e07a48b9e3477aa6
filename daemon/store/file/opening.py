"""Opening a data folder, to write or to read."""

import fcntl
import logging
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from sqlite3 import SQLITE_CANTOPEN, SQLITE_FULL, SQLITE_IOERR, SQLITE_READONLY

from sqlite_utils import Database

from formgrove.daemon.errors import UserError
from formgrove.daemon.store.migrations import APPLICATION_ID, FORMAT_VERSION, format_of, migrate

logger = logging.getLogger(__name__)

STORE_FILE = "formgrove.db"
LOG_FILE = f"{STORE_FILE}-wal"
OLDEST_SQLITE = (3, 35)
_SCHEMA = Path(__file__).parents[1] / "schema.sql"
_LOCK_FILE = "formgrove.lock"
LOG_BYTES_KEPT = 64 * 1024 * 1024
_OWNER_ONLY_FILE, _OWNER_ONLY_FOLDER = 0o600, 0o700
DISK_FAULTS = SQLITE_CANTOPEN, SQLITE_FULL, SQLITE_IOERR, SQLITE_READONLY
DAMAGE = sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB
_UPGRADING = "upgrading the store in %s from format %d to %d, which older releases can't open"


@contextmanager
def open_for_writing(folder: Path) -> Iterator[Database]:
    """Create or migrate the store, and hold the lock that keeps other writers out."""
    _require_recent_sqlite()
    if (folder / STORE_FILE).is_file():
        # Checked before the lock file is written. On closing, a writer would fold a log that it
        # found into the file, and a reader would leave an empty log behind.
        connect(folder, writable=not (folder / LOG_FILE).exists()).close()
    with locked(folder), ExitStack() as stack:
        try:
            if not (folder / STORE_FILE).exists():
                _create(folder)
            db = stack.enter_context(closing(connect(folder, writable=True)))
            db.enable_wal()
            # NORMAL can lose acknowledged pages when the power fails.
            db.execute("PRAGMA synchronous = FULL")
            db.execute("PRAGMA fullfsync = ON")  # On macOS, a plain sync stops at the disk's cache.
            db.execute("PRAGMA secure_delete = ON")
            db.execute(f"PRAGMA journal_size_limit = {LOG_BYTES_KEPT}")
            db.execute("PRAGMA cache_size = -32768")
            if (found := format_of(db)) < FORMAT_VERSION:
                logger.warning(_UPGRADING, folder, found, FORMAT_VERSION)
            migrate(db)
            if found < 3:
                _make_private(db, folder)
        except sqlite3.DatabaseError as error:
            cause = explain(error, folder)
            raise UserError(f"the store in {folder} can't be set up: {cause}") from error
        yield db


def _make_private(db: Database, folder: Path) -> None:
    """Close an older release's store to other users, and clear deleted text from its free space."""
    try:
        for path in (folder / _LOCK_FILE, *folder.glob(f"{STORE_FILE}*")):
            path.chmod(_OWNER_ONLY_FILE)
        db.execute("VACUUM")
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    except (OSError, sqlite3.DatabaseError) as error:
        logger.warning("%s may still hold deleted text, unlike a backup of it: %s", folder, error)


def new_private_file(path: Path) -> Path:
    """Create an empty file that only its owner may use. SQLite gives a log its store's mode."""
    path.touch(_OWNER_ONLY_FILE, exist_ok=False)
    return path


def _create(folder: Path) -> None:
    """Make a store under another name first, so that a kill never leaves an empty one."""
    if log_size(folder):
        raise UserError(
            f"{folder} holds the log of a store, but no {STORE_FILE}; put that file back, "
            f"or delete {LOG_FILE} to start a new store"
        )
    draft = folder / f"{STORE_FILE}.new"
    draft.unlink(missing_ok=True)
    with closing(sqlite3.connect(new_private_file(draft), isolation_level=None)) as conn:
        conn.executescript("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF")
        conn.executescript(_SCHEMA.read_text(encoding="utf-8"))
        conn.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        conn.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    sync_to_disk(draft)
    draft.rename(folder / STORE_FILE)
    sync_to_disk(folder)


def sync_to_disk(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
        if full_sync := getattr(fcntl, "F_FULLFSYNC", None):  # Only macOS has it, or needs it.
            fcntl.fcntl(descriptor, full_sync)
    finally:
        os.close(descriptor)


def log_size(folder: Path) -> int:
    """Return the size of the write-ahead log, in bytes."""
    try:
        return (folder / LOG_FILE).stat().st_size
    except FileNotFoundError:
        return 0


@contextmanager
def open_snapshot(folder: Path) -> Iterator[Database]:
    """Read the store as it is at this moment, whether or not a daemon is writing it."""
    with open_for_reading(folder) as db:
        if format_of(db) < FORMAT_VERSION:
            try:
                with open_for_writing(folder):
                    pass
            except UserError as error:
                raise UserError(f"the store must be upgraded to be read, but {error}") from error
        db.begin()
        format_of(db)  # SQLite takes the snapshot at the first read.
        yield db


@contextmanager
def open_for_reading(folder: Path) -> Iterator[Database]:
    """Open the store in whatever format it has, even on a disk that is full or read-only."""
    require_store(folder)
    with ExitStack() as stack:
        try:
            db = connect(folder)
        except UserError as error:
            if code_of(error.__cause__) not in DISK_FAULTS:
                raise
            stack.enter_context(locked(folder))
            db = connect(folder, alone=True)
        yield stack.enter_context(closing(db))


def code_of(error: BaseException | None) -> int:
    """Return an error's primary SQLite result code, or 0 if it is not SQLite's."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def connect_alone(folder: Path) -> sqlite3.Connection:
    """Open the store to read, with writers locked out. This writes nothing to its disk.

    Any other reader needs a file beside the store, for the index of the log.
    """
    access = "vfs=unix-none" if log_size(folder) else "immutable=1"
    conn = _connect(folder, f"mode=ro&{access}")
    conn.execute("PRAGMA locking_mode = EXCLUSIVE")  # This keeps that index in memory.
    return conn


def _connect(folder: Path, options: str) -> sqlite3.Connection:
    uri = f"{(folder / STORE_FILE).resolve().as_uri()}?{options}"
    return sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)


def require_store(folder: Path) -> None:
    if not (folder / STORE_FILE).is_file():
        raise UserError(f"{folder} holds no store; `formgrove cluster` or `serve` makes one")


def connect(folder: Path, *, writable: bool = False, alone: bool = False) -> Database:
    """Open a connection to the store. A file that this release can't use is refused, untouched."""
    _require_recent_sqlite()
    path = folder / STORE_FILE
    if path.is_file() and not path.stat().st_size:  # SQLite would delete the log beside it.
        raise _empty(path)
    with ExitStack() as unless_usable:
        try:
            mode = "mode=rw" if writable else "mode=ro"
            conn = connect_alone(folder) if alone else _connect(folder, mode)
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
    if code_of(error) in (SQLITE_FULL, SQLITE_IOERR) and folder.is_dir():
        return f"{error} ({shutil.disk_usage(folder).free / 1e6:,.0f} MB free on its disk)"
    if code_of(error) in DAMAGE:
        return f"{error}; try `formgrove recover`, or restore a backup"
    return str(error)


def _require_recent_sqlite() -> None:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise UserError(
            f"this Python has SQLite {sqlite3.sqlite_version}, and Formgrove needs "
            f"{'.'.join(map(str, OLDEST_SQLITE))} or later; use a newer Python, such as uv's"
        )


def _empty(path: Path) -> UserError:
    return UserError(
        f"{path} is empty, so its contents are lost or were never copied; "
        "restore a backup, or delete the file to start a new store"
    )


def _check_format(db: Database, path: Path) -> None:
    [(application,)] = db.execute("PRAGMA application_id")
    version = format_of(db)
    if application != APPLICATION_ID and (application or version or db.table_names()):
        raise UserError(f"{path} is another program's database; choose another folder")
    if not version:
        raise _empty(path)
    if version > FORMAT_VERSION:
        raise UserError(
            f"{path} has format {version}, and this release reads up to "
            f"{FORMAT_VERSION}; upgrade Formgrove"
        )


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep every other writer out of the folder. This works on a full or read-only disk too."""
    path = folder / _LOCK_FILE
    try:
        folder.mkdir(_OWNER_ONLY_FOLDER, parents=True, exist_ok=True)
        with suppress(OSError):
            new_private_file(path)
        # Where not even the file can be made, no writer can start.
        lock = os.open(path if path.exists() else folder, os.O_RDONLY)
    except OSError as error:
        raise UserError(f"{folder} can't be used as a data folder: {error.strerror}") from error
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            holder = path.read_text() if path.exists() else ""
            raise UserError(
                f"the store in {folder} is in use by process {holder or 'unknown'}; "
                "stop that first, or send it files with `formgrove feed`"
            ) from None
        with suppress(OSError):
            path.write_text(str(os.getpid()))
        yield
    finally:
        os.close(lock)
