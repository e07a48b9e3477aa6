"""Sparing the parse of a page that is stored already, as most pages of a re-crawl are."""

import json
from collections.abc import Sequence

from sqlite_utils import Database

from formgrove.daemon.ingest.parser import VERSIONS, ParseRequest, digest_of_page, parse
from formgrove.daemon.ingest.triage import Arrival
from formgrove.daemon.store.fetches import Extracted
from formgrove.models.pages.features import EXTRACTOR_VERSION

_STORED = f"SELECT url, digest FROM pages WHERE extractor_version >= {EXTRACTOR_VERSION} AND url"


def mark_unchanged(db: Database, arrivals: Sequence[Arrival], keep_html: bool) -> None:
    """Give each arrival that repeats a stored page a stand-in, which has only the page's digest."""
    requests = [(a, request) for a in arrivals if (request := a.parse_request(keep_html))]
    urls = json.dumps([request.url for _, request in requests])
    stored = dict(db.execute(f"{_STORED} IN (SELECT value FROM json_each(?))", [urls]))
    for arrival, request in requests:
        if (
            arrival.fetch
            and request.url in stored
            and stored[request.url] == digest_of_page(request)
        ):
            arrival.fetch.page = Extracted(
                stored[request.url], "", [], "", b"", None, None, VERSIONS
            )
            arrival.spared_parse = request


def parse_if_no_longer_stored(db: Database, arrival: Arrival, request: ParseRequest) -> None:
    """Replace a stand-in by the real page, if the stored one has gone or changed meanwhile.

    That is rare, and this very HTML has been parsed before, so it needs no process of its own.
    """
    assert arrival.fetch and arrival.fetch.page
    stored = db.execute(f"{_STORED} = ?", [request.url]).fetchone()
    if stored != (request.url, arrival.fetch.page.digest):
        arrival.fetch.page = parse([request])[0].page
