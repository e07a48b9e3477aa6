"""Cursors over rows that are listed by id."""

from formgrove.daemon.errors import UserError


def id_after(cursor: str | None) -> int:
    if cursor and not (cursor.isascii() and cursor.isdigit() and len(cursor) < 19):
        raise UserError("the cursor must be a `next_cursor` from an earlier answer")
    return int(cursor or 0)
