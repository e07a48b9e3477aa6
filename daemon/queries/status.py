"""What the store holds, in counts."""

from sqlite_utils import Database

from formgrove.daemon.answers import MeaningStatus, StoreStatus
from formgrove.daemon.queries.domains import list_domains
from formgrove.daemon.store.meanings import uses_stored_meanings
from formgrove.daemon.store.state import read_state
from formgrove.daemon.times import iso_time


def store_status(db: Database) -> StoreStatus:
    state, domains = read_state(db), list_domains(db)
    return StoreStatus(
        pages=state.pages,
        sites=state.sites,
        sources=state.sources,
        domains=len(domains.domains),
        unassigned=domains.unassigned,
        generation=state.generation,
        built_at=iso_time(state.built_at) if state.built_at else None,
        meaning=MeaningStatus(
            model=state.encoder_name,
            backlog=state.meaning_backlog if state.awaits_meaning else 0,
            in_use=uses_stored_meanings(db),
        ),
    )
