"""Writing the change feed of sources. `store/feeds/tracking.py` says how a feed works."""

import json
import time

import msgspec
from msgspec.structs import replace
from sqlite_utils import Database

from formgrove.daemon.answers.sources import SourceSummary
from formgrove.daemon.queries.changes import SourceEntry, decode_source_entry
from formgrove.daemon.queries.sources.summaries import summaries_by_id
from formgrove.daemon.store.feeds import tracking
from formgrove.daemon.store.feeds.tracking import SOURCES, SOURCES_OF_DOMAIN, StoredAssignment
from formgrove.daemon.store.pages.features import read_form
from formgrove.daemon.store.pages.fetches import digest_of
from formgrove.daemon.store.state import read_state

# Fewer than a step of pages, since each may have its page's features decoded.
_SOURCES_PER_STEP = 200
_ONE = "SELECT :key, :key WHERE :key > :after"
_SOURCES_OF = {
    **dict.fromkeys(("source", "form", "migrated"), _ONE),
    "domain": SOURCES_OF_DOMAIN,
    "all": "SELECT id, id FROM sources WHERE id > :after AND pages",
}


def enter_some_sources(db: Database, run: str) -> None:
    """Enter a bounded number of pending changes of sources."""
    tracking.note_run(db, SOURCES, run)
    taken = tracking.take_from_groups(db, "touched_sources", _SOURCES_OF, _SOURCES_PER_STEP)
    touched = set(taken)
    ids = list(dict.fromkeys(source_id for _, source_id in taken))
    listed = summaries_by_id(db, ids)
    rows = db.execute(
        """SELECT value, coalesce(sites.name, last.site), sources.successor, last.successor,
            position IS NOT NULL, entry
        FROM json_each(?) LEFT JOIN sources ON sources.id = value
        LEFT JOIN sites ON sites.id = site_id LEFT JOIN source_feed AS last ON source_id = value""",
        [json.dumps(ids)],
    ).fetchall()
    changes: list[tuple[int, str, int | None, bytes | None]] = []
    for source_id, site, successor, last_successor, is_entered, stored in rows:
        last = decode_source_entry(stored) if stored else None
        if source := listed.get(source_id):
            same_form = None if ("form", source_id) in touched else last
            entry = _entry_of(db, source_id, source, same_form)
            if not (last and _agree(last, entry)):
                changes.append((source_id, site, None, msgspec.msgpack.encode(entry)))
        # One that came and went between two steps was never news.
        elif last or (
            successor not in (None, last_successor)
            and (is_entered or ("migrated", source_id) in touched)
        ):
            changes.append((source_id, site, successor, None))
    when = time.time(), read_state(db).generation
    db.conn.executemany(
        "REPLACE INTO source_feed VALUES (NULL, ?3, ?1, ?2, ?4, ?5, ?6)",
        [(*when, *change) for change in changes],
    )


def _entry_of(
    db: Database, source_id: int, source: SourceSummary, same_form: SourceEntry | None
) -> SourceEntry:
    """`same_form` is an earlier entry whose form is known to stand, which saves reading it."""
    is_pinned = source.state == "pinned"
    digest, method = (
        (same_form.form_digest, same_form.method) if same_form else _form(db, source_id)
    )
    return SourceEntry(
        StoredAssignment(
            *(source_id, source.domain, int(is_pinned), source.score),
            *(int(source.provisional), json.dumps(source.topics)),
        ),
        *(digest, method, source.domain_label, source.kind, source.language, source.access),
        *(source.origin, source.action, source.url_template, source.url, source.title),
    )


def _form(db: Database, source_id: int) -> tuple[int, str | None]:
    """Return a digest of what a source's form takes, and its method.

    Wording, tokens, traps and the text that a page puts in a field change from one fetch to the
    next, and so are left out.
    """
    try:
        form = read_form(db, source_id)
    except (ValueError, LookupError):  # One damaged page must not stop the feed.
        return 0, None
    fields = [
        (f.name, f.type, f.required, f.multiple, [value for value, _ in f.options], f.selected)
        for f in form.fields
        if not f.role
    ]
    return digest_of(msgspec.json.encode([form.enctype, form.charset, fields])), form.method


def _agree(last: SourceEntry, now: SourceEntry) -> bool:
    """Whether nothing is new but the page that shows it, or that it is to be encoded again."""
    assignment = now.assignment._replace(
        provisional=now.assignment.provisional and last.assignment.provisional
    )
    rest = replace(now, assignment=last.assignment, url=last.url, title=last.title)
    return rest == last and assignment.agrees_with(last.assignment)
