"""Ageing out pages, and the rows that outlive them.

What ages out needs no tombstone: a dated replay is too old to be let in, and `seen` knows an
undated one. Those hashes, and the tombstones of deleted pages, are kept for twice as long.
"""

import json
import logging
import math
from typing import Any

from sqlite_utils import Database

from formgrove.daemon.store.file.access import Store
from formgrove.daemon.store.pages.precedence import MOST_SECONDS_AHEAD
from formgrove.daemon.store.state import note_deleted_text

logger = logging.getLogger(__name__)

_KEYS_PER_TRANSACTION = 200
# Ids outlast a pause in the crawl, and any rebuild that began while they were in use.
_IDS_KEPT_SECONDS = 30 * 86_400
# For each table, the key by which it is searched, and what makes a row expired.
_SWEEPS = {
    "pages": ("id", "max(fetched_at, confirmed_at) < :horizon"),
    "tombstones": (
        "url",
        "fetched_at NOT BETWEEN iif(deleted, :replay_horizon, :horizon) AND :future",
    ),
    "withheld": ("url", "fetched_at < :horizon"),
    "seen": ("digest", "received_at + 1 < :replay_horizon"),
    "backlinks": ("cited", "fetched_at < :horizon"),
    "sources": (
        "id",
        """pages = 0 AND successor IS NULL AND id NOT IN (SELECT source_id FROM pins)
        AND id NOT IN (SELECT source_id FROM rejections)
        AND NOT EXISTS (SELECT 1 FROM unlisted_pages WHERE source_id = sources.id)
        AND NOT EXISTS (SELECT 1 FROM anchors WHERE source_id = sources.id) AND NOT EXISTS
        (SELECT 1 FROM source_events WHERE source_id = sources.id AND at >= :id_horizon)""",
    ),
    "sites": (
        "id",
        """pages = 0 AND emptied_at < :id_horizon
        AND NOT EXISTS (SELECT 1 FROM sources WHERE site_id = sites.id)
        AND NOT EXISTS (SELECT 1 FROM trees WHERE site_id = sites.id)""",
    ),
}


async def age_out(store: Store, retain: float, now: float) -> dict[str, int]:
    """Return the rows that each table lost. Readers do the searching, so ingestion goes on."""
    horizons = {
        "horizon": now - retain,
        "replay_horizon": now - 2 * retain,
        "id_horizon": now - max(retain, _IDS_KEPT_SECONDS),
        "future": now + MOST_SECONDS_AHEAD,
    }
    removed = dict.fromkeys(_SWEEPS, 0)
    for table in _SWEEPS:
        keys: list[object] = [-math.inf]  # In SQLite, numbers sort before every text.
        while keys := await store.read(_expired_keys, table, horizons, keys[-1]):
            removed[table] += await store.write(_remove, table, horizons, keys)
    if removed["pages"]:
        logger.info("%d page(s) aged out", removed["pages"])
        await store.write(note_deleted_text)
    return removed


def _expired_keys(db: Database, table: str, horizons: dict[str, float], after: object) -> list[Any]:
    key, is_expired = _SWEEPS[table]
    rows = db.execute(
        f"SELECT DISTINCT {key} FROM {table} WHERE {key} > :after AND {is_expired} "
        f"ORDER BY {key} LIMIT {_KEYS_PER_TRANSACTION}",
        {"after": after, **horizons},
    )
    return [value for (value,) in rows]


def _remove(db: Database, table: str, horizons: dict[str, float], keys: list[object]) -> int:
    """Delete the listed rows that are still expired, and return how many."""
    key, is_expired = _SWEEPS[table]
    return db.execute(
        f"DELETE FROM {table} WHERE {key} IN (SELECT value FROM json_each(:keys)) AND {is_expired}",
        {"keys": json.dumps(keys), **horizons},
    ).rowcount
