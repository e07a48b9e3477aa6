"""Storing or classifying a batch of arrivals, and saying what became of each."""

import json
import logging
import sqlite3
from collections.abc import Iterable, Mapping, Sequence

import msgspec
import zstandard
from sqlite_utils import Database

from formgrove.daemon.answers.assignments import Assignment, Result, Status
from formgrove.daemon.assign.live import LiveAssigner
from formgrove.daemon.assign.stored_models import DomainMatch
from formgrove.daemon.ingest import parser
from formgrove.daemon.ingest.triage import Arrival
from formgrove.daemon.queries.pages.assignments import assignment_of
from formgrove.daemon.queries.pages.classification import classify
from formgrove.daemon.store.file.access import is_store_fault
from formgrove.daemon.store.pages.aliases import find_page
from formgrove.daemon.store.pages.crawls import note_crawl
from formgrove.daemon.store.pages.features import read_features
from formgrove.daemon.store.pages.fetches import Extracted, Fetch
from formgrove.daemon.store.pages.withheld import hides_stored_page
from formgrove.daemon.store.pages.writing import renew_page, write_fetch
from formgrove.daemon.store.sources.lookup import find_source
from formgrove.daemon.store.sources.meanings import uses_stored_meanings
from formgrove.daemon.store.state import StoreState, read_state
from formgrove.daemon.store.topics.drift import newest_source
from formgrove.models.pages.extraction import extract_from_utf8
from formgrove.models.pages.features import EXTRACTOR_VERSION, PageFeatures
from formgrove.models.urls import MAX_URL_LENGTH, site_of, without_credentials
from formgrove.streams import CrawlRecord

logger = logging.getLogger(__name__)

_UNDESCRIBED = Assignment(url=None, site=None, generation=0)
_STORED = f"SELECT url, digest FROM pages WHERE extractor_version >= {EXTRACTOR_VERSION} AND url"


def mark_unchanged(db: Database, arrivals: Sequence[Arrival], keep_html: bool) -> None:
    """Give each arrival that repeats a stored page a stand-in, which has only the page's digest.

    Such a page is not parsed, which makes a re-crawl five times as fast.
    """
    requests = [(a, request) for a in arrivals if (request := a.parse_request(keep_html))]
    urls = json.dumps([request.url for _, request in requests])
    stored = dict(db.execute(f"{_STORED} IN (SELECT value FROM json_each(?))", [urls]))
    for arrival, request in requests:
        digest = stored.get(request.url)
        if arrival.fetch and digest is not None and digest == parser.digest_of_page(request):
            arrival.fetch.page = Extracted(digest, "", [], "", b"", None, None, parser.VERSIONS)
            arrival.spared_parse = request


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
            if arrival.fetch.crawl:
                note_crawl(db, arrival.fetch, True, newest_source(db))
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
            _parse_if_no_longer_stored(db, fetch, arrival.spared_parse)
        fetch.page = fetch.page and with_pinned_forms(db, fetch.url, fetch.page)
        if hides_stored_page(db, fetch):
            arrival.withhold("outage", "an error, maintenance or block page, in place of the page")
            fetch = arrival.fetch or fetch
        newest_before = newest_source(db) if fetch.crawl else 0
        changed = write_fetch(db, fetch)
        if fetch.crawl:
            note_crawl(db, fetch, changed, newest_before)
        if changed and fetch.page:
            matches = live.assign_page(db, fetch.url, fetch.has_new_text)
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


def _parse_if_no_longer_stored(db: Database, fetch: Fetch, request: parser.ParseRequest) -> None:
    """Replace a stand-in by the real page, if the stored one has gone or changed meanwhile.

    That is rare, and this very HTML has been parsed before, so it needs no process of its own.
    """
    assert fetch.page
    if db.execute(f"{_STORED} = ?", [request.url]).fetchone() != (request.url, fetch.page.digest):
        fetch.page = parser.parse(request)


def with_pinned_forms(db: Database, url: str, page: Extracted) -> Extracted:
    """Return the page, read again if it would lose a pinned source whose form is still there."""
    pinned = db.execute(
        """SELECT source_id, page_id, rank FROM pages JOIN source_pages ON page_id = id
        JOIN pins USING (source_id) WHERE url = ?""",
        [url],
    ).fetchall()
    kept = {find_source(db, form) for form in page.forms} if pinned else set()
    lost = [read_features(db, at).forms[rank] for source, at, rank in pinned if source not in kept]
    if not (lost and page.html):
        return page
    html, charset = zstandard.decompress(page.html), PageFeatures.from_bytes(page.features).charset
    features = extract_from_utf8(url, html, page.searchable, charset, lost)
    return parser.ready_to_store(features, page.digest, page.html, page.searchable)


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
