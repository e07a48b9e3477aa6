"""Rejected records, kept with their cause so that they can be read and replayed."""

from typing import NamedTuple

import zstandard
from sqlite_utils import Database

from formgrove.daemon.errors import NotFound
from formgrove.daemon.store.fetches import digest_of
from formgrove.models.urls import without_credentials
from formgrove.streams import CrawlRecord, Record, to_native

MAX_LETTERS = 10_000
MAX_BYTES = 256 * 1024 * 1024
"""Of compressed records, with their causes, positions and URLs."""
_TEXT_BYTES = 2_000
_BATCH_LETTERS = 64
_BATCH_BYTES = 8 * 1024 * 1024


class Letter(NamedTuple):
    id: int
    position: str
    date: float
    """Its envelope's, else that of its first receipt."""
    is_native: bool
    record: bytes


def keep_letter(db: Database, record: Record, reason: str, inlet: str, received_at: float) -> None:
    """Store a rejected record as a dead letter, deleting the oldest ones to make room."""
    is_native = isinstance(record, CrawlRecord)
    body = to_native(record) if isinstance(record, CrawlRecord) else record.raw
    reason, position, url = map(brief, (reason, record.position, record.url or ""))
    words = "\n".join((reason, position, url)).encode()
    packed = zstandard.compress(body, 1) if body else None
    db.execute(
        """INSERT INTO dead_letters
            (digest, received_at, fetched_at, inlet, position, url, reason, is_native, size, record)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
        ON CONFLICT (digest) DO UPDATE SET fetched_at = excluded.fetched_at
            WHERE excluded.fetched_at > coalesce(fetched_at, received_at)""",
        [
            *(digest_of(body or words), received_at, record.fetched_at, inlet),
            *(position, url or None, reason, is_native, len(words) + len(packed or b""), packed),
        ],
    )
    while db.execute(
        """DELETE FROM dead_letters WHERE id = (SELECT min(id) FROM dead_letters)
        AND (SELECT letters > ? OR bytes > ? FROM dead_letter_counts)""",
        [MAX_LETTERS, MAX_BYTES],
    ).rowcount:
        db.execute("UPDATE dead_letter_counts SET dropped = dropped + 1")


def id_range(db: Database, letter_id: int | None) -> range:
    """The ids of one letter, or of all that there are now."""
    [(first, last)] = db.execute(
        "SELECT min(id), max(id) FROM dead_letters WHERE :id IS NULL OR id = :id", {"id": letter_id}
    )
    if letter_id and not last:
        raise NotFound(f"there is no dead letter {letter_id}")
    return range(first, last + 1) if last else range(0)


def read_letters(db: Database, ids: range) -> list[Letter]:
    """Return one batch of letters, from the start of the range."""
    letters, size = [], 0
    for letter_id, position, date, is_native, packed in db.execute(
        """SELECT id, position, coalesce(fetched_at, received_at), is_native, record
        FROM dead_letters WHERE id >= ? AND id < ? ORDER BY id LIMIT ?""",
        [ids.start, ids.stop, _BATCH_LETTERS],
    ):
        record = zstandard.decompress(packed) if packed else b""
        letters.append(Letter(letter_id, position, date, bool(is_native), record))
        if (size := size + len(record)) >= _BATCH_BYTES:
            break
    return letters


def settle_letters(db: Database, replayed: list[int], failed: dict[int, str]) -> None:
    """Delete the replayed letters. Those rejected again stay, with their latest cause."""
    db.conn.executemany("DELETE FROM dead_letters WHERE id = ?", [(id_,) for id_ in replayed])
    causes = [(brief(reason), id_) for id_, reason in failed.items()]
    db.conn.executemany("UPDATE dead_letters SET reason = ? WHERE id = ?", causes)


def clear_letters(db: Database, letter_id: int | None) -> int:
    ids = id_range(db, letter_id)
    clear = "DELETE FROM dead_letters WHERE id >= ? AND id < ?"
    return db.execute(clear, [ids.start, ids.stop]).rowcount


def brief(text: str) -> str:
    return without_credentials(text).encode(errors="replace")[:_TEXT_BYTES].decode(errors="ignore")
