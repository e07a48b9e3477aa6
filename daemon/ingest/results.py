"""Storing or classifying a batch of arrivals, and saying what became of each."""

import logging
import sqlite3
from collections.abc import Iterable, Mapping, Sequence

import msgspec
from sqlite_utils import Database

from formgrove.daemon.answers.assignments import Assignment, Result, Status
from formgrove.daemon.assign.live import LiveAssigner
from formgrove.daemon.assign.matches import DomainMatch
from formgrove.daemon.ingest.pinned_forms import with_pinned_forms
from formgrove.daemon.ingest.triage import Arrival
from formgrove.daemon.ingest.unchanged import parse_if_no_longer_stored
from formgrove.daemon.queries.assignments import assignment_of
from formgrove.daemon.queries.classification import classify
from formgrove.daemon.store.access import is_store_fault
from formgrove.daemon.store.aliases import find_page
from formgrove.daemon.store.dead_letters import keep_letter
from formgrove.daemon.store.fetches import Fetch
from formgrove.daemon.store.meanings import uses_stored_meanings
from formgrove.daemon.store.pages import renew_page, write_fetch
from formgrove.daemon.store.state import StoreState, read_state
from formgrove.models.urls import MAX_URL_LENGTH, site_of, without_credentials
from formgrove.streams import CrawlRecord

logger = logging.getLogger(__name__)

_UNDESCRIBED = Assignment(url=None, site=None, generation=0)


def store_arrivals(
    db: Database, live: LiveAssigner, arrivals: Iterable[Arrival], *, describe: bool = True
) -> tuple[list[Result], list[DomainMatch]]:
    """Write each arrival's fetch, and assign its page, in the caller's transaction.

    Return a result for each arrival, and the new sources' matches unless they are provisional.
    Without `describe`, a page's result holds its status and not its assignment.
    """
    state = read_state(db)
    results = []
    matches: list[DomainMatch] = []
    for arrival in arrivals:
        if arrival.fetch is None:
            results.append(_not_stored(arrival, state))
            continue
        if arrival.spared_parse and (page_id := renew_page(db, arrival.fetch)):
            assignment = assignment_of(db, state, page_id) if describe else _UNDESCRIBED
            results.append(_result(assignment, "unchanged"))
        else:
            result, new_matches = _store_or_reject(db, live, state, arrival, describe)
            results.append(result)
            matches += new_matches
        if isinstance(arrival.record, CrawlRecord) and arrival.record.warning:
            results[-1].warning = arrival.record.warning
    # Those that await their meaning are reported when it comes.
    return results, [] if state.awaits_meaning and uses_stored_meanings(db) else matches


def _store_or_reject(
    db: Database, live: LiveAssigner, state: StoreState, arrival: Arrival, describe: bool
) -> tuple[Result, list[DomainMatch]]:
    fetch = arrival.fetch
    assert fetch
    matches = []
    db.execute("SAVEPOINT arrival")
    try:
        if arrival.spared_parse:
            parse_if_no_longer_stored(db, arrival, arrival.spared_parse)
        fetch.page = fetch.page and with_pinned_forms(db, fetch.url, fetch.page)
        changed = write_fetch(db, fetch)
        if changed and fetch.page:
            matches = live.assign_page(db, fetch.url, arrival.precomputed, fetch.has_new_text)
        if describe or not fetch.page:
            result = _stored(db, state, arrival, fetch, changed)
        else:
            result = _result(_UNDESCRIBED, "stored" if changed else "unchanged")
    except Exception as error:
        if is_store_fault(error) or isinstance(error, (sqlite3.OperationalError, MemoryError)):
            raise
        # Failing the batch would stop a Kafka partition at this record for ever.
        logger.exception("storing %s failed", fetch.url)
        db.execute("ROLLBACK TO arrival")
        arrival.reject(f"internal error: {error!r}")
        result, matches = _not_stored(arrival, state), []
    db.execute("RELEASE arrival")
    return result, matches


def keep_rejected(db: Database, arrivals: Sequence[Arrival], inlet: str) -> None:
    """Keep each rejected arrival as a dead letter."""
    for arrival in arrivals:
        if arrival.fetch is None:
            keep_letter(db, arrival.record, arrival.reason, inlet, arrival.received_at)


def classify_arrivals(
    db: Database, live: LiveAssigner, arrivals: Sequence[Arrival], meanings: Mapping[int, bytes]
) -> list[Result]:
    """Return each arrival's assignment without storing it.

    `meanings` holds those of its unknown sources, by the digest of their passages.
    """
    state = read_state(db)
    return [
        _result(classify(db, live.models, arrival.fetch.page, meanings), "unchanged")
        if arrival.fetch and arrival.fetch.page
        else _not_stored(arrival, state)
        for arrival in arrivals
    ]


def look_up_again(db: Database, results: Sequence[Result]) -> list[Result]:
    """Return the results with the assignments that their pages have now."""
    state, renewed = read_state(db), []
    for result in results:
        page_id = find_page(db, result.url) if result.url and result.sources else None
        now = msgspec.structs.asdict(assignment_of(db, state, page_id)) if page_id else {}
        renewed.append(msgspec.structs.replace(result, **now))
    return renewed


def _stored(
    db: Database, state: StoreState, arrival: Arrival, fetch: Fetch, changed: bool
) -> Result:
    if fetch.page is None:
        return _not_stored(arrival, state)
    if page_id := find_page(db, fetch.url):
        result = _result(assignment_of(db, state, page_id), "stored" if changed else "unchanged")
    else:
        removed = Assignment(url=fetch.url, site=site_of(fetch.url), generation=state.generation)
        result = _result(removed, "unchanged")
    if fetch.outdone:
        result.status, result.reason = "unchanged", fetch.outdone
        result.position = arrival.record.position
    return result


def _result(assignment: Assignment, status: Status) -> Result:
    return Result(**msgspec.structs.asdict(assignment), status=status)


def _not_stored(arrival: Arrival, state: StoreState) -> Result:
    """Return the result for a record that was skipped or rejected."""
    fetch = arrival.fetch if arrival.fetch and arrival.fetch.url else None
    written, outdone = arrival.record.url or None, fetch and fetch.outdone
    return Result(
        url=fetch.url if fetch else written and without_credentials(written)[:MAX_URL_LENGTH],
        site=site_of(fetch.url) if fetch else None,
        generation=state.generation,
        status="skipped" if arrival.fetch else "rejected",
        reason=without_credentials(f"{arrival.reason}; {outdone}" if outdone else arrival.reason),
        position=arrival.record.position,
    )
