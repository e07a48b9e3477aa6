"""Sending crawl records to a daemon, to be stored or only classified."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeAlias

from formgrove.daemon.answers.assignments import Result
from formgrove.daemon.api.budget import MIB
from formgrove.daemon.client.http import Client, Say
from formgrove.streams import BadRecord, CrawlRecord, Record, to_native
from formgrove.streams.limits import FEW_RECORDS

AnyRecord: TypeAlias = Record | Mapping[str, object]

BATCH_RECORDS = 256
BATCH_BYTES = 8 * MIB


def store_records(client: Client, records: Iterable[AnyRecord], say: Say) -> Iterator[Result]:
    return _send(client, "/v1/pages", records, BATCH_RECORDS, say)


def classify_records(client: Client, records: Iterable[AnyRecord], say: Say) -> Iterator[Result]:
    """Ask about a few at a time, since the daemon encodes the sources of small requests only."""
    return _send(client, "/v1/classify", records, FEW_RECORDS, say)


def _send(
    client: Client, path: str, records: Iterable[AnyRecord], most: int, say: Say
) -> Iterator[Result]:
    """Yield each record's result, in order. One that could not be read becomes a dead letter."""
    if isinstance(records, Mapping | CrawlRecord):
        raise TypeError("give a list of records, even for one")
    lines: list[bytes] = []
    size = 0
    for record in records:
        if len(lines) >= most or size >= BATCH_BYTES:
            yield from client.post_pages(b"".join(lines), say, path)
            lines, size = [], 0
        lines.append(_line(record))
        size += len(lines[-1])
    if lines:
        yield from client.post_pages(b"".join(lines), say, path)


def _line(record: AnyRecord) -> bytes:
    if isinstance(record, CrawlRecord | BadRecord):
        return to_native(record)
    if not isinstance(record, Mapping):
        raise TypeError(f"a record is a dict or a CrawlRecord, not {type(record).__name__}")
    return json.dumps(dict(record)).encode() + b"\n"
