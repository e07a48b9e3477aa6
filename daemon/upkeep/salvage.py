"""Reading the rows of a table that SQLite can still reach, on both sides of any damage."""

import sqlite3
from collections.abc import Generator, Iterator, Sequence
from typing import Any, TypeAlias

Row: TypeAlias = tuple[Any, ...]

_ROWS_AT_ONCE = 100
_LAST_ROWID = 2**63 - 1


class TableSalvage:
    """Walks a table by its key. Iterating gives rows, and sets `is_whole`."""

    def __init__(
        self, conn: sqlite3.Connection, table: str, key: Sequence[str], columns: Sequence[str]
    ) -> None:
        self._conn = conn
        self._key = key
        self._select = f"SELECT {', '.join([*key, *columns])} FROM {table}"
        self._met_damage = False
        self.is_whole = True

    def __iter__(self) -> Iterator[Row]:
        last = yield from self._walk(None, ">")
        if not self._met_damage:
            return
        while self._key == ["rowid"] and (start := self._past_damage(last[0] if last else 0)):
            yield from self._walk((start,), "<", until=last)
            last = yield from self._walk((start - 1,), ">")
        yield from self._walk(None, "<", until=last)

    def _walk(
        self, key: Row | None, direction: str, until: Row | None = None
    ) -> Generator[Row, None, Row | None]:
        """Yield rows from past `key`, up to damage, the end or `until`. Return the last key."""
        size, batch = len(self._key), _ROWS_AT_ONCE
        while True:
            try:
                rows = self._read(key, direction, batch, until)
            except (sqlite3.DatabaseError, MemoryError):
                self._met_damage, self.is_whole = True, False
                if batch == 1:
                    return key
                batch = 1  # A failed read also loses the good rows before the damage.
                continue
            if not rows or rows[-1][:size] == key:
                return key
            yield from (row[size:] for row in rows)
            key = rows[-1][:size]

    def _read(self, key: Row | None, direction: str, limit: int, until: Row | None) -> list[Row]:
        names, marks = ", ".join(self._key), ", ".join("?" * len(self._key))
        bounds = {f"({names}) {direction} ({marks})": key} if key else {}
        bounds |= {f"({names}) > ({marks})": until} if until else {}
        order = ", ".join(name + " DESC" * (direction == "<") for name in self._key)
        query = f"{self._select} WHERE {' AND '.join(bounds) or 'TRUE'} ORDER BY {order} LIMIT ?"
        values = [value for bound in bounds.values() for value in bound]
        return self._conn.execute(query, [*values, limit]).fetchall()

    def _past_damage(self, rowid: int) -> int | None:
        """Return the id of a readable row after this one, trying ever longer jumps."""
        jump = 0
        while (tried := rowid + (jump := jump + 1 + jump // 8)) < _LAST_ROWID:
            try:
                rows = self._read((tried,), ">", 1, None)
            except (sqlite3.DatabaseError, MemoryError):
                continue
            if not rows or rows[0][0] > tried:
                return rows[0][0] if rows else None
        return None
