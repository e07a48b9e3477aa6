"""An arrival as an entry of a message, and back."""

from io import BytesIO

from msgspec.structs import asdict, replace

from formgrove.daemon.ingest.triage import Arrival
from formgrove.daemon.inlets.features.messages import (
    VERSIONS,
    Fetched,
    Page,
    RecordEntry,
    Rejected,
    SourceForm,
    Versions,
)
from formgrove.daemon.store.pages.dead_letters import body_of, brief
from formgrove.daemon.store.pages.fetches import Extracted, Fetch, FormSighting, sighting_of
from formgrove.models.pages.features import read_page_text
from formgrove.streams import BadRecord, CrawlRecord, Record, read_stream


def entry_of(arrival: Arrival) -> RecordEntry:
    """Turn an arrival into a message's entry. A rejection carries the bytes that a replay needs."""
    record, fetch = arrival.record, arrival.fetch
    if fetch is None:
        position, reason = brief(record.position), brief(arrival.reason)
        url, is_native = record.url and brief(record.url), isinstance(record, CrawlRecord)
        return Rejected(position, url, record.fetched_at, reason, body_of(record), is_native)
    return Fetched(
        position=record.position,
        url=fetch.url,
        fetched_at=fetch.fetched_at,
        skipped=arrival.reason and brief(arrival.reason),
        page=_wire_page(fetch.page) if fetch.page else None,
        redirect=fetch.redirect,
        gone=fetch.gone,
        redirected_from=fetch.redirected_from,
        backlinks=fetch.backlinks,
        withheld=fetch.withheld,
        unchanged=fetch.unchanged,
        status=fetch.status,
        crawl=fetch.crawl,
    )


def arrival_of(entry: RecordEntry, versions: Versions) -> Arrival:
    """Turn an entry back into an arrival. The pipeline sets its time of receipt."""
    if isinstance(entry, Rejected):
        return Arrival(_rejected_record(entry), 0, reason=entry.reason)
    fetch = Fetch(
        url=entry.url,
        fetched_at=entry.fetched_at,
        page=_stored_page(entry.page, versions) if entry.page else None,
        redirect=entry.redirect,
        gone=entry.gone,
        redirected_from=entry.redirected_from,
        backlinks=entry.backlinks,
        withheld=entry.withheld,
        unchanged=entry.unchanged,
        status=entry.status,
        crawl=entry.crawl,
    )
    # Should storing it fail, its dead letter must not replay as a page with no HTML.
    record = BadRecord(
        reason="", position=entry.position, url=entry.url, fetched_at=entry.fetched_at
    )
    return Arrival(record, 0, fetch, entry.skipped)


def _rejected_record(entry: Rejected) -> Record:
    if entry.is_native:
        record = next(read_stream(BytesIO(entry.record)), None)
        if isinstance(record, CrawlRecord):
            return replace(record, position=entry.position, fetched_at=entry.fetched_at)
    return BadRecord(
        reason=entry.reason,
        position=entry.position,
        url=entry.url,
        raw=entry.record,
        fetched_at=entry.fetched_at,
    )


def _wire_page(page: Extracted) -> Page:
    return Page(
        digest=page.digest,
        title=page.title,
        forms=[SourceForm(**asdict(form)) for form in page.forms],
        outside_links=page.outside_links,
        features=page.features,
        html=page.html,
        searchable=page.searchable,
        opensearch=page.opensearch,
        site_name=page.site_name,
        description=page.description,
    )


def _stored_page(page: Page, versions: Versions) -> Extracted:
    forms = [FormSighting(**asdict(form)) for form in page.forms]
    if forms and versions.source_key < VERSIONS.source_key:
        text = read_page_text(page.features)
        forms = [sighting_of(form, text.url) for form in text.forms]
    return Extracted(
        digest=page.digest,
        title=page.title,
        forms=forms,
        outside_links=page.outside_links,
        features=page.features,
        html=page.html,
        searchable=page.searchable,
        versions=(versions.normaliser, versions.extractor, versions.source_key),
        opensearch=page.opensearch,
        site_name=page.site_name,
        description=page.description,
    )
