"""Rejected records, kept with their cause so that they can be read and replayed."""

import re
from contextlib import suppress
from typing import NamedTuple

import zstandard
from sqlite_utils import Database

from formgrove.daemon.errors import NotFound, Unavailable
from formgrove.daemon.store.pages.credentials import without_secrets
from formgrove.daemon.store.pages.fetches import digest_of
from formgrove.models.urls import without_credentials
from formgrove.streams import CrawlRecord, Record, to_native

MAX_LETTERS = 10_000
MAX_BYTES = 256 * 1024 * 1024
"""Of compressed records, with their causes, positions and URLs."""
_TEXT_BYTES = 2_000
# The sender of such a record was told that it was rejected, and why.
_ANSWERED = "inlet IN ('http', 'cluster')"
_FULL = (
    f"the store holds its limit of {MAX_LETTERS:,} dead letters or {MAX_BYTES >> 20} MiB of them, "
    "and another record is rejected ({}); put the cause right, then run `formgrove "
    "replay-dead-letters` or `formgrove clear-dead-letters`"
)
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
    """Store a rejected record as a dead letter.

    Only letters whose senders know of the rejection make room for it, the oldest first. If that is
    not enough, raise Unavailable, so that the inlet stops and nothing is dropped unseen.
    """
    is_native, body = isinstance(record, CrawlRecord), body_of(record)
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
    is_over = "SELECT letters > ? OR bytes > ? FROM dead_letter_counts"
    oldest = f"SELECT min(id) FROM dead_letters WHERE {_ANSWERED}"
    while db.execute(is_over, [MAX_LETTERS, MAX_BYTES]).fetchone()[0]:
        if not db.execute(f"DELETE FROM dead_letters WHERE id = ({oldest})").rowcount:
            raise Unavailable(_FULL.format(reason))
        db.execute("UPDATE dead_letter_counts SET dropped = dropped + 1")


def body_of(record: Record) -> bytes:
    """Return the bytes from which a rejected record can be replayed, less any credentials."""
    return without_secrets(to_native(record) if isinstance(record, CrawlRecord) else record.raw)


def scrub_letters(db: Database) -> None:
    """Remove the credentials from letters that an older release kept as they came."""
    for (letter_id,) in db.execute("SELECT id FROM dead_letters WHERE record NOT NULL").fetchall():
        query = "SELECT reason, record FROM dead_letters WHERE id = ?"
        [(reason, packed)] = db.execute(query, [letter_id])
        with suppress(zstandard.ZstdError):  # A damaged letter must not keep the store shut.
            body = zstandard.decompress(packed)
            if (scrubbed := without_secrets(body)) != body:
                # A syntax error was followed by a quotation, which may be of a secret.
                reason = re.sub(r"(at character \d+), .*", r"\1", reason)
                row = [brief(reason), zstandard.compress(scrubbed, 1), letter_id]
                db.execute("UPDATE dead_letters SET reason = ?, record = ? WHERE id = ?", row)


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
