"""Arrivals, packed into as few messages as a limit of size allows."""

import logging
from collections.abc import Iterator, Sequence

from msgspec.msgpack import encode

from formgrove.daemon.ingest.triage import Arrival
from formgrove.daemon.worker.entries import entry_of, rejection_of
from formgrove.daemon.worker.messages import Rejected, seal

logger = logging.getLogger(__name__)

MAX_MESSAGE_BYTES = 1_000_000
"""With Kafka's own framing, this stays under a broker's default limit of 1 MiB."""
MIN_MESSAGE_BYTES = 8_000
"""Any rejection fits in this."""
_FRAMING_BYTES = 32


def pack(arrivals: Sequence[Arrival], forward_html: bool, limit: int) -> Iterator[bytes]:
    """An arrival that can't be made to fit is rejected, in place."""
    room = limit - _FRAMING_BYTES
    entries: list[bytes] = []
    size = 0
    for arrival in arrivals:
        entry = _fitted(arrival, forward_html, room)
        if size + len(entry) > room:
            yield seal(entries)
            entries, size = [], 0
        entries.append(entry)
        size += len(entry)
    if entries:
        yield seal(entries)


def _fitted(arrival: Arrival, forward_html: bool, room: int) -> bytes:
    entry = entry_of(arrival, forward_html)
    if len(encoded := encode(entry)) <= room:
        return encoded
    if not isinstance(entry, Rejected):
        if entry.page:
            entry.page.html = None
        if len(encoded := encode(entry)) <= room:
            logger.warning("%s goes without its HTML, which fits in no message", entry.position)
            return encoded
        arrival.reject(
            f"its features take {len(encoded):,} bytes, and a message holds {room:,}; "
            "send this record to the daemon itself"
        )
        return _fitted(arrival, forward_html, room)
    return encode(rejection_of(arrival.record, arrival.reason))
