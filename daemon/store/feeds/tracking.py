"""What the change feeds of pages and of sources share.

A feed holds the latest change of each, in order. Triggers note what may have changed, which costs a
writer one row however much it touches. Short transactions then compare those with their last
entries, and enter what differs.
"""

import json
from collections.abc import Mapping
from typing import NamedTuple

from sqlite_utils import Database

REMOVALS_KEPT_DAYS = 30
SOURCES_OF_DOMAIN = """SELECT source_id, source_id FROM assignments INDEXED BY assignments_by_domain
    WHERE domain_set = (SELECT domain_set FROM state) AND domain_id = :key AND source_id > :after"""
_FORGOTTEN_PER_STEP = 500
# Every rebuild moves every score a little, and that alone must not send everything again.
_SCORE_TOLERANCE = 0.05
_BEFORE_ALL = -(2**63)


class Feed(NamedTuple):
    """Where the store keeps a feed."""

    entries: str
    runs: str
    touched: tuple[str, ...]
    forgotten: str
    """The column of `state` with the position of the last removal that was dropped."""
    cursor_prefix: str


PAGES = Feed("changes", "change_runs", ("touched_pages", "touched_groups"), "forgotten_change", "")
SOURCES = Feed(
    "source_feed", "source_feed_runs", ("touched_sources",), "forgotten_source_change", "s"
)


class StoredAssignment(NamedTuple):
    """One source's domain, pin and score, as the feeds store them."""

    id: int
    domain: int | None
    pinned: int | None
    score: float | None
    provisional: int = False
    path: str = ""
    """Its topics, as JSON. An entry of an older release has none."""

    @property
    def topics(self) -> list[int]:
        return [*json.loads(self.path)] if self.path else [*filter(None, [self.domain])]

    def agrees_with(self, other: "StoredAssignment") -> bool:
        is_near = abs((self.score or 0) - (other.score or 0)) < _SCORE_TOLERANCE
        is_scored_alike = is_near and (self.score is None) == (other.score is None)
        is_rest_alike = self._replace(score=0, path="") == other._replace(score=0, path="")
        return is_scored_alike and is_rest_alike and self.topics == other.topics


def is_behind(db: Database, feed: Feed = PAGES) -> bool:
    return any(db.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchone() for table in feed.touched)


def last_position(db: Database, feed: Feed) -> int:
    found = db.execute("SELECT seq FROM sqlite_sequence WHERE name = ?", [feed.entries]).fetchone()
    return int(found[0]) if found else 0


def note_run(db: Database, feed: Feed, run: str) -> None:
    """Record who writes the next entries. `run` is drawn afresh each time the store is opened."""
    db.execute(
        f"REPLACE INTO {feed.runs} SELECT :first, :run "
        f"WHERE :run IS NOT (SELECT run FROM {feed.runs} ORDER BY first DESC LIMIT 1)",
        {"first": last_position(db, feed) + 1, "run": run},
    )


def touch_group(db: Database, kind: str, key: int) -> None:
    touch = "INSERT INTO touched_groups (kind, key) VALUES (?, ?) ON CONFLICT DO NOTHING"
    db.execute(touch, [kind, key])


def take_from_groups(
    db: Database, table: str, members_of: Mapping[str, str], most: int
) -> list[tuple[str, int]]:
    """Take up to `most` members off the touched groups, each as its group's kind and its id.

    `members_of` has each kind's query, for the sort keys and ids of the members past `:after`.
    """
    taken: list[tuple[str, int]] = []
    groups = db.execute(f"SELECT * FROM {table} ORDER BY id LIMIT ?", [most])
    for group, kind, key, after in groups.fetchall():
        room = most - len(taken)
        rows = db.execute(
            f"{members_of[kind]} ORDER BY 1 LIMIT :room",
            {"key": key, "after": _BEFORE_ALL if after is None else after, "room": room},
        ).fetchall()
        taken += [(kind, member) for _, member in rows]
        if len(rows) == room:
            db.execute(f"UPDATE {table} SET after = ? WHERE id = ?", [rows[-1][0], group])
            break
        db.execute(f"DELETE FROM {table} WHERE id = ?", [group])
    return taken


def forget_some_removals(db: Database, now: float, topic: str | None, feed: Feed = PAGES) -> int:
    """Delete some old removals from a feed, except those that the Kafka `topic` has yet to get."""
    forgotten = db.execute(
        f"""DELETE FROM {feed.entries} WHERE position IN (
            SELECT position FROM {feed.entries}
            WHERE entry IS NULL AND at < :horizon AND (:topic IS NULL
                OR position <= (SELECT position FROM change_topics WHERE topic = :topic))
            ORDER BY at LIMIT :most
        ) RETURNING position""",
        {"horizon": now - REMOVALS_KEPT_DAYS * 86_400, "topic": topic, "most": _FORGOTTEN_PER_STEP},
    ).fetchall()
    if forgotten:
        db.execute(f"UPDATE state SET {feed.forgotten} = max({feed.forgotten}, ?)", max(forgotten))
    return len(forgotten)
