"""Writing the change feed of pages. `tracking.py` says how a feed works."""

import json
import time
from collections import defaultdict
from collections.abc import Iterable

import msgspec
from sqlite_utils import Database

from formgrove.daemon.store.feeds import tracking
from formgrove.daemon.store.feeds.tracking import PAGES, SOURCES_OF_DOMAIN, StoredAssignment
from formgrove.daemon.store.sources.meanings import is_provisional
from formgrove.daemon.store.state import read_state
from formgrove.daemon.store.topics.steering import path_of

_PAGES_PER_STEP = 500
_MEMBERS_OF = {
    "domain": SOURCES_OF_DOMAIN,
    "site": "SELECT id, id FROM pages WHERE site_id = :key AND id > :after",
    "source": """SELECT url_hash, page_id FROM source_pages
        WHERE source_id = :key AND url_hash > :after""",
    "searchable": "SELECT DISTINCT page_id, page_id FROM source_pages WHERE page_id > :after",
}


class Entry(msgspec.Struct, array_like=True):
    """A page's assignment, as the feed stores it."""

    sources: list[StoredAssignment]
    domain_label: str | None
    sections: list[int]

    def agrees_with(self, other: "Entry") -> bool:
        return (
            (self.domain_label, self.sections) == (other.domain_label, other.sections)
            and len(self.sources) == len(other.sources)
            and all(map(StoredAssignment.agrees_with, self.sources, other.sources))
        )


decode_entry = msgspec.msgpack.Decoder(Entry).decode


def enter_some(db: Database, run: str) -> None:
    """Enter a bounded number of pending changes of pages."""
    tracking.note_run(db, PAGES, run)
    _enter(db, dict.fromkeys([*_take_touched_pages(db), *_take_pages_of_groups(db)]))


def _take_touched_pages(db: Database) -> list[str]:
    oldest = "SELECT id FROM touched_pages ORDER BY id LIMIT ?"
    take = f"DELETE FROM touched_pages WHERE id IN ({oldest}) RETURNING id, url"
    return [url for _, url in sorted(db.execute(take, [_PAGES_PER_STEP]))]


def _take_pages_of_groups(db: Database) -> list[str]:
    """A domain's members are sources, each of which becomes a group of pages in its turn."""
    members = tracking.take_from_groups(db, "touched_groups", _MEMBERS_OF, _PAGES_PER_STEP)
    for source_id in (id_ for kind, id_ in members if kind == "domain"):
        tracking.touch_group(db, "source", source_id)
    page_ids = [id_ for kind, id_ in members if kind != "domain"]
    query = "SELECT url FROM json_each(?) CROSS JOIN pages ON pages.id = value"
    return [url for (url,) in db.execute(query, [json.dumps(page_ids)])]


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
) -> tuple[dict[int, list[StoredAssignment]], dict[int, str | None]]:
    """Return each page's sources, and the label of its main source's domain."""
    sources: dict[int, list[StoredAssignment]] = defaultdict(list)
    labels: dict[int, str | None] = {}
    for page_id, label, *assignment in db.execute(
        f"""SELECT page_id, coalesce(name, label), s.source_id, a.domain_id, pinned, score,
            {is_provisional("a.source_id")}, {path_of(":set", "a.topic_id")}
        FROM source_pages AS s
        LEFT JOIN assignments AS a ON a.domain_set = :set AND a.source_id = s.source_id
        LEFT JOIN domains AS d ON d.domain_set = :set AND d.id = a.domain_id
        LEFT JOIN shown_names AS n ON n.domain_id = a.domain_id
        WHERE page_id IN (SELECT value FROM json_each(:ids)) ORDER BY page_id, rank""",
        {"set": domain_set, "ids": json.dumps(page_ids)},
    ):
        sources[page_id].append(StoredAssignment(*assignment))
        labels.setdefault(page_id, label)
    return sources, labels
