"""An arrival as an entry of a message, and back."""

from io import BytesIO
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import asdict, replace

from formgrove.daemon.ingest.triage import Arrival
from formgrove.daemon.inlets.features.messages import (
    VERSIONS,
    Fetched,
    Page,
    Rejected,
    SourceForm,
    Versions,
)
from formgrove.daemon.store.pages.dead_letters import body_of, brief
from formgrove.daemon.store.pages.fetches import Extracted, Fetch, FormSighting, sighting_of
from formgrove.models.pages.features import read_page_text
from formgrove.streams import BadRecord, CrawlRecord, Record, read_stream

Wire = TypeVar("Wire", bound=Struct)


def entry_of(arrival: Arrival) -> Fetched | Rejected:
    """Turn an arrival into a message's entry. A rejection carries the bytes that a replay needs."""
    record, fetch = arrival.record, arrival.fetch
    if fetch is None:
        position, reason = brief(record.position), brief(arrival.reason)
        url, is_native = record.url and brief(record.url), isinstance(record, CrawlRecord)
        return Rejected(position, url, record.fetched_at, reason, body_of(record), is_native)
    skipped = arrival.reason and brief(arrival.reason)
    page = fetch.page and _for_wire(
        Page, fetch.page, forms=[_for_wire(SourceForm, form) for form in fetch.page.forms]
    )
    return _for_wire(Fetched, fetch, position=record.position, skipped=skipped, page=page)


def _for_wire(kind: type[Wire], stored: Struct, **given: object) -> Wire:
    """Fill a type of the wire's. A field that isn't given is the stored one of the same name."""
    names = (name for name in kind.__struct_fields__ if name not in given)
    return kind(**{name: getattr(stored, name) for name in names}, **given)


def arrival_of(entry: Fetched | Rejected, versions: Versions) -> Arrival:
    """Turn an entry back into an arrival. The pipeline sets its time of receipt."""
    if isinstance(entry, Rejected):
        return Arrival(_rejected_record(entry), 0, reason=entry.reason)
    fields = asdict(entry)
    fields["page"] = entry.page and _stored_page(entry.page, versions)
    position, skipped = fields.pop("position"), fields.pop("skipped")
    # Should storing it fail, its dead letter must not replay as a page with no HTML.
    record = BadRecord(reason="", position=position, url=entry.url, fetched_at=entry.fetched_at)
    return Arrival(record, 0, Fetch(**fields), skipped)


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


def _stored_page(page: Page, versions: Versions) -> Extracted:
    fields = asdict(page)
    fields["forms"] = [FormSighting(**asdict(form)) for form in page.forms]
    if page.forms and versions.source_key < VERSIONS.source_key:
        text = read_page_text(page.features)
        fields["forms"] = [sighting_of(form, text.url) for form in text.forms]
    made_by = versions.normaliser, versions.extractor, versions.source_key
    return Extracted(**fields, versions=made_by)
