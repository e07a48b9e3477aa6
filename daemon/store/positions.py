"""How far each watched file and each Kafka partition has been read."""

import os
from collections.abc import Mapping

import msgspec
from sqlite_utils import Database

from formgrove.streams.watch.positions import Position

_DECODER = msgspec.json.Decoder(Position)


def read_positions(db: Database) -> dict[str, Position]:
    rows = db.execute("SELECT path, position FROM watched_files")
    return {os.fsdecode(path): _DECODER.decode(position) for path, position in rows}


def write_positions(db: Database, positions: Mapping[str, Position | None]) -> None:
    """Store each file's position. None forgets a file."""
    for path, position in positions.items():
        if position is None:
            db.execute("DELETE FROM watched_files WHERE path = ?", [os.fsencode(path)])
        else:
            row = [os.fsencode(path), msgspec.json.encode(position).decode()]
            db.execute("INSERT OR REPLACE INTO watched_files VALUES (?, ?)", row)


def read_kafka_positions(
    db: Database, group: str, topic: str, committed: Mapping[int, tuple[int, str]]
) -> dict[int, tuple[int, str]]:
    """Return the offset and checksum that the store has reached in each partition of a topic.

    A store from before format 3 kept none, so at first it goes on from what its group `committed`.
    A commit with a checksum is not its own: a later release made that for another copy or store.
    """
    rows = db.execute(
        """SELECT partition, next_offset, checksum FROM kafka_positions
        WHERE consumer_group = ? AND topic = ?""",
        [group, topic],
    ).fetchall()
    if not rows and db.execute("SELECT predates_kafka_positions FROM state").fetchone()[0]:
        return {number: commit for number, commit in committed.items() if not commit[1]}
    return {number: (offset, checksum) for number, offset, checksum in rows}


def write_kafka_positions(
    group: str, topic: str, db: Database, positions: Mapping[int, tuple[int, str]]
) -> None:
    rows = [(group, topic, number, *position) for number, position in positions.items()]
    db.conn.executemany("REPLACE INTO kafka_positions VALUES (?, ?, ?, ?, ?)", rows)
