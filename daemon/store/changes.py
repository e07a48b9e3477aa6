"""Writing the change feed: the latest change of each page, in order.

Triggers note what may have changed, which costs a writer one row however many pages it touches.
Short transactions then compare those pages with their last entries, and enter what differs.
"""

import json
import time
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import msgspec
from sqlite_utils import Database

from formgrove.daemon.store.meanings import is_provisional
from formgrove.daemon.store.state import read_state

REMOVALS_KEPT_DAYS = 30
_PAGES_PER_STEP = 500
# Every rebuild moves every score a little, and that alone must not send every page again.
_SCORE_TOLERANCE = 0.05
_BEFORE_ALL = -(2**63)
_PAGES_OF = {
    "site": "SELECT id, id FROM pages WHERE site_id = :key AND id > :after",
    "source": """SELECT url_hash, page_id FROM source_pages
        WHERE source_id = :key AND url_hash > :after""",
    "searchable": "SELECT DISTINCT page_id, page_id FROM source_pages WHERE page_id > :after",
}


class Standing(NamedTuple):
    """One source's domain, pin and score, as the feed stores them."""

    id: int
    domain: int | None
    pinned: int | None
    score: float | None
    provisional: int = False


class Entry(msgspec.Struct, array_like=True):
    """A page's assignment, as the feed stores it."""

    sources: list[Standing]
    domain_label: str | None
    sections: list[int]

    def agrees_with(self, other: "Entry") -> bool:
        return (
            (self.domain_label, self.sections) == (other.domain_label, other.sections)
            and [s._replace(score=0) for s in self.sources]
            == [s._replace(score=0) for s in other.sources]
            and all(
                abs((a.score or 0) - (b.score or 0)) < _SCORE_TOLERANCE
                for a, b in zip(self.sources, other.sources, strict=True)
            )
        )


decode_entry = msgspec.msgpack.Decoder(Entry).decode


def is_behind(db: Database) -> bool:
    [(behind,)] = db.execute(
        "SELECT EXISTS (SELECT 1 FROM touched_pages) OR EXISTS (SELECT 1 FROM touched_groups)"
    )
    return bool(behind)


def last_position(db: Database) -> int:
    found = db.execute("SELECT seq FROM sqlite_sequence WHERE name = 'changes'").fetchone()
    return int(found[0]) if found else 0


def enter_some(db: Database, run: str) -> None:
    """Enter a bounded number of pending changes in the feed.

    `run` is a random id, drawn afresh each time that the store is opened.
    """
    db.execute(
        "REPLACE INTO change_runs SELECT :first, :run "
        "WHERE :run IS NOT (SELECT run FROM change_runs ORDER BY first DESC LIMIT 1)",
        {"first": last_position(db) + 1, "run": run},
    )
    _enter(db, dict.fromkeys([*_take_touched_pages(db), *_take_pages_of_groups(db)]))


def forget_some_removals(db: Database, now: float, topic: str | None) -> int:
    """Delete some old removals from the feed, except those that `topic` has yet to get."""
    forgotten = db.execute(
        """DELETE FROM changes WHERE position IN (
            SELECT position FROM changes WHERE entry IS NULL AND at < :horizon AND (:topic IS NULL
                OR position <= (SELECT position FROM change_topics WHERE topic = :topic))
            ORDER BY at LIMIT :most
        ) RETURNING position""",
        {"horizon": now - REMOVALS_KEPT_DAYS * 86_400, "topic": topic, "most": _PAGES_PER_STEP},
    ).fetchall()
    if forgotten:
        db.execute("UPDATE state SET forgotten_change = max(forgotten_change, ?)", max(forgotten))
    return len(forgotten)


def _take_touched_pages(db: Database) -> list[str]:
    rows = db.execute(
        "SELECT id, url FROM touched_pages ORDER BY id LIMIT ?", [_PAGES_PER_STEP]
    ).fetchall()
    if rows:
        db.execute("DELETE FROM touched_pages WHERE id <= ?", [rows[-1][0]])
    return [url for _, url in rows]


def _take_pages_of_groups(db: Database) -> list[str]:
    page_ids: list[int] = []
    groups = db.execute("SELECT * FROM touched_groups ORDER BY id LIMIT ?", [_PAGES_PER_STEP])
    for group, kind, key, after in groups.fetchall():
        room = _PAGES_PER_STEP - len(page_ids)
        rows = db.execute(
            f"{_PAGES_OF[kind]} ORDER BY 1 LIMIT :room",
            {"key": key, "after": _BEFORE_ALL if after is None else after, "room": room},
        ).fetchall()
        page_ids += [page_id for _, page_id in rows]
        if len(rows) == room:
            db.execute("UPDATE touched_groups SET after = ? WHERE id = ?", [rows[-1][0], group])
            break
        db.execute("DELETE FROM touched_groups WHERE id = ?", [group])
    urls = db.execute(
        "SELECT url FROM json_each(?) CROSS JOIN pages ON pages.id = value", [json.dumps(page_ids)]
    )
    return [url for (url,) in urls]


def _enter(db: Database, urls: Iterable[str]) -> None:
    state, now = read_state(db), time.time()
    pages = db.execute(
        """SELECT value, pages.id, s.path, entry FROM json_each(?)
        LEFT JOIN pages ON pages.url = value LEFT JOIN sites ON sites.id = site_id
        LEFT JOIN placements AS p ON p.tree = sites.tree AND page_id = pages.id
        LEFT JOIN sections AS s ON s.tree = sites.tree AND s.id = section_id
        LEFT JOIN changes ON changes.url = value""",
        [json.dumps(list(urls))],
    ).fetchall()
    sources, labels = _sources_on(db, state.domain_set, [page[1] for page in pages])
    changes: list[tuple[str, float, int, bytes | None]] = []
    for url, page_id, path, last in pages:
        if page_id:
            entry = Entry(sources[page_id], labels.get(page_id), msgspec.json.decode(path or "[]"))
            if not (last and entry.agrees_with(decode_entry(last))):
                changes.append((url, now, state.generation, msgspec.msgpack.encode(entry)))
        elif last:
            changes.append((url, now, state.generation, None))
    db.conn.executemany("REPLACE INTO changes VALUES (NULL, ?, ?, ?, ?)", changes)


def _sources_on(
    db: Database, domain_set: int | None, page_ids: list[int | None]
) -> tuple[dict[int, list[Standing]], dict[int, str | None]]:
    """Return each page's sources, and the label of its main source's domain."""
    sources: dict[int, list[Standing]] = defaultdict(list)
    labels: dict[int, str | None] = {}
    for page_id, label, *standing in db.execute(
        f"""SELECT page_id, coalesce(name, label), s.source_id, a.domain_id, pinned, score,
            {is_provisional("a.source_id")}
        FROM source_pages AS s
        LEFT JOIN assignments AS a ON a.domain_set = :set AND a.source_id = s.source_id
        LEFT JOIN domains AS d ON d.domain_set = :set AND d.id = a.domain_id
        LEFT JOIN domain_names AS n ON n.domain_id = a.domain_id
        WHERE page_id IN (SELECT value FROM json_each(:ids)) ORDER BY page_id, rank""",
        {"set": domain_set, "ids": json.dumps(page_ids)},
    ):
        sources[page_id].append(Standing(*standing))
        labels.setdefault(page_id, label)
    return sources, labels
