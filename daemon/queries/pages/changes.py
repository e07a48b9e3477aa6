"""Reading a change feed from a cursor, and the changes of pages."""

import re
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from sqlite_utils import Database

from formgrove.daemon.answers.changes import Change, ChangedSource, ChangeList
from formgrove.daemon.answers.times import iso_time
from formgrove.daemon.errors import Gone, UserError
from formgrove.daemon.queries.pages.assignments import state_of
from formgrove.daemon.store.feeds.changes import decode_entry
from formgrove.daemon.store.feeds.tracking import (
    PAGES,
    REMOVALS_KEPT_DAYS,
    SOURCES,
    Feed,
    is_behind,
    last_position,
)
from formgrove.models.urls import site_of

T = TypeVar("T")

_ADVICE = "discard your copy, and read again with no cursor"


class Cursor(NamedTuple):
    position: int
    start: int
    """The feed's end when the reader began. It never saw what had gone by then."""
    run: str
    """The run of the daemon that wrote the later of the two. A restored store has other runs."""

    def __str__(self) -> str:
        return "-".join(map(str, self))

    @classmethod
    def parse(cls, text: str, feed: Feed = PAGES) -> "Cursor":
        parts = re.fullmatch(r"(s?)([0-9]{1,18})-([0-9]{1,18})-([0-9a-f]{1,16})", text.strip())
        if not parts:
            raise UserError("the cursor must be one from an earlier change or answer, or `now`")
        if parts[1] != feed.cursor_prefix:
            own, other = ("sources", "pages") if feed is SOURCES else ("pages", "sources")
            raise UserError(f"the cursor is from the changes of {other}, not those of {own}")
        return cls(int(parts[2]), int(parts[3]), parts[4])


def list_changes(db: Database, cursor: str | None = None, limit: int = 1000) -> ChangeList:
    return ChangeList(*read_feed(db, PAGES, _change, cursor, limit))


def read_feed(
    db: Database, feed: Feed, describe: Callable[..., T], cursor: str | None, limit: int
) -> tuple[list[T], str, bool]:
    """Return the changes after `cursor`, the next cursor, and whether more are to come.

    `describe` makes a change from its cursor and its row's other columns.
    """
    end = last_position(db, feed)
    if cursor and cursor != "now":
        after, start, _ = _checked(db, feed, Cursor.parse(cursor, feed))
    else:
        after, start = end if cursor else 0, end

    def cursor_at(position: int) -> str:
        return f"{feed.cursor_prefix}{_cursor_at(db, feed, position, start)}"

    rows = db.execute(
        f"SELECT * FROM {feed.entries} WHERE position > ? ORDER BY position LIMIT ?",
        [after, limit + 1],
    ).fetchall()
    changes = [describe(cursor_at(position), *rest) for position, *rest in rows[:limit]]
    if len(rows) > limit:
        return changes, cursor_at(rows[limit - 1][0]), True
    return changes, cursor_at(end), is_behind(db, feed)


def _cursor_at(db: Database, feed: Feed, position: int, start: int) -> Cursor:
    found = db.execute(
        f"SELECT run FROM {feed.runs} WHERE first <= ? ORDER BY first DESC LIMIT 1",
        [max(position, start)],
    ).fetchone()
    return Cursor(position, start, found[0] if found else "0")


def _checked(db: Database, feed: Feed, cursor: Cursor) -> Cursor:
    reached = max(cursor.position, cursor.start)
    if reached > last_position(db, feed) or cursor != _cursor_at(db, feed, *cursor[:2]):
        raise Gone(f"the cursor is from another store, or is newer than this backup; {_ADVICE}")
    [(forgotten,)] = db.execute(f"SELECT {feed.forgotten} FROM state")
    if reached < forgotten:
        raise Gone(
            f"the cursor is too old: removals are kept for {REMOVALS_KEPT_DAYS} days, "
            f"and some that follow it are gone; {_ADVICE}"
        )
    return cursor


def _change(cursor: str, url: str, at: float, generation: int, stored: bytes | None) -> Change:
    change = Change(
        cursor=cursor,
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
            ChangedSource(
                *(s.id, state_of(s.domain, bool(s.pinned), s.score), s.domain, s.score),
                *(bool(s.provisional), s.topics),
            )
            for s in entry.sources
        ]
        if change.sources:
            main = change.sources[0]
            change.searchable, change.state, change.source = True, main.state, main.id
            change.domain, change.score = main.domain, main.score
            change.provisional, change.topics = main.provisional, main.topics
            change.domain_label = entry.domain_label
    return change
