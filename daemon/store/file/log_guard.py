"""Keeping the write-ahead log from filling the disk while a reader holds an old snapshot.

SQLite can't fold the log into the store past what any reader still sees. Folding it later needs as
much room again, so a log that has filled the disk would leave the store stuck.
"""

import shutil
from pathlib import Path

from sqlite_utils import Database

from formgrove.daemon.store.file.opening import LOG_BYTES_KEPT, log_size

_MIB = 1024 * 1024
# SQLite folds the log in by itself at 4 MB.
_USUAL_LOG_BYTES = 5 * _MIB
# Room for the next transaction: an eighth of the disk, within these bounds.
_LEAST_RESERVE, _MOST_RESERVE = 16 * _MIB, 256 * _MIB
_ADVICE = "end the program that is reading the store, such as an open `sqlite3` or a paused backup"


def reason_to_refuse(db: Database, folder: Path) -> str | None:
    """Say why nothing more may be written, if the disk could then not take the log's contents."""
    if (size := log_size(folder)) <= _USUAL_LOG_BYTES:
        return None
    disk = shutil.disk_usage(folder)
    reserve = min(max(disk.total // 8, _LEAST_RESERVE), _MOST_RESERVE)
    return _unless_emptied(db, size, disk.free) if disk.free < size + reserve else None


def reason_to_warn(db: Database, folder: Path) -> str | None:
    """Say that a reader is making the log grow, once it is large for this disk."""
    size, free = log_size(folder), shutil.disk_usage(folder).free
    is_large = size > min(max(free // 8, _USUAL_LOG_BYTES), LOG_BYTES_KEPT)
    return _unless_emptied(db, size, free) if is_large else None


def empty_log(db: Database, wait_seconds: float = 0.1) -> bool:
    """Fold the log into the store and cut it to nothing. False if a reader prevents that."""
    [(usual_wait,)] = db.execute("PRAGMA busy_timeout")
    db.execute(f"PRAGMA busy_timeout = {wait_seconds * 1000:.0f}")
    try:
        [(is_held, _, _)] = db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    finally:
        db.execute(f"PRAGMA busy_timeout = {usual_wait}")
    return not is_held


def _unless_emptied(db: Database, size: int, free: int) -> str | None:
    if empty_log(db):
        return None
    return (
        f"a reader holds an old snapshot, so the write-ahead log (WAL) has grown to "
        f"{size / 1e6:,.0f} MB, with {free / 1e6:,.0f} MB free on its disk; {_ADVICE}"
    )
