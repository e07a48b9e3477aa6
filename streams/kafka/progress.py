"""How far a topic has been read, asked of the brokers and not of a consumer that may be stuck."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any, NamedTuple, TypeAlias

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import KafkaConnectionError, KafkaError

from formgrove.streams.kafka import driver
from formgrove.streams.kafka.positions import Position, Positions, StoredPositions, checksum_of
from formgrove.streams.kafka.settings import KafkaSettings

# Long enough that a busy broker isn't taken for a lost one.
_TIMEOUT_SECONDS = 15.0


class KafkaUnavailable(Exception):
    """The topic can't be read now."""


class PartitionProgress(NamedTuple):
    position: Position | None
    lag: int
    first: int = 0
    end: int = 0
    is_replaced: bool = False
    """Whether the partition no longer holds the messages that were read from it."""


Progress: TypeAlias = Mapping[int, PartitionProgress]
"""By partition."""


async def measure_progress(
    settings: KafkaSettings,
    stored: StoredPositions | None,
    before: Progress,
    to_verify: Positions | None = None,
) -> Progress:
    """Return each partition's position and lag. `before` is the last result.

    The positions are the store's or, without `stored`, the group's. They are checked against the
    partitions' messages, unless `to_verify` gives others to check.
    """
    async with _connected(settings) as client:
        partitions = await _partitions(client, settings)
        positions = await driver.committed_positions(client, partitions)
        positions = await stored(positions) if stored else positions
        firsts = await client.beginning_offsets(partitions)
        ends = await client.end_offsets(partitions)
        progress = {}
        for partition in partitions:
            number, offsets = partition.partition, range(firsts[partition], ends[partition])
            position, earlier = positions.get(number), before.get(number)
            start = max(position.offset if position else 0, offsets.start)
            if earlier and earlier.position == position:
                waiting = await _next_message(client, partition, start, offsets.stop)
                start = waiting.offset if waiting else offsets.stop
            is_idle = earlier and (earlier.position, earlier.end) == (position, offsets.stop)
            read = position if to_verify is None else None if is_idle else to_verify.get(number)
            is_replaced = bool(read and not await _holds(client, partition, offsets, read))
            lag = max(0, offsets.stop - start)
            progress[number] = PartitionProgress(
                position, lag, offsets.start, offsets.stop, is_replaced
            )
        return progress


@asynccontextmanager
async def _connected(settings: KafkaSettings) -> AsyncIterator[AIOKafkaConsumer]:
    """Give a client that never subscribes, and so reads the group's offsets without joining it."""
    connection = settings.connection
    try:
        options = await asyncio.to_thread(connection.client_options)
    except ValueError as error:
        raise KafkaUnavailable(str(error)) from None
    client = AIOKafkaConsumer(
        **options,
        group_id=settings.group,
        enable_auto_commit=False,
        auto_offset_reset="earliest",
        isolation_level="read_committed",
        fetch_max_wait_ms=20,
        max_partition_fetch_bytes=1,  # A broker then sends one batch of messages.
    )
    driver.never_create_topics(client)
    try:
        async with asyncio.timeout(_TIMEOUT_SECONDS):
            await client.start()
            yield client
    except (KafkaConnectionError, OSError):
        raise KafkaUnavailable(await connection.diagnose()) from None
    except KafkaError as error:
        raise KafkaUnavailable(f"Kafka at {connection.brokers} answers {error}") from None
    finally:
        # `stop` can raise the cancellation of one of its own tasks, or wait for a lost broker.
        with suppress(TimeoutError):
            async with asyncio.timeout(1):
                await asyncio.gather(client.stop(), return_exceptions=True)
        await driver.close_connections(client)


async def _partitions(client: AIOKafkaConsumer, settings: KafkaSettings) -> list[TopicPartition]:
    topic, connection = settings.topic, settings.connection
    if numbers := await driver.partitions_of(client, topic):
        return [TopicPartition(topic, number) for number in numbers]
    hidden = ", or this login may not see it" if connection.sasl or connection.cert else ""
    raise KafkaUnavailable(
        f"the Kafka topic {topic} does not exist yet at {connection.brokers}{hidden}"
    )


async def _holds(
    client: AIOKafkaConsumer, partition: TopicPartition, offsets: range, read: Position
) -> bool:
    """Whether the message before a position is the one that was read, as far as Kafka can show.

    One that compaction removed counts as another, since reading again is the safe mistake.
    """
    if read.offset - 1 not in offsets or not read.checksum.isdigit():
        return read.offset <= offsets.stop
    found = await _next_message(client, partition, read.offset - 1, read.offset)
    return bool(found) and read == (found.offset + 1, checksum_of(found.key, found.value))


async def _next_message(
    client: AIOKafkaConsumer, partition: TopicPartition, start: int, end: int
) -> Any:
    """Return the first real message from `start` on, or None if there is none before `end`.

    Transaction markers and aborted messages take up offsets, but no consumer gets them.
    """
    if start < end:
        client.assign([partition])
        client.seek(partition, start)
        while await client.position(partition) < end:
            if found := await client.getmany(timeout_ms=20, max_records=1):
                return found[partition][0]
    return None


class StallClock:
    """How long a partition has had messages waiting, with none taken.

    >>> clock = StallClock()
    >>> clock.add({0: PartitionProgress(Position(5), lag=1)}, seconds=9)
    0.0
    >>> clock.add({0: PartitionProgress(Position(5), lag=2)}, seconds=3)
    3.0
    >>> clock.add({0: PartitionProgress(Position(6), lag=1)}, seconds=3)
    0.0
    """

    def __init__(self) -> None:
        self._waits: dict[tuple[int, Position | None], float] = {}

    def add(self, progress: Progress, seconds: float) -> float:
        """Count the seconds since the last call, and give the longest wait."""
        waiting = [
            (number, partition.position) for number, partition in progress.items() if partition.lag
        ]
        self._waits = {
            key: self._waits[key] + seconds if key in self._waits else 0.0 for key in waiting
        }
        return max(self._waits.values(), default=0.0)
