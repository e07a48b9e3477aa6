"""Making one source of several that have turned out to be the same."""

import json
from collections.abc import Collection, Sequence

from sqlite_utils import Database

from formgrove.daemon.store.pages.features import read_form
from formgrove.daemon.store.sources.listing import SIGHTING_COLUMNS, TABLES, relist
from formgrove.daemon.store.state import read_state
from formgrove.daemon.store.topics.steering import apply_edits
from formgrove.models.forms.field import Field
from formgrove.models.forms.kind import kind_of

_EVENTS_KEPT = 100


def unite(db: Database, source_ids: Collection[int]) -> int:
    """Give the oldest source the others' pages, pins and history, and return its id.

    The other ids then lead to it. Of several pins, the oldest source's stands.
    """
    kept, *others = sorted(source_ids)
    for other in others:
        _absorb(db, kept, other)
    if others:
        db.execute(
            """INSERT INTO source_events (generation, source_id, domain_id, pinned, score, cause)
            SELECT generation, ?1, domain_id, coalesce(pinned, FALSE), score, 'union' FROM state
            LEFT JOIN assignments AS a ON a.domain_set = state.domain_set AND source_id = ?1""",
            [kept],
        )
        db.execute(
            """DELETE FROM source_events WHERE id IN (SELECT id FROM source_events
            WHERE source_id = ? ORDER BY id DESC LIMIT -1 OFFSET ?)""",
            [kept, _EVENTS_KEPT],
        )
    return kept


def _absorb(db: Database, kept: int, other: int) -> None:
    ids = {"kept": kept, "other": other}
    db.execute("UPDATE source_events SET source_id = :kept WHERE source_id = :other", ids)
    for table in TABLES:
        db.execute(
            f"""INSERT OR IGNORE INTO {table} SELECT :kept, url_hash, page_id, {SIGHTING_COLUMNS}
            FROM {table} WHERE source_id = :other""",
            ids,
        )
        db.execute(f"DELETE FROM {table} WHERE source_id = :other", ids)
    db.execute("UPDATE OR REPLACE rejections SET source_id = :kept WHERE source_id = :other", ids)
    relist(db, kept)
    # Losing its pages has just been recorded as a removal, which it is not.
    db.execute("DELETE FROM source_events WHERE source_id = :other", ids)
    db.execute("UPDATE sources SET successor = :kept WHERE id = :other OR successor = :other", ids)
    db.execute(
        """UPDATE sources SET first_seen =
        (SELECT min(first_seen) FROM sources WHERE id IN (:kept, :other)) WHERE id = :kept""",
        ids,
    )
    move_pin = "UPDATE OR IGNORE pins SET source_id = :kept WHERE source_id = :other"
    if db.execute(move_pin, ids).rowcount:
        db.execute("UPDATE state SET guidance = guidance + 1")
        apply_edits(db, read_state(db).domain_set)
    db.execute("DELETE FROM pins WHERE source_id = :other", ids)
    db.execute("UPDATE OR REPLACE anchors SET source_id = :kept WHERE source_id = :other", ids)


def note_changing_names(db: Database, source_id: int, fields: Sequence[Field]) -> None:
    """Record which names `fields` share with the source's stored form. The rest are traps."""
    query = "SELECT 1 FROM sources WHERE id = ? AND pages AND lasting_names IS NULL"
    if db.execute(query, [source_id]).fetchone():
        names = {field.name for field in read_form(db, source_id).fields}
        lasting = [field for field in fields if field.name in names]
        if any(field.asks and field.name not in names for field in fields):
            db.execute(
                "UPDATE sources SET lasting_names = ?, kind = ? WHERE id = ?",
                [json.dumps([field.name for field in lasting]), kind_of(lasting), source_id],
            )
