"""Verifying a store: its file, its records, and that its tables and counts agree."""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import zstandard
from sqlite_utils import Database

from formgrove.daemon.errors import UserError
from formgrove.daemon.store.file.consistency import disagreements
from formgrove.daemon.store.file.damage import faults_in, is_damage, tables_of
from formgrove.daemon.store.file.opening import log_size, open_for_reading
from formgrove.models.domains import DomainModel
from formgrove.models.pages.features import PageFeatures
from formgrove.models.sections import SectionModel
from formgrove.streams import MAX_PAGE_BYTES

_ROWS_PER_READ = 200


def check_store(folder: Path) -> Iterator[str]:
    """Yield each fault. It changes nothing, and a daemon may be writing meanwhile."""
    is_served = log_size(folder) > 0
    try:
        with open_for_reading(folder) as db:
            db.execute("PRAGMA temp_store = MEMORY")  # The disk may be full.
            # Checked whole, the file's free list is covered too, but in one long snapshot.
            for part in [f"({table})" for table in tables_of(db)] if is_served else [""]:
                yield from (f"the file: {f}" for f in faults_in(db, f"integrity_check{part}"))
            yield from _unreadable_records(db)
            yield from disagreements(db)
    except (UserError, sqlite3.DatabaseError) as error:
        if not is_damage(cause := error.__cause__ or error):
            raise
        yield f"the file can't be read further: {cause}"


def read_contents(features: bytes, html: bytes | None) -> tuple[PageFeatures | None, bytes | None]:
    """Decode a row of `page_contents`, giving None for a part that is damaged."""
    page = text = None
    with suppress(ValueError, TypeError):
        page = PageFeatures.from_bytes(features)
    with suppress(zstandard.ZstdError, TypeError):
        if html is not None and zstandard.frame_content_size(html) <= MAX_PAGE_BYTES:
            text = zstandard.decompress(html)
    return page, text


def is_sound_model(table: str, model: bytes) -> bool:
    """Whether the model in a row of `domain_sets` or `trees` can be decoded."""
    try:
        (DomainModel if table == "domain_sets" else SectionModel).from_bytes(model)
    except (ValueError, TypeError):
        return False
    return True


def rows_in_parts(db: Database, table: str, columns: str) -> Iterator[Any]:
    """Yield each row's id and columns, in short reads."""
    query = f"SELECT rowid, {columns} FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT ?"
    rows: list[Any] = [(0,)]
    while rows := db.execute(query, [rows[-1][0], _ROWS_PER_READ]).fetchall():
        yield from rows


def _unreadable_records(db: Database) -> Iterator[str]:
    for page_id, features, html in rows_in_parts(db, "page_contents", "features, html"):
        page, text = read_contents(features, html)
        if page is None or (html is not None and text is None):
            (url,) = db.execute("SELECT url FROM pages WHERE id = ?", [page_id]).fetchone() or ["?"]
            yield f"the {'HTML' if page else 'features'} of the page {url} can't be decoded"
    for table in ("domain_sets", "trees"):
        for row_id, model in rows_in_parts(db, table, "model"):
            if not is_sound_model(table, model):
                yield f"the model in row {row_id} of {table} can't be decoded"
