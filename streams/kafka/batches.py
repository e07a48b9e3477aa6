"""Kafka messages, gathered into bounded batches of records."""

from collections.abc import Iterable, Iterator
from http import HTTPStatus
from io import BytesIO
from urllib.parse import unquote_plus

from faust.types import Message
from msgspec.structs import replace

from formgrove.streams.formats.detection import read_stream
from formgrove.streams.formats.json.mapping import FieldMapping
from formgrove.streams.records import CrawlRecord, Record, weight

BATCH_RECORDS = 256
BATCH_BYTES = 8 * 1024 * 1024


def read_batches(
    messages: Iterable[Message], fields: FieldMapping | None = None
) -> Iterator[list[Record]]:
    """Decode messages into batches of records, bounded in number and in bytes.

    The messages' own sizes are no bound, since one may be compressed or hold many records.
    """
    batch: list[Record] = []
    total = 0
    for message in messages:
        for record in _read_message(message, fields):
            size = weight(record)
            if batch and (len(batch) == BATCH_RECORDS or total + size > BATCH_BYTES):
                yield batch
                batch, total = [], 0
            batch.append(record)
            total += size
    if batch:
        yield batch


def position_of(message: Message) -> str:
    return f"topic {message.topic}, partition {message.partition}, offset {message.offset}"


def date_of(message: Message) -> float | None:
    # A message with no timestamp has a negative one.
    return message.timestamp if (message.timestamp or 0) > 0 else None


def _read_message(message: Message, fields: FieldMapping | None) -> Iterator[Record]:
    """Yield a message's records. One with no value says that the URL in its key is gone."""
    name, sent_at = position_of(message), date_of(message)
    if message.value is None:
        # A JSON key serializer puts the URL in quotes.
        key = (message.key or b"").decode(errors="replace").strip('"')
        if key.lower().startswith(("http%3a", "https%3a")):  # As ACHE writes its keys.
            key = unquote_plus(key)
        if key.lower().startswith(("http://", "https://")):
            gone = HTTPStatus.GONE.value
            yield CrawlRecord(url=key, status=gone, fetched_at=sent_at, position=name)
        return
    for record in read_stream(BytesIO(message.value), name, fields=fields):
        if record.fetched_at is None:
            record = replace(record, fetched_at=sent_at)
        yield replace(record, position=record.position.removesuffix(", line 1"))
