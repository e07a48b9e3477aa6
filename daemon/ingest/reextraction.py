"""Extracting stored HTML again, in the background. The queue is in the store, so it resumes."""

import asyncio
import logging
import time
from contextlib import suppress
from typing import NamedTuple, NoReturn

import zstandard
from sqlite_utils import Database

from formgrove.daemon.assign.live import LiveAssigner
from formgrove.daemon.errors import Unavailable
from formgrove.daemon.ingest.parser import ParseRequest
from formgrove.daemon.ingest.parsers import ParserPool
from formgrove.daemon.ingest.pinned_forms import with_pinned_forms
from formgrove.daemon.store.access import Store, is_store_fault
from formgrove.daemon.store.fetches import Extracted, Fetch
from formgrove.daemon.store.outdated import count_outdated, rekey_site
from formgrove.daemon.store.pages import store_page
from formgrove.models.forms.source_key import SOURCE_KEY_VERSION
from formgrove.models.pages.features import PageFeatures

logger = logging.getLogger(__name__)

# Few enough that arriving pages never wait long behind them.
_PAGES_AT_ONCE = 16
_SITES_AT_ONCE = 50
_IDLE_SECONDS = 1
_ALL_SITES_DONE = 2**62


class _StoredPage(NamedTuple):
    id: int
    digest: int
    html: bytes
    """Compressed."""
    request: ParseRequest | str
    """Or why the page can't be read."""


class Reextractor:
    """Renews what an older extractor stored, and the pages that the operator queues."""

    def __init__(self, store: Store, parsers: ParserPool, live: LiveAssigner) -> None:
        self._store = store
        self._parsers = parsers
        self._live = live
        self._last_site = 0
        self._turn = asyncio.Lock()

    async def run(self) -> NoReturn:
        while True:
            with suppress(Unavailable):  # The store reports its own problem.
                await self.catch_up()
            await asyncio.sleep(_IDLE_SECONDS)

    async def catch_up(self) -> None:
        """Return once every site has its new keys, and no page with HTML is outdated."""
        async with self._turn:
            while sites := await self._store.read(_next_sites, self._last_site):
                await self._store.write(_rekey, sites)
                self._last_site = sites[-1]
            self._last_site = _ALL_SITES_DONE
            if not (pages := await self._store.read(_next_pages)):
                return
            due = await self._store.read(count_outdated)
            logger.info("extracting %d stored page(s) again", due.with_html)
            while pages:
                await self._renew(pages)
                pages = await self._store.read(_next_pages)
            logger.info("the stored pages have been extracted again")

    async def _renew(self, pages: list[_StoredPage]) -> None:
        requests = [page.request for page in pages if isinstance(page.request, ParseRequest)]
        parsed = (p if isinstance(p, str) else p.page for p in await self._parsers.parse(requests))
        outcomes = [p.request if isinstance(p.request, str) else next(parsed) for p in pages]
        await self._store.write(self._write, list(zip(pages, outcomes, strict=True)))

    def _write(self, db: Database, outcomes: list[tuple[_StoredPage, Extracted | str]]) -> None:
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
                outcome = self._replace(db, outcome, *found[:2])
            if outcome:
                logger.warning("%r stays as it is until its next fetch: %s", found[0], outcome)
                db.execute("REPLACE INTO outdated_pages VALUES (?, FALSE)", [stored.id])

    def _replace(self, db: Database, page: Extracted, url: str, date: float) -> str:
        """Store the page anew, and return why that failed, if it did."""
        fetch = Fetch(url=url, fetched_at=date, received_at=time.time(), page=page)
        try:
            with db.atomic():
                store_page(db, fetch, page, date)
                self._live.assign_page(db, url, has_new_text=fetch.has_new_text)
        except Exception as error:
            if is_store_fault(error):
                raise
            return f"internal error: {error!r}"
        return ""


def _next_sites(db: Database, after: int) -> list[int]:
    query = "SELECT id FROM sites WHERE id > ? AND key_version < ? ORDER BY id LIMIT ?"
    return [id_ for (id_,) in db.execute(query, [after, SOURCE_KEY_VERSION, _SITES_AT_ONCE])]


def _rekey(db: Database, site_ids: list[int]) -> None:
    for site_id in site_ids:
        rekey_site(db, site_id)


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
