"""Ageing out pages, and the rows that outlive them.

What ages out needs no tombstone: a dated replay is too old to be let in, and `seen` knows an
undated one. Those hashes, and the tombstones of deleted pages, are kept for twice as long.
"""

import json
import logging
import math
from typing import NamedTuple, TypeAlias

from sqlite_utils import Database

from formgrove.daemon.store.file.access import Store
from formgrove.daemon.store.file.erasing import note_deleted_text
from formgrove.daemon.store.pages.precedence import MOST_SECONDS_AHEAD

logger = logging.getLogger(__name__)

_Key: TypeAlias = float | str

_KEYS_PER_TRANSACTION = 200
# Ids outlast a pause in the crawl, and any rebuild that began while they were in use.
_IDS_KEPT_SECONDS = 30 * 86_400


class _Sweep(NamedTuple):
    table: str
    key: str
    is_expired: str


_SWEEPS = (
    _Sweep("pages", "id", "max(fetched_at, confirmed_at) < :horizon"),
    _Sweep(
        "tombstones",
        "url",
        "fetched_at NOT BETWEEN iif(deleted, :replay_horizon, :horizon) AND :future",
    ),
    _Sweep("withheld", "url", "fetched_at < :horizon"),
    _Sweep("seen", "digest", "received_at + 1 < :replay_horizon"),
    _Sweep("backlinks", "cited", "fetched_at < :horizon"),
    _Sweep(
        "sources",
        "id",
        """pages = 0 AND successor IS NULL AND id NOT IN (SELECT source_id FROM pins)
        AND id NOT IN (SELECT source_id FROM rejections)
        AND NOT EXISTS (SELECT 1 FROM unlisted_pages WHERE source_id = sources.id)
        AND NOT EXISTS (SELECT 1 FROM anchors WHERE source_id = sources.id) AND NOT EXISTS
        (SELECT 1 FROM source_events WHERE source_id = sources.id AND at >= :id_horizon)""",
    ),
    _Sweep(
        "sites",
        "id",
        """pages = 0 AND emptied_at < :id_horizon
        AND NOT EXISTS (SELECT 1 FROM sources WHERE site_id = sites.id)
        AND NOT EXISTS (SELECT 1 FROM trees WHERE site_id = sites.id)""",
    ),
)


async def age_out(store: Store, retain: float, now: float) -> dict[str, int]:
    """Return the rows that each table lost. Readers do the searching, so ingestion goes on."""
    horizons = {
        "horizon": now - retain,
        "replay_horizon": now - 2 * retain,
        "id_horizon": now - max(retain, _IDS_KEPT_SECONDS),
        "future": now + MOST_SECONDS_AHEAD,
    }
    removed = dict.fromkeys((sweep.table for sweep in _SWEEPS), 0)
    for sweep in _SWEEPS:
        keys: list[_Key] = [-math.inf]  # In SQLite, numbers sort before every text.
        while keys := await store.read(_expired_keys, sweep, horizons, keys[-1]):
            removed[sweep.table] += await store.write(_remove, sweep, horizons, keys)
    if removed["pages"]:
        logger.info("%d page(s) aged out", removed["pages"])
        await store.write(note_deleted_text)
    return removed


def _expired_keys(
    db: Database, sweep: _Sweep, horizons: dict[str, float], after: _Key
) -> list[_Key]:
    table, key, is_expired = sweep
    rows = db.execute(
        f"SELECT DISTINCT {key} FROM {table} WHERE {key} > :after AND {is_expired} "
        f"ORDER BY {key} LIMIT {_KEYS_PER_TRANSACTION}",
        {"after": after, **horizons},
    )
    return [value for (value,) in rows]


def _remove(db: Database, sweep: _Sweep, horizons: dict[str, float], keys: list[_Key]) -> int:
    """Delete the listed rows that are still expired, and return how many."""
    table, key, is_expired = sweep
    return db.execute(
        f"DELETE FROM {table} WHERE {key} IN (SELECT value FROM json_each(:keys)) AND {is_expired}",
        {"keys": json.dumps(keys), **horizons},
    ).rowcount
