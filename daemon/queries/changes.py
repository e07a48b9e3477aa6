"""Reading the change feed from a cursor."""

import re
from typing import NamedTuple

from sqlite_utils import Database

from formgrove.daemon.answers.changes import Change, ChangedSource, ChangeList
from formgrove.daemon.answers.times import iso_time
from formgrove.daemon.errors import Gone, UserError
from formgrove.daemon.queries.assignments import state_of
from formgrove.daemon.store.changes import (
    REMOVALS_KEPT_DAYS,
    decode_entry,
    is_behind,
    last_position,
)
from formgrove.models.urls import site_of

_ADVICE = "discard your copy, and read again with no cursor"


class Cursor(NamedTuple):
    position: int
    start: int
    """The feed's end when the reader began. It never saw the pages that had gone by then."""
    run: str
    """The run of the daemon that wrote the later of the two. A restored store has other runs."""

    def __str__(self) -> str:
        return "-".join(map(str, self))

    @classmethod
    def parse(cls, text: str) -> "Cursor":
        parts = re.fullmatch(r"([0-9]{1,18})-([0-9]{1,18})-([0-9a-f]{1,16})", text.strip())
        if not parts:
            raise UserError("the cursor must be one from an earlier change or answer, or `now`")
        return cls(int(parts[1]), int(parts[2]), parts[3])


def list_changes(db: Database, cursor: str | None = None, limit: int = 1000) -> ChangeList:
    end = last_position(db)
    if cursor and cursor != "now":
        after, start, _ = _checked(db, Cursor.parse(cursor))
    else:
        after, start = end if cursor else 0, end
    rows = db.execute(
        "SELECT * FROM changes WHERE position > ? ORDER BY position LIMIT ?", [after, limit + 1]
    ).fetchall()
    changes = [_change(_cursor_at(db, row[0], start), *row[1:]) for row in rows[:limit]]
    if len(rows) > limit:
        return ChangeList(changes, changes[-1].cursor, more=True)
    return ChangeList(changes, str(_cursor_at(db, end, start)), more=is_behind(db))


def _cursor_at(db: Database, position: int, start: int) -> Cursor:
    found = db.execute(
        "SELECT run FROM change_runs WHERE first <= ? ORDER BY first DESC LIMIT 1",
        [max(position, start)],
    ).fetchone()
    return Cursor(position, start, found[0] if found else "0")


def _checked(db: Database, cursor: Cursor) -> Cursor:
    reached = max(cursor.position, cursor.start)
    if reached > last_position(db) or cursor != _cursor_at(db, cursor.position, cursor.start):
        raise Gone(f"the cursor is from another store, or is newer than this backup; {_ADVICE}")
    [(forgotten,)] = db.execute("SELECT forgotten_change FROM state")
    if reached < forgotten:
        raise Gone(
            f"the cursor is too old: removals are kept for {REMOVALS_KEPT_DAYS} days, "
            f"and some that follow it are gone; {_ADVICE}"
        )
    return cursor


def _change(cursor: Cursor, url: str, at: float, generation: int, stored: bytes | None) -> Change:
    change = Change(
        cursor=str(cursor),
        at=iso_time(at),
        url=url,
        site=site_of(url),
        removed=stored is None,
        generation=generation,
    )
    if stored:
        entry = decode_entry(stored)
        change.state, change.sections = "not_searchable", entry.sections
        change.sources = [
            ChangedSource(id_, state_of(domain, bool(pinned), score), domain, score, bool(awaited))
            for id_, domain, pinned, score, awaited in entry.sources
        ]
        if change.sources:
            main = change.sources[0]
            change.searchable, change.state, change.source = True, main.state, main.id
            change.domain, change.score = main.domain, main.score
            change.provisional = main.provisional
            change.domain_label = entry.domain_label
    return change
