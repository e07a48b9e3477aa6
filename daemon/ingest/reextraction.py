"""Extracting again what an older extractor stored, and the pages that the operator queues.

The queue is in the store, so it resumes.
"""

import logging
import time
from typing import NamedTuple

import zstandard
from sqlite_utils import Database

from formgrove.daemon.assign.live import LiveAssigner
from formgrove.daemon.ingest.parser import ParseRequest
from formgrove.daemon.ingest.parser_pool import ParserPool
from formgrove.daemon.ingest.writing import with_pinned_forms
from formgrove.daemon.store.file.access import Store, is_store_fault
from formgrove.daemon.store.pages.fetches import Extracted, Fetch
from formgrove.daemon.store.pages.writing import bury_page, store_page
from formgrove.models.pages.features import PageFeatures

logger = logging.getLogger(__name__)

# Few enough that arriving pages never wait long behind them.
_PAGES_AT_ONCE = 16


class _StoredPage(NamedTuple):
    id: int
    digest: int
    html: bytes
    """Compressed."""
    request: ParseRequest | str
    """Or why the page can't be read."""


async def renew_some(store: Store, parsers: ParserPool, live: LiveAssigner) -> bool:
    """Extract the next pages of the queue again. Return whether there were any."""
    if not (pages := await store.read(_next_pages)):
        return False
    requests = [page.request for page in pages if isinstance(page.request, ParseRequest)]
    parsed = iter(await parsers.parse(requests))
    outcomes = [p.request if isinstance(p.request, str) else next(parsed) for p in pages]
    await store.write(_write, live, list(zip(pages, outcomes, strict=True)))
    return True


def _write(
    db: Database, live: LiveAssigner, outcomes: list[tuple[_StoredPage, Extracted | str]]
) -> None:
    for stored, outcome in outcomes:
        found = db.execute(
            """SELECT url, fetched_at, normaliser_version
            FROM pages JOIN outdated_pages ON page_id = id WHERE id = ? AND digest = ?""",
            [stored.id, stored.digest],
        ).fetchone()
        if found is None:  # It was fetched again or deleted meanwhile.
            continue
        if isinstance(outcome, Extracted):
            outcome.html = stored.html
            outcome = with_pinned_forms(db, found[0], outcome)
            outcome.versions = (found[2], *outcome.versions[1:])  # Its URL stays as it is.
            outcome = _replace(db, live, outcome, *found[:2])
        if outcome:
            logger.warning("%r stays as it is until its next fetch: %s", found[0], outcome)
            db.execute("REPLACE INTO outdated_pages VALUES (?, FALSE)", [stored.id])


def _replace(db: Database, live: LiveAssigner, page: Extracted, url: str, date: float) -> str:
    """Store the page anew, and return why that failed, if it did."""
    fetch = Fetch(url=url, fetched_at=date, received_at=time.time(), page=page)
    try:
        with db.atomic():
            if page.redirect or page.stands_for == "not_found":
                bury_page(db, url, date, page.digest, page.redirect)
                return ""
            store_page(db, fetch, page, date)
            live.assign_page(db, url, has_new_text=fetch.has_new_text)
    except Exception as error:
        if is_store_fault(error):
            raise
        return f"internal error: {error!r}"
    return ""


def _next_pages(db: Database) -> list[_StoredPage]:
    rows = db.execute(
        """SELECT id, digest, url, searchable, features, html FROM outdated_pages
        JOIN pages ON id = page_id JOIN page_contents USING (page_id)
        WHERE has_html = TRUE ORDER BY page_id LIMIT ?""",
        [_PAGES_AT_ONCE],
    )
    pages = []
    for page_id, digest, url, searchable, features, html in rows:
        request: ParseRequest | str
        try:
            given = None if searchable is None else bool(searchable)
            charset = PageFeatures.from_bytes(features).charset
            request = ParseRequest(url, zstandard.decompress(html), given, False, charset)
        except (ValueError, zstandard.ZstdError) as error:
            request = f"it is damaged: {error}"
        pages.append(_StoredPage(page_id, digest, html, request))
    return pages
