"""The store, as the event loop uses it: one writing thread, and a few that read."""

import asyncio
import logging
import sqlite3
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Concatenate, NoReturn, ParamSpec, TypeVar

from sqlite_utils import Database

from formgrove.daemon.errors import Unavailable
from formgrove.daemon.store.opening import connect, explain, open_for_writing

logger = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")

_READERS = 4
_PROBE_EVERY_SECONDS = 1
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


def _run(db: Database, sql: str) -> None:
    db.execute(sql)


class Store:
    """The SQLite store. Each call to `read` or `write` runs one transaction, in a thread."""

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
        """Run a function in a writing transaction, and return once its change is on disk."""
        job = self._writer.submit(self._write, lambda db: change(db, *args, **kwargs))
        return await asyncio.wrap_future(job)

    async def read(
        self, query: Callable[Concatenate[Database, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        job = self._readers.submit(self._read, lambda db: query(db, *args, **kwargs))
        return await asyncio.wrap_future(job)

    async def probe_while_failing(self) -> NoReturn:
        """Try a small write now and then while writes are failing, to see when they work again.

        A producer that waits for `/readyz` sends no write that would show the fault is over.
        """
        while True:
            await asyncio.sleep(_PROBE_EVERY_SECONDS)
            if self.problem:
                with suppress(Unavailable):
                    await self.write(_run, "INSERT INTO write_probe VALUES (zeroblob(1 << 20))")
                    await self.write(_run, "DELETE FROM write_probe")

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
            problem = f"the store can't be written: {explain(error, self.folder)}"
            if not self.problem:
                logger.error(problem)
            self.problem = problem
            raise Unavailable(problem) from error
        finally:
            self._db.rollback()
        if self.problem and self._db.conn.total_changes > changes_before:
            logger.info("the store can be written again")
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
