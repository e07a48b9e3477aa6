"""Pages that were fetched through a web archive, which belong to their own site and date."""

import re
from functools import partial

from msgspec.structs import replace

from formgrove.streams.decoding.dates import parse_date
from formgrove.streams.errors import Unreadable
from formgrove.streams.records import CrawlRecord, Record

# The Wayback Machine, pywb and OpenWayback: a collection, a time, a flag, and the page's URL.
_CAPTURE = r"(\d{14})(?:[a-z]{2}_)?/"
_REPLAY = re.compile(rf"https?:(//[^/]+)((?:/[\w.~-]+){{0,3}}/){_CAPTURE}(https?):/+(.+)")
_TOOLBAR = re.compile(rb"(?s)<!-- BEGIN WAYBACK TOOLBAR INSERT -->.{0,200000}?END WAYBACK[^>]*>")


def as_originally_fetched(record: Record) -> Record:
    """Undo an archive's rewriting. An error is the archive's own, and says nothing of the page."""
    found = isinstance(record, CrawlRecord) and record.status < 400 and _REPLAY.match(record.url)
    if not found or not isinstance(record, CrawlRecord):
        return record
    host, collection, time, scheme, rest = found.groups()
    try:
        date = parse_date(f"{time[:8]}T{time[8:]}Z", "capture")
    except Unreadable:
        return record
    archive = f"(?:(?:https?:)?{re.escape(host)})?{re.escape(collection)}{_CAPTURE}(?=http|//)"
    original = partial(re.sub, archive, "")
    return replace(
        record,
        url=f"{scheme}://{rest}",
        fetched_at=date,
        html=re.sub(archive.encode(), b"", _TOOLBAR.sub(b"", record.html, count=1)),
        location=record.location and original(record.location),
        redirected_from=tuple(map(original, record.redirected_from)),
        backlinks=tuple(map(original, record.backlinks)),
    )
