"""How far a group has read, asked of the brokers and not of a consumer that may be stuck."""

import asyncio
import logging
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple, TypeAlias

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import KafkaConnectionError, KafkaError

from formgrove.streams.kafka.driver import close_connections, never_create_topics, partitions_of
from formgrove.streams.kafka.settings import KafkaSettings

logger = logging.getLogger(__name__)

# Long enough that a busy broker isn't taken for a lost one.
_TIMEOUT_SECONDS = 15.0


class KafkaUnavailable(Exception):
    """The topic can't be read now."""


class TopicReplaced(KafkaUnavailable):
    """The topic was deleted and created again, so the group's offsets no longer apply."""

    def __init__(self) -> None:
        super().__init__("the Kafka topic was deleted and created again, so it is read afresh")


class PartitionProgress(NamedTuple):
    committed: int | None
    lag: int
    first: int = 0
    end: int = 0


Progress: TypeAlias = Mapping[int, PartitionProgress]
"""By partition."""


async def measure_progress(settings: KafkaSettings, before: Progress) -> Progress:
    """Return each partition's committed offset and lag. `before` is the last result."""
    connection = settings.connection
    try:
        options = await asyncio.to_thread(connection.client_options)
    except ValueError as error:
        raise KafkaUnavailable(str(error)) from None
    # It never subscribes, so it reads the group's offsets without joining the group.
    client = AIOKafkaConsumer(
        **options,
        group_id=settings.group,
        enable_auto_commit=False,
        auto_offset_reset="earliest",
        isolation_level="read_committed",
        fetch_max_wait_ms=100,
    )
    never_create_topics(client)
    try:
        async with asyncio.timeout(_TIMEOUT_SECONDS):
            await client.start()
            return await _measure(client, settings, before)
    except (KafkaConnectionError, OSError):
        raise KafkaUnavailable(await connection.diagnose()) from None
    except KafkaError as error:
        raise KafkaUnavailable(f"Kafka at {connection.brokers} answers {error}") from None
    finally:
        await _close(client)


async def _measure(client: AIOKafkaConsumer, settings: KafkaSettings, before: Progress) -> Progress:
    topic, connection = settings.topic, settings.connection
    numbers = await partitions_of(client, topic)
    if not numbers:
        hidden = ", or this login may not see it" if connection.sasl or connection.cert else ""
        raise KafkaUnavailable(
            f"the Kafka topic {topic} does not exist yet at {connection.brokers}{hidden}"
        )
    partitions = [TopicPartition(topic, number) for number in numbers]
    commits = await asyncio.gather(*map(client.committed, partitions))
    firsts, ends = await client.beginning_offsets(partitions), await client.end_offsets(partitions)
    progress = {}
    for partition, committed in zip(partitions, commits, strict=True):
        first, end = firsts[partition], ends[partition]
        if committed is not None and committed > end:
            await _rewind(client, partition, committed, first)
            committed = first
        start = max(committed or 0, first)
        earlier = before.get(partition.partition)
        if start < end and earlier and earlier.committed == committed:
            start = await _next_message(client, partition, start, end)
        progress[partition.partition] = PartitionProgress(
            committed, max(0, end - start), first, end
        )
    return progress


async def _rewind(
    client: AIOKafkaConsumer, partition: TopicPartition, committed: int, first: int
) -> None:
    """Move the group back to the start of a partition that was truncated or restored.

    Kafka allows that only while the group has no members. A member finds out when it fetches.
    """
    client.assign([partition])
    with suppress(KafkaError):
        await client.commit({partition: first})
        logger.warning(
            "partition %d of the Kafka topic %s ends before the group's offset %d, "
            "so it is read again from its start",
            *(partition.partition, partition.topic, committed),
        )


async def _next_message(
    client: AIOKafkaConsumer, partition: TopicPartition, start: int, end: int
) -> int:
    """Return the offset of the first real message from `start` on, or else `end`.

    Transaction markers and aborted messages take up offsets, but no consumer gets them.
    """
    client.assign([partition])
    client.seek(partition, start)
    while await client.position(partition) < end:
        if found := await client.getmany(timeout_ms=20, max_records=1):
            return int(found[partition][0].offset)
    return end


async def _close(client: AIOKafkaConsumer) -> None:
    # aiokafka's stop can raise the cancellation of one of its own tasks, or wait for a lost broker.
    with suppress(TimeoutError):
        async with asyncio.timeout(1):
            await asyncio.gather(client.stop(), return_exceptions=True)
    await close_connections(client)


class StallClock:
    """How long a partition has had messages waiting with no commit.

    >>> clock = StallClock()
    >>> clock.add({0: PartitionProgress(committed=5, lag=1)}, seconds=9)
    0.0
    >>> clock.add({0: PartitionProgress(committed=5, lag=2)}, seconds=3)
    3.0
    >>> clock.add({0: PartitionProgress(committed=6, lag=1)}, seconds=3)
    0.0
    """

    def __init__(self) -> None:
        self._waits: dict[tuple[int, int | None], float] = {}

    def add(self, progress: Progress, seconds: float) -> float:
        """Count the seconds since the last call, and give the longest wait."""
        waiting = [
            (number, partition.committed) for number, partition in progress.items() if partition.lag
        ]
        self._waits = {
            key: self._waits[key] + seconds if key in self._waits else 0.0 for key in waiting
        }
        return max(self._waits.values(), default=0.0)
