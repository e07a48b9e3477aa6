"""The rejected records that the store keeps."""

import msgspec
from sqlite_utils import Database

from formgrove.daemon.answers.operations import DeadLetter, DeadLetterDetail, DeadLetterList
from formgrove.daemon.answers.times import iso_time
from formgrove.daemon.queries.cursors import id_after
from formgrove.daemon.store.pages.dead_letters import id_range, read_letters


def list_dead_letters(
    db: Database, *, cursor: str | None = None, limit: int = 100
) -> DeadLetterList:
    rows = db.execute(
        """SELECT id, received_at, inlet, position, url, reason, typeof(record) = 'blob'
        FROM dead_letters WHERE id > ? ORDER BY id LIMIT ?""",
        [id_after(cursor), limit + 1],
    ).fetchall()
    letters = [
        DeadLetter(id_, iso_time(at), inlet, position, url, reason, bool(replayable))
        for id_, at, inlet, position, url, reason, replayable in rows[:limit]
    ]
    [(total, dropped)] = db.execute("SELECT letters, dropped FROM dead_letter_counts")
    next_cursor = str(letters[-1].id) if len(rows) > limit else None
    return DeadLetterList(letters, total, dropped, next_cursor)


def dead_letter_detail(db: Database, id: int) -> DeadLetterDetail:
    [letter] = read_letters(db, id_range(db, id))
    [summary] = list_dead_letters(db, cursor=str(id - 1), limit=1).dead_letters
    record = letter.record.decode(errors="backslashreplace")
    return DeadLetterDetail(**msgspec.structs.asdict(summary), record=record)
