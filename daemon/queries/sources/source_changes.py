"""Reading the change feed of sources from a cursor."""

import msgspec
from sqlite_utils import Database

from formgrove.daemon.answers.changes import SourceChange, SourceChangeList
from formgrove.daemon.answers.times import iso_time
from formgrove.daemon.kinds import Access, Kind, Origin
from formgrove.daemon.queries.pages.assignments import state_of
from formgrove.daemon.queries.pages.changes import read_feed
from formgrove.daemon.store.feeds.tracking import SOURCES, StoredAssignment


class SourceEntry(msgspec.Struct, array_like=True):
    """A source as the feed stores it."""

    assignment: StoredAssignment
    form_digest: int
    method: str | None
    domain_label: str | None
    kind: Kind
    language: str | None
    access: Access | None
    origin: Origin | None
    action: str
    url_template: str | None
    url: str
    title: str


decode_source_entry = msgspec.msgpack.Decoder(SourceEntry).decode


def list_source_changes(
    db: Database, cursor: str | None = None, limit: int = 1000
) -> SourceChangeList:
    return SourceChangeList(*read_feed(db, SOURCES, _change, cursor, limit))


def _change(
    cursor: str,
    source_id: int,
    at: float,
    generation: int,
    site: str,
    successor: int | None,
    stored: bytes | None,
) -> SourceChange:
    held = {}
    if stored:
        held = msgspec.structs.asdict(decode_source_entry(stored))
        del held["form_digest"]
        _, domain, pinned, score, provisional, _ = assignment = held.pop("assignment")
        held |= {"state": state_of(domain, pinned, score), "provisional": bool(provisional)}
        held |= {"domain": domain, "score": score, "topics": assignment.topics}
    return SourceChange(
        id=source_id,
        removed=stored is None,
        successor=successor,
        site=site,
        generation=generation,
        at=iso_time(at),
        cursor=cursor,
        **held,
    )
