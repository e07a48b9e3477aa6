"""The store, as the event loop uses it: one writing thread, and a few that read."""

import asyncio
import logging
import sqlite3
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from sqlite_utils import Database

from formgrove.daemon.errors import Unavailable
from formgrove.daemon.store.file import damage, opening
from formgrove.daemon.store.file.log_guard import empty_log, reason_to_refuse, reason_to_warn
from formgrove.daemon.store.search_index import forget_deleted_words, index_changes

logger = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")

_READERS = 4
_LOOKS_BEFORE_WARNING = 3


def is_store_fault(error: Exception) -> bool:
    """Whether the file or its disk is to blame, and not what was being written."""
    return opening.code_of(error) in (*opening.DISK_FAULTS, *opening.DAMAGE, sqlite3.SQLITE_BUSY)


def _run(db: Database, sql: str) -> None:
    db.execute(sql)


class Store:
    """The SQLite store. Each call to `read` or `write` runs one transaction, in a thread."""

    def __init__(self, folder: Path, db: Database) -> None:
        self.folder = folder
        self.warning: str | None = None
        """What will stop writes if it goes on."""
        self._log_held_for = 0
        self._damage: str | None = None
        self._write_failure: str | None = None
        self._db = db
        self._writer = ThreadPoolExecutor(1, "store-writer")
        self._readers = ThreadPoolExecutor(_READERS, "store-reader")
        self._reading: dict[int, Database] = {}

    @classmethod
    @contextmanager
    def open(cls, folder: Path) -> Iterator["Store"]:
        with opening.open_for_writing(folder) as db:
            # Each page's savepoint would else spill to a file. The daemon's writes are all short.
            db.execute("PRAGMA temp_store = MEMORY")
            store = cls(folder, db)
            try:
                yield store
            finally:
                store._close()

    @property
    def problem(self) -> str | None:
        """Why the store takes no writes, if it doesn't. Damage lasts until the daemon stops."""
        return self._damage or self._write_failure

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

    async def probe(self) -> None:
        """Try a small write while writes are failing, to see whether they work again.

        A producer that waits for `/readyz` sends no write that would show the fault is over.
        """
        with suppress(Unavailable):
            await self.write(_run, "INSERT INTO write_probe VALUES (zeroblob(1 << 20))")
            await self.write(_run, "DELETE FROM write_probe")

    async def watch_log(self) -> None:
        """Warn while a reader keeps the write-ahead log large. A brief query is no such reader."""
        look = self._writer.submit(reason_to_warn, self._db, self.folder)
        with suppress(sqlite3.DatabaseError):  # A write will report it.
            reason = await asyncio.wrap_future(look)
            self._log_held_for = self._log_held_for + 1 if reason else 0
            if self._log_held_for == _LOOKS_BEFORE_WARNING:
                logger.warning(reason)
            is_news = self._log_held_for >= _LOOKS_BEFORE_WARNING and not self._write_failure
            self.warning = reason if is_news else None

    async def erase_deleted_text(self) -> None:
        """Remove what is left of deleted pages. If a reader holds the log, the next call does.

        SQLite zeroes deleted rows, but their words stay in the search indexes until those are
        rewritten, and older copies of the rows stay in the write-ahead log until that is emptied.
        """
        await asyncio.wrap_future(self._writer.submit(self._erase))

    def _erase(self) -> None:
        db = self._db
        with suppress(sqlite3.DatabaseError):  # A write will report it.
            if not self.problem and db.table("state").count_where("holds_deleted_text"):
                with db.atomic():
                    forget_deleted_words(db)
                if empty_log(db, wait_seconds=2):
                    db.execute("UPDATE state SET holds_deleted_text = FALSE")

    async def look_for_damage(self, seconds: float = damage.QUICK_LOOK_SECONDS) -> None:
        self._note_damage(await asyncio.to_thread(damage.look_for_damage, self.folder, seconds))

    def _note_damage(self, sign: str | None) -> None:
        if sign and not self._damage:
            logger.error(sign)
            self._damage = sign

    def _refusal(self, cause: str) -> Unavailable:
        problem = f"the store can't be written: {cause}"
        if not self._write_failure:
            logger.error(problem)
        self._write_failure = problem
        return Unavailable(problem)

    def _write(self, change: Callable[[Database], T]) -> T:
        if self._damage:  # What was acknowledged now might never be read again.
            raise Unavailable(self._damage)
        changes_before = self._db.conn.total_changes
        try:
            if cause := reason_to_refuse(self._db, self.folder):
                raise self._refusal(cause)
            # A transaction that reads first can't wait for the write lock later.
            self._db.execute("BEGIN IMMEDIATE")
            result = change(self._db)
            index_changes(self._db)
            self._db.commit()
        except sqlite3.DatabaseError as error:
            if not is_store_fault(error):
                raise
            self._note_damage(damage.describe_damage(error) if damage.is_damage(error) else None)
            raise self._refusal(opening.explain(error, self.folder)) from error
        finally:
            self._db.rollback()
        if self._write_failure and self._db.conn.total_changes > changes_before:
            logger.info("the store can be written again")
            self._write_failure = None
        return result

    def _read(self, query: Callable[[Database], T]) -> T:
        thread = threading.get_ident()
        if thread not in self._reading:
            self._reading[thread] = opening.connect(self.folder)
        db = self._reading[thread]
        db.begin()
        try:
            return query(db)
        except sqlite3.DatabaseError as error:
            if not damage.is_damage(error):
                raise
            self._note_damage(damage.describe_damage(error))
            raise Unavailable(damage.describe_damage(error)) from error
        finally:
            # An error's frames may hold a cursor, which would keep this reader at its snapshot.
            traceback.clear_frames(sys.exc_info()[2])
            db.rollback()

    def _close(self) -> None:
        self._readers.shutdown()
        self._writer.shutdown()
        for db in self._reading.values():
            db.close()
        self._erase()
