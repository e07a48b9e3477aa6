"""The daemon's end of the features topic: arrivals and meanings, from untrusted messages."""

from collections import deque
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import aclosing, suppress

from faust.types import Message
from msgspec import Raw

from formgrove.daemon.ingest.triage import Arrival
from formgrove.daemon.inlets.features import checker
from formgrove.daemon.inlets.features.entries import arrival_of
from formgrove.daemon.inlets.features.meaning_receiver import MeaningReceiver
from formgrove.daemon.inlets.features.messages import (
    MAX_MESSAGE_BYTES,
    Encoded,
    Foreign,
    Versions,
    is_newer,
    read_entry,
    read_header,
    split_entries,
)
from formgrove.daemon.processes.children import Child, ChildLost, RequestFailed
from formgrove.streams import BadRecord
from formgrove.streams.inlet import Batch, Inlet
from formgrove.streams.kafka.batches import date_of, position_of
from formgrove.streams.kafka.progress import KafkaUnavailable
from formgrove.streams.limits import MAX_RAW_BYTES


def read_messages(messages: list[Message]) -> Iterator[list[Message]]:
    """Group messages into batches of bounded size.

    One from a later release starts a new batch, since it must wait and those before it need not.
    """
    batch: list[Message] = []
    size = 0
    for message in messages:
        value = message.value or b""
        if batch and (is_newer(value) or size + len(value) > MAX_MESSAGE_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(message)
        size += len(value)
    if batch:
        yield batch


class FeaturesInlet(Inlet):
    """Yields the pages in workers' messages, once a child process has checked them.

    The messages' meanings are handed over after their pages are stored.
    """

    def __init__(self, reader: Inlet, receiver: MeaningReceiver, timeout: float) -> None:
        self._reader = reader
        self._receiver = receiver
        self._timeout = timeout
        self._checker = Child(checker.__name__, list[str | None])
        self._meanings: deque[list[Encoded]] = deque()

    async def batches(self) -> AsyncGenerator[Batch, None]:
        try:
            async with aclosing(self._reader.batches()) as batches:
                async for messages, position in batches:
                    contents = await self.retry(self._unpack_all, messages)
                    self._meanings.append([c for c in contents if isinstance(c, Encoded)])
                    yield Batch([c for c in contents if isinstance(c, Arrival)], position)
        finally:
            await self._checker.stop()

    async def acknowledge(self, batch: Batch) -> None:
        fetches = [arrival.fetch for arrival in batch.records if arrival.fetch]
        await self._receiver.receive(self._meanings.popleft(), fetches)
        await self._reader.acknowledge(batch)

    def report(self, error: Exception) -> None:
        self._reader.report(error)

    async def _unpack_all(self, messages: Sequence[Message]) -> list[Arrival | Encoded]:
        return [content for message in messages for content in await self._unpack(message)]

    async def _unpack(self, message: Message) -> list[Arrival | Encoded]:
        value = message.value or b""
        try:
            versions = read_header(value)
        except ValueError as fault:
            # A crawl record that was sent to the wrong topic can be replayed.
            keep = isinstance(fault, Foreign) and len(value) <= MAX_RAW_BYTES
            return [_rejected(message, str(fault), raw=value if keep else b"")]
        if is_newer(value):
            raise KafkaUnavailable(
                f"the message at {position_of(message)} is from a later release's worker, "
                "and waits there; upgrade the daemon"
            )
        try:
            faults = await self._check(value)
        except RequestFailed as fault:
            return [_rejected(message, str(fault))]
        return [
            _rejected_entry(message, index, raw, fault) if fault else _valid_entry(raw, versions)
            for index, (raw, fault) in enumerate(zip(split_entries(value), faults, strict=True))
        ]

    async def _check(self, message: bytes) -> list[str | None]:
        # The process may have been killed through no fault of this message.
        for _ in range(2):
            await self._checker.start()  # If this fails, the batch is tried again.
            try:
                return await self._checker.ask(message, self._timeout)
            except ChildLost as error:
                loss = str(error)
        raise RequestFailed(f"checking the worker's message {loss}")


def _valid_entry(raw: Raw, versions: Versions) -> Arrival | Encoded:
    entry = read_entry(raw)
    return entry if isinstance(entry, Encoded) else arrival_of(entry, versions)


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
