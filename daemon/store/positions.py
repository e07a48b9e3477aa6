"""How far each watched file has been read."""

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
