"""The store's single row of pointers and counts."""

from typing import NamedTuple

from sqlite_utils import Database


class StoreState(NamedTuple):
    generation: int = 0
    built_at: float | None = None
    domain_set: int | None = None
    pages: int = 0
    sites: int = 0
    sources: int = 0
    page_changes: int = 0
    source_changes: int = 0
    guidance: int = 0
    encoder_id: str | None = None
    encoder_name: str | None = None
    awaits_meaning: int = False
    encoder_problem: str | None = None
    meanings: int = 0
    meaning_backlog: int = 0
    rebuild_problem: str | None = None


_SELECT = f"SELECT {', '.join(StoreState._fields)} FROM state"


def read_state(db: Database) -> StoreState:
    return StoreState(*db.execute(_SELECT).fetchone())


def record_problems(db: Database, encoder: str | None, rebuild: str | None) -> None:
    """Keep what is wrong, for a `status` that reads the store and for the next start."""
    db.execute("UPDATE state SET encoder_problem = ?, rebuild_problem = ?", [encoder, rebuild])


def note_deleted_text(db: Database) -> None:
    db.execute("UPDATE state SET holds_deleted_text = TRUE")
