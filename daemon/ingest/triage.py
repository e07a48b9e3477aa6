"""Sorting records before parsing: a page to parse, a fetch to skip, or a record to reject."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from formgrove.daemon.assign.matches import PrecomputedAssignment
from formgrove.daemon.store.fetches import Fetch
from formgrove.models.urls import normalise_url, resolver
from formgrove.streams import BadRecord, CrawlRecord, Record

_GONE = (404, 410)
_REDIRECTS = (301, 302, 303, 307, 308)
_WHOLE_PAGE = (200, 203)
# Crawlers and servers say these when they don't know.
_MAYBE_HTML = (None, "text/html", "application/xhtml+xml", "application/octet-stream")
_OTHER_FILES = (b"%PDF-", b"PK\x03\x04", b"GIF8")


@dataclass(slots=True)
class Arrival:
    """A record on its way through the pipeline."""

    record: Record
    received_at: float
    fetch: Fetch | None = None
    """None if the record is rejected."""
    reason: str = ""
    """Why it is rejected, or skipped."""
    precomputed: PrecomputedAssignment | None = None

    @property
    def needs_parsing(self) -> bool:
        return self.fetch is not None and self.fetch.page is None and not self.reason

    def reject(self, reason: str) -> None:
        self.fetch, self.reason = None, reason


def triage(record: Record, received_at: float, retain: float | None = None) -> Arrival:
    """Normalise a record's URLs, and decide whether it is to be parsed, skipped or rejected."""
    if isinstance(record, BadRecord):
        return Arrival(record, received_at, reason=record.reason)
    try:
        url = normalise_url(record.url)
    except ValueError as error:
        if record.error:  # It may have failed for want of a good URL.
            nothing = Fetch(url="", fetched_at=None)
            return Arrival(record, received_at, nothing, _reason_to_skip(record, nothing))
        return Arrival(record, received_at, reason=str(error))
    fetch = Fetch(
        url=url,
        fetched_at=record.fetched_at,
        received_at=received_at,
        gone=record.status in _GONE,
        redirected_from=tuple(_other_urls(record.redirected_from, url)),
        backlinks=tuple(_other_urls(record.backlinks, url)),
    )
    if record.status in _REDIRECTS and record.location:
        target = resolver(url)(record.location)
        fetch.redirect = target if target != url else None
    return skip_if_old(Arrival(record, received_at, fetch, _reason_to_skip(record, fetch)), retain)


def skip_if_old(arrival: Arrival, retain: float | None) -> Arrival:
    """Mark the arrival as skipped if it was fetched over `retain` seconds before it came."""
    fetch, date = arrival.fetch, arrival.record.fetched_at
    if retain and fetch and date is not None and date < arrival.received_at - retain:
        arrival.fetch = Fetch(url=fetch.url, fetched_at=date)
        arrival.reason = "the fetch is older than --retain allows"
    return arrival


def _reason_to_skip(record: CrawlRecord, fetch: Fetch) -> str:
    if fetch.redirect:
        return f"HTTP status {record.status}: a redirect to {fetch.redirect}"
    if fetch.gone:
        return f"HTTP status {record.status}: the page is gone"
    if record.status not in _WHOLE_PAGE:
        return f"HTTP status {record.status}"
    if record.error:
        return f"the crawler reported a failure: {record.error}"
    if record.content_type not in _MAYBE_HTML:
        return f"not HTML, but {record.content_type}"
    if record.html.startswith(_OTHER_FILES):
        return "not HTML, but a PDF" if record.html.startswith(b"%PDF") else "not HTML, but binary"
    if not record.html or record.html.isspace():
        return "the body is empty"
    return ""


def _other_urls(urls: Iterable[str], own: str) -> Iterator[str]:
    """Yield the valid URLs, normalised, except `own`. An invalid one doesn't cost the page."""
    for url in urls:
        try:
            if (normalised := normalise_url(url)) != own:
                yield normalised
        except ValueError:
            continue
