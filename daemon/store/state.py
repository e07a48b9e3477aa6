"""The store's single row of pointers and counts."""

from typing import NamedTuple

from sqlite_utils import Database


class StoreState(NamedTuple):
    generation: int
    built_at: float | None
    domain_set: int | None
    pages: int
    sites: int
    sources: int
    page_changes: int
    source_changes: int
    guidance: int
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
