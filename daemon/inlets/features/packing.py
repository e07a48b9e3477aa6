"""Fitting entries into messages of a size that Kafka takes."""

from collections.abc import Iterable, Iterator

from msgspec.msgpack import encode
from msgspec.structs import replace

from formgrove.daemon.inlets.features.messages import MAX_ENTRIES, Encoded, Entry, Rejected
from formgrove.daemon.store.pages.dead_letters import brief

MAX_MESSAGE_BYTES = 1_000_000
"""With Kafka's own framing, this stays under a broker's default limit of 1 MiB."""
_ROOM = MAX_MESSAGE_BYTES - 32


def pack(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """Give each message's entries, in order. A larger entry than this goes alone."""
    packed: list[Entry] = []
    total = 0
    for entry in entries:
        size = len(encode(entry))
        if packed and (total + size > _ROOM or len(packed) == MAX_ENTRIES):
            yield packed
            packed, total = [], 0
        packed.append(entry)
        total += size
    if packed:
        yield packed


def shrunk(entry: Entry) -> Entry | None:
    """Return a smaller entry: without its HTML, or else a rejection. None if there is none."""
    if isinstance(entry, Encoded):
        return None
    if isinstance(entry, Rejected):
        return replace(entry, record=b"", is_native=False) if entry.record else None
    if entry.page and entry.page.html:
        return replace(entry, page=replace(entry.page, html=None))
    reason = (
        f"its features take {len(encode(entry)):,} bytes, too many for a message of the "
        "features topic; raise its max.message.bytes, and send this record again"
    )
    return Rejected(brief(entry.position), brief(entry.url), entry.fetched_at, reason)
