"""The store, as the event loop uses it: one writing thread, and a few that read."""

import asyncio
import sqlite3
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from sqlite_utils import Database

from formgrove.daemon.errors import Unavailable
from formgrove.daemon.store.opening import connect, open_for_writing

P = ParamSpec("P")
T = TypeVar("T")

_READERS = 4
_STORE_FAULTS = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_READONLY,
}


def is_store_fault(error: Exception) -> bool:
    """Whether the file or its disk is to blame, and not what was being written."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _STORE_FAULTS


class Store:
    """Each call to `read` or `write` is one transaction."""

    def __init__(self, folder: Path, db: Database) -> None:
        self.folder = folder
        self.problem: str | None = None
        """Why the last write failed, if it did."""
        self._db = db
        self._writer = ThreadPoolExecutor(1, "store-writer")
        self._readers = ThreadPoolExecutor(_READERS, "store-reader")
        self._reading: dict[int, Database] = {}

    @classmethod
    @contextmanager
    def open(cls, folder: Path) -> Iterator["Store"]:
        with open_for_writing(folder) as db:
            store = cls(folder, db)
            try:
                yield store
            finally:
                store._close()

    async def write(
        self, change: Callable[Concatenate[Database, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Return once the change is on disk."""
        job = self._writer.submit(self._write, lambda db: change(db, *args, **kwargs))
        return await asyncio.wrap_future(job)

    async def read(
        self, query: Callable[Concatenate[Database, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        job = self._readers.submit(self._read, lambda db: query(db, *args, **kwargs))
        return await asyncio.wrap_future(job)

    def _write(self, change: Callable[[Database], T]) -> T:
        changes_before = self._db.conn.total_changes
        try:
            # A transaction that reads first can't wait for the write lock later.
            self._db.execute("BEGIN IMMEDIATE")
            result = change(self._db)
            self._db.commit()
        except sqlite3.DatabaseError as error:
            if not is_store_fault(error):
                raise
            self.problem = f"the store can't be written: {error}"
            raise Unavailable(self.problem) from error
        finally:
            self._db.rollback()
        if self._db.conn.total_changes > changes_before:
            self.problem = None
        return result

    def _read(self, query: Callable[[Database], T]) -> T:
        thread = threading.get_ident()
        if thread not in self._reading:
            self._reading[thread] = connect(self.folder)
        db = self._reading[thread]
        db.begin()
        try:
            return query(db)
        finally:
            db.rollback()

    def _close(self) -> None:
        self._readers.shutdown()
        self._writer.shutdown()
        for db in self._reading.values():
            db.close()
