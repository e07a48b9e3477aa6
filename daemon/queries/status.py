"""What the store holds, in counts."""

from typing import get_args

from sqlite_utils import Database

from formgrove.daemon.answers.domains import DomainList
from formgrove.daemon.answers.operations import (
    EncoderState,
    MeaningStatus,
    Reextraction,
    StoreStatus,
    WithheldPages,
)
from formgrove.daemon.answers.times import iso_time
from formgrove.daemon.kinds import Withheld
from formgrove.daemon.queries.topics.domains import list_domains
from formgrove.daemon.queries.topics.history import list_edits
from formgrove.daemon.store.pages.outdated import count_outdated
from formgrove.daemon.store.sources.meanings import uses_stored_meanings
from formgrove.daemon.store.state import StoreState, read_state

_TRAPS = "SELECT name FROM sites WHERE is_trap ORDER BY name LIMIT 100"


def store_status(db: Database, domains: DomainList | None = None) -> StoreStatus:
    """Give `domains` if they are at hand, as counting their sources takes a while."""
    state, domains = read_state(db), domains or list_domains(db)
    return StoreStatus(
        pages=state.pages,
        sites=state.sites,
        sources=state.sources,
        domains=len(domains.domains),
        unassigned=domains.unassigned,
        generation=state.generation,
        built_at=iso_time(state.built_at) if state.built_at else None,
        meaning=MeaningStatus(
            encoder=_last_known(state),
            model=state.encoder_name if state.awaits_meaning else None,
            backlog=state.meaning_backlog if state.awaits_meaning else 0,
            in_use=uses_stored_meanings(db),
        ),
        problems=[*filter(None, (state.encoder_problem, state.rebuild_problem))],
        withheld=_most_withheld(db),
        traps=[name for (name,) in db.execute(_TRAPS)],
        reextraction=Reextraction(*count_outdated(db)),
        dormant_edits=list_edits(db).n_dormant,
    )


def _most_withheld(db: Database) -> list[WithheldPages]:
    most = "SELECT site FROM withheld_counts WHERE cause = ? ORDER BY urls DESC LIMIT 20"
    counts = "SELECT cause, urls FROM withheld_counts WHERE site = ?"
    names = {site for cause in get_args(Withheld) for (site,) in db.execute(most, [cause])}
    sites = [WithheldPages(site, **dict(db.execute(counts, [site]))) for site in sorted(names)]
    return sorted(
        sites, key=lambda s: (-s.bot_check - s.refused, -s.truncated - s.post_reply - s.outage)
    )


def _last_known(state: StoreState) -> EncoderState:
    if not state.awaits_meaning:
        return "off"
    return "unavailable" if state.encoder_problem else "ready" if state.encoder_id else "starting"
