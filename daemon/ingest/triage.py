"""Sorting records before parsing: a page to parse, a fetch to skip, or a record to reject."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from msgspec.structs import replace

from formgrove.daemon.answers.times import iso_time
from formgrove.daemon.ingest.parser import ParseRequest
from formgrove.daemon.kinds import Withheld
from formgrove.daemon.store.pages.fetches import Extracted, Fetch
from formgrove.daemon.store.pages.precedence import UNKNOWN_DATE, is_believable
from formgrove.models.pages.bot_checks import is_check_address
from formgrove.models.urls import normalise_url, resolver
from formgrove.streams import BadRecord, CrawlRecord, Record
from formgrove.streams.limits import MAX_BACKLINKS, MAX_REDIRECTS

_GONE = (404, 410)
_NOT_MODIFIED = 304
_REFUSALS = (403, 429)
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
    spared_parse: ParseRequest | None = None
    """Set if the page is stored already, and so was not parsed."""

    @property
    def needs_parsing(self) -> bool:
        return self.fetch is not None and self.fetch.page is None and not self.reason

    def parse_request(self, keep_html: bool) -> ParseRequest | None:
        """Return what to ask a parsing process, if anything."""
        fetch, record = self.fetch, self.record
        if not (self.needs_parsing and fetch and isinstance(record, CrawlRecord)):
            return None
        return ParseRequest(fetch.url, record.html, record.searchable, keep_html, record.charset)

    def accept(self, page: Extracted) -> None:
        """Give the fetch its page, or else take it for what that page stands for."""
        assert self.fetch
        if page.bot_check:
            self.withhold("bot_check", f"a bot check or block page: it has {page.bot_check}")
        elif page.redirect and is_check_address(page.redirect):
            self.withhold("bot_check", f"a bot check or block page: a refresh to {page.redirect}")
        elif page.redirect:
            self.fetch.redirect, self.reason = page.redirect, f"a refresh to {page.redirect}"
        elif page.stands_for == "not_found":
            self.fetch.gone, self.reason = True, "the page says that it was not found"
        else:
            self.fetch.page = page

    def reject(self, reason: str) -> None:
        self.fetch, self.reason = None, reason

    def withhold(self, cause: Withheld, reason: str) -> None:
        """Skip a fetch that gave something other than the page, and keep what is stored."""
        assert self.fetch
        self.fetch = replace(
            self.fetch, page=None, redirect=None, gone=False, redirected_from=(), withheld=cause
        )
        self.reason = reason


def triage(record: Record, received_at: float, retain: float | None = None) -> Arrival:
    """Normalise a record's URLs, and decide whether it is to be parsed, skipped or rejected."""
    if isinstance(record, BadRecord):
        return Arrival(record, received_at, reason=record.reason)
    for name, most in ("redirected_from", MAX_REDIRECTS), ("backlinks", MAX_BACKLINKS):
        if len(getattr(record, name)) > most:
            reason = f'"{name}" has more than the limit of {most:,} URLs'
            return Arrival(record, received_at, reason=reason)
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
        status=None if record.error or record.request_method != "GET" else record.status,
        crawl=record.crawl,
        gone=record.status in _GONE,
        unchanged=record.status == _NOT_MODIFIED and record.request_method == "GET",
        redirected_from=tuple(_other_urls(record.redirected_from, url)),
        backlinks=tuple(_other_urls(record.backlinks, url)),
    )
    if record.status in _REDIRECTS and record.location:
        target = resolver(url)(record.location)
        fetch.redirect = target if target != url else None
    arrival = Arrival(record, received_at, fetch, _reason_to_skip(record, fetch))
    if withheld := _why_withheld(record, fetch):
        arrival.withhold(*withheld)
    return _check_date(arrival, retain)


def admit(arrival: Arrival, received_at: float, retain: float | None, keep_html: bool) -> Arrival:
    """Date a record that a worker has parsed, and apply this daemon's settings to it."""
    arrival.received_at = received_at
    if fetch := arrival.fetch:
        fetch.received_at = received_at
        if fetch.page and not keep_html:
            fetch.page.html = None
    return _check_date(arrival, retain)


def _check_date(arrival: Arrival, retain: float | None) -> Arrival:
    """Reject a fetch from the future, and skip one from over `retain` seconds before it came."""
    fetch, date = arrival.fetch, arrival.record.fetched_at
    if not fetch or date is None:
        return arrival
    if not is_believable(date):
        arrival.reject(
            f"its date (fetched_at), {iso_time(min(date, UNKNOWN_DATE))}, is more than a day "
            "in the future; check the crawler's clock"
        )
    elif retain and date < arrival.received_at - retain:
        arrival.fetch = Fetch(url=fetch.url, fetched_at=date)
        arrival.reason = "the fetch is older than --retain allows"
    return arrival


def _why_withheld(record: CrawlRecord, fetch: Fetch) -> tuple[Withheld, str] | None:
    """Say why a fetch that looks like a page's, or would remove one, can't be taken for that."""
    is_page = record.status in _WHOLE_PAGE and record.content_type in _MAYBE_HTML
    if record.request_method != "GET":
        reason = f"the reply to a {record.request_method} is not the page"
        return ("post_reply", reason) if is_page or fetch.gone or fetch.redirect else None
    if is_page and record.html_truncated:
        return "truncated", "the crawler truncated the page"
    if fetch.redirect and is_check_address(fetch.redirect):
        return "bot_check", f"a bot check or block page: a redirect to {fetch.redirect}"
    if record.status in _REFUSALS and record.content_type in (*_MAYBE_HTML, "text/plain"):
        return "refused", f"HTTP status {record.status}"
    return None


def _reason_to_skip(record: CrawlRecord, fetch: Fetch) -> str:
    if fetch.redirect:
        return f"HTTP status {record.status}: a redirect to {fetch.redirect}"
    if fetch.gone:
        return f"HTTP status {record.status}: the page is gone"
    if fetch.unchanged:
        return "HTTP status 304, or a revisit: the page is unchanged"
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
        with suppress(ValueError):
            if (normalised := normalise_url(url)) != own:
                yield normalised
