"""Reading the change feeds of pages and of sources, from a cursor."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec.structs import asdict
from sqlite_utils import Database

from formgrove.daemon.answers.changes import (
    Change,
    ChangedSource,
    ChangeList,
    SourceChange,
    SourceChangeList,
)
from formgrove.daemon.answers.times import iso_time
from formgrove.daemon.errors import Gone, UserError
from formgrove.daemon.kinds import Access, Kind, Origin
from formgrove.daemon.queries.pages.assignments import main_source_fields, state_of
from formgrove.daemon.store.feeds import tracking
from formgrove.daemon.store.feeds.changes import decode_entry
from formgrove.daemon.store.feeds.tracking import PAGES, SOURCES, Feed, StoredAssignment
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


class SourceEntry(msgspec.Struct, array_like=True):
    """A source as the feed stores it."""

    assignment: StoredAssignment
    form_digest: int
    method: str | None
    domain_label: str | None
    kind: Kind
    language: str | None
    access: Access | None
    origin: Origin | None
    action: str
    url_template: str | None
    url: str
    title: str


decode_source_entry = msgspec.msgpack.Decoder(SourceEntry).decode


def list_changes(db: Database, cursor: str | None = None, limit: int = 1000) -> ChangeList:
    return ChangeList(*_read_feed(db, PAGES, _page_change, cursor, limit))


def list_source_changes(
    db: Database, cursor: str | None = None, limit: int = 1000
) -> SourceChangeList:
    return SourceChangeList(*_read_feed(db, SOURCES, _source_change, cursor, limit))


def _read_feed(
    db: Database, feed: Feed, describe: Callable[..., T], cursor: str | None, limit: int
) -> tuple[list[T], str, bool]:
    """Return the changes after `cursor`, the next cursor, and whether more are to come.

    `describe` makes a change from its cursor and its row's other columns.
    """
    end = tracking.last_position(db, feed)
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
    changes = [describe(cursor_at(position), rest) for position, *rest in rows[:limit]]
    if len(rows) > limit:
        return changes, cursor_at(rows[limit - 1][0]), True
    return changes, cursor_at(end), tracking.is_behind(db, feed)


def _cursor_at(db: Database, feed: Feed, position: int, start: int) -> Cursor:
    found = db.execute(
        f"SELECT run FROM {feed.runs} WHERE first <= ? ORDER BY first DESC LIMIT 1",
        [max(position, start)],
    ).fetchone()
    return Cursor(position, start, found[0] if found else "0")


def _checked(db: Database, feed: Feed, cursor: Cursor) -> Cursor:
    reached = max(cursor.position, cursor.start)
    if reached > tracking.last_position(db, feed) or cursor != _cursor_at(db, feed, *cursor[:2]):
        raise Gone(f"the cursor is from another store, or is newer than this backup; {_ADVICE}")
    [(forgotten,)] = db.execute(f"SELECT {feed.forgotten} FROM state")
    if reached < forgotten:
        raise Gone(
            f"the cursor is too old: removals are kept for {tracking.REMOVALS_KEPT_DAYS} days, "
            f"and some that follow it are gone; {_ADVICE}"
        )
    return cursor


def _changed_source(stored: StoredAssignment) -> ChangedSource:
    source_id, domain, pinned, score, provisional, _ = stored
    state = state_of(domain, bool(pinned), score)
    return ChangedSource(source_id, state, domain, score, bool(provisional), stored.topics)


def _page_change(cursor: str, row: Sequence[Any]) -> Change:
    url, at, generation, stored = row
    fields = {"cursor": cursor, "at": iso_time(at), "generation": generation}
    if stored:
        entry = decode_entry(stored)
        fields |= main_source_fields([*map(_changed_source, entry.sources)])
        fields |= {"domain_label": entry.domain_label, "sections": entry.sections}
    return Change(url=url, site=site_of(url), removed=stored is None, **fields)


def _source_change(cursor: str, row: Sequence[Any]) -> SourceChange:
    source_id, at, generation, site, successor, stored = row
    fields = {"cursor": cursor, "at": iso_time(at), "generation": generation}
    if stored:
        fields |= asdict(decode_source_entry(stored))
        del fields["form_digest"]
        fields |= asdict(_changed_source(fields.pop("assignment")))
    fields |= {"id": source_id, "site": site, "removed": stored is None, "successor": successor}
    return SourceChange(**fields)
