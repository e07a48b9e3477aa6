"""Reading new sources as the drift detector takes them."""

import json
from collections.abc import Sequence

from sqlite_utils import Database

from formgrove.daemon.store.pages.features import read_source
from formgrove.daemon.store.sources.meanings import uses_stored_meanings
from formgrove.daemon.store.state import read_state
from formgrove.daemon.store.topics.drift import newest_source
from formgrove.models.drift import Arrival

_LONGEST_BACKLOG = 2000
_AMONG_IDS = "source_id IN (SELECT value FROM json_each(?))"
_SERVING_ENCODER = "SELECT d.encoder_id FROM state LEFT JOIN domain_sets AS d ON id = domain_set"
# Words alone score otherwise against domains that were found by meaning than against their own.
_PROVISIONAL_SCALE = "provisional"


def sources_after(
    db: Database, last_source: int, limit: int, is_encoding: bool
) -> list[tuple[int, str]]:
    """Return the ids and sites of the next sources that are ready to be judged.

    While the encoder works, they end before the first that is yet to be assigned by its meaning.
    The older part of a long run is passed over.
    """
    last_ready = newest_source(db)
    if is_encoding and (uses_stored_meanings(db) or read_state(db).domain_set is None):
        awaited = db.execute(
            """SELECT source_id FROM meaning_backlog AS b WHERE source_id > ?
            AND NOT EXISTS (SELECT 1 FROM meanings WHERE source_id = b.source_id)
            ORDER BY source_id LIMIT 1""",
            [last_source],
        ).fetchone()
        last_ready = awaited[0] - 1 if awaited else last_ready
    return db.execute(
        """SELECT sources.id, name FROM sources JOIN sites ON sites.id = site_id
        WHERE sources.id > ? AND sources.id <= ? AND sources.pages > 0
        ORDER BY sources.id LIMIT ?""",
        [max(last_source, last_ready - _LONGEST_BACKLOG), last_ready, limit],
    ).fetchall()


def read_arrival(db: Database, source_id: int, site: str) -> Arrival:
    """Read a source with the first score that it was given by meaning, or failing that by words.

    It has none if a rebuild took it in first.
    """
    source = read_source(db, source_id)
    [(encoder_id,)] = db.execute(_SERVING_ENCODER)
    query = "SELECT cause, domain_id, score FROM source_events WHERE source_id = ? ORDER BY id"
    events = db.execute(query, [source_id]).fetchall()
    if uses_stored_meanings(db):
        source.meaning = meanings_of(db, [source_id]).get(source_id, b"")
    if source.meaning:
        scale, scored = encoder_id, [event[1:] for event in events if event[0] == "meaning"]
    else:
        scale = _PROVISIONAL_SCALE if encoder_id else ""
        scored = [event[1:] for event in events[:1] if event[0] == "arrival"]
    arrival = Arrival.of(source_id, source, *(scored[-1] if scored else ()))
    arrival.site, arrival.scale = site, scale
    arrival.domain = domains_of(db, [source_id]).get(source_id)
    return arrival


def domains_of(db: Database, source_ids: Sequence[int]) -> dict[int, int | None]:
    """Return each source's domain, unless the domains use meaning and it was placed without."""
    query = f"""SELECT source_id, found FROM assignments
        WHERE domain_set = (SELECT domain_set FROM state) AND {_AMONG_IDS}
        AND (meaning_id IS NOT NULL OR ({_SERVING_ENCODER}) IS NULL)"""
    return dict(db.execute(query, [json.dumps(source_ids)]))


def meanings_of(db: Database, source_ids: Sequence[int]) -> dict[int, bytes]:
    query = f"SELECT source_id, meaning FROM meanings WHERE {_AMONG_IDS}"
    return dict(db.execute(query, [json.dumps(source_ids)]))
