"""The daemon's end of the features topic: arrivals and meanings, from untrusted messages."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from faust.types import Message
from msgspec import Raw

from formgrove.daemon.assign.matches import PrecomputedAssignment
from formgrove.daemon.ingest.pipeline import Pipeline
from formgrove.daemon.ingest.triage import Arrival
from formgrove.daemon.inlets.features import checker
from formgrove.daemon.inlets.features.entries import arrival_of
from formgrove.daemon.inlets.features.messages import (
    Encoded,
    Foreign,
    Versions,
    is_newer,
    read_entry,
    read_header,
    split_entries,
)
from formgrove.daemon.inlets.features.packing import MAX_MESSAGE_BYTES
from formgrove.daemon.processes.children import Child, ChildLost, RequestFailed
from formgrove.streams import BadRecord
from formgrove.streams.kafka.batches import date_of, position_of
from formgrove.streams.kafka.progress import KafkaUnavailable
from formgrove.streams.limits import MAX_RAW_BYTES


class FeaturesMessage(NamedTuple):
    """A Kafka message with its decoded header, or the error from decoding that."""

    message: Message
    header: Versions | ValueError

    @property
    def is_newer(self) -> bool:
        return isinstance(self.header, Versions) and is_newer(self.header)


def read_messages(messages: list[Message]) -> Iterator[list[FeaturesMessage]]:
    """Group messages into batches of bounded size.

    One from a later release starts a new batch, since it must wait and those before it need not.
    """
    batch: list[FeaturesMessage] = []
    size = 0
    for message in messages:
        value = message.value or b""
        try:
            item = FeaturesMessage(message, read_header(value))
        except ValueError as fault:
            item = FeaturesMessage(message, fault)
        if batch and (item.is_newer or size + len(value) > MAX_MESSAGE_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(item)
        size += len(value)
    if batch:
        yield batch


class FeaturesIntake:
    """Turns workers' messages into arrivals and meanings, once a child process has checked them."""

    def __init__(self, pipeline: Pipeline, store_folder: Path, timeout: float) -> None:
        self._pipeline = pipeline
        self._timeout = timeout
        self._checker = Child(checker.__name__, list[checker.Finding])
        self._store_folder = bytes(store_folder)
        self._in_turn = asyncio.Lock()

    async def unpack(self, batch: list[FeaturesMessage]) -> list[Arrival | Encoded]:
        contents = []
        async with self._in_turn:
            for item in batch:
                contents += await self._unpack(item)
        return [self._pipeline.admit(c) if isinstance(c, Arrival) else c for c in contents]

    async def close(self) -> None:
        await self._checker.stop()

    async def _unpack(self, item: FeaturesMessage) -> list[Arrival | Encoded]:
        message, header = item
        value = message.value or b""
        if isinstance(header, ValueError):
            # A crawl record that was sent to the wrong topic can be replayed.
            keep = isinstance(header, Foreign) and len(value) <= MAX_RAW_BYTES
            return [_rejected(message, str(header), raw=value if keep else b"")]
        if item.is_newer:
            raise KafkaUnavailable(
                f"the message at {position_of(message)} is from a later release's worker, "
                "and waits there; upgrade the daemon"
            )
        try:
            findings = await self._check(checker.CheckRequest(value, self._store_folder))
        except RequestFailed as fault:
            return [_rejected(message, str(fault))]
        return [
            _rejected_entry(message, index, raw, finding)
            if isinstance(finding, str)
            else _valid_entry(raw, header, finding)
            for index, (raw, finding) in enumerate(zip(split_entries(value), findings, strict=True))
        ]

    async def _check(self, request: checker.CheckRequest) -> list[checker.Finding]:
        # The process may have been killed through no fault of this message.
        for _ in range(2):
            try:
                await self._checker.start()  # If this fails, the batch is tried again.
                try:
                    return await self._checker.ask(request, self._timeout)
                except ChildLost as error:
                    loss = str(error)
            except asyncio.CancelledError:
                await self._checker.stop()  # Or its answer would be taken for the next message's.
                raise
        raise RequestFailed(f"checking the worker's message {loss}")


def _valid_entry(
    raw: Raw, versions: Versions, precomputed: PrecomputedAssignment | None
) -> Arrival | Encoded:
    entry = read_entry(raw)
    return entry if isinstance(entry, Encoded) else arrival_of(entry, versions, precomputed)


def _rejected_entry(message: Message, index: int, raw: Raw, fault: str) -> Arrival:
    url = None
    with suppress(ValueError):
        url = read_entry(raw).url
    reason = f"the worker's entry is damaged: {fault}"
    return _rejected(message, reason, suffix=f", entry {index + 1}", url=url)


def _rejected(
    message: Message, reason: str, *, suffix: str = "", url: str | None = None, raw: bytes = b""
) -> Arrival:
    position, date = position_of(message) + suffix, date_of(message)
    record = BadRecord(reason=reason, position=position, url=url, raw=raw, fetched_at=date)
    return Arrival(record, 0, reason=reason)
