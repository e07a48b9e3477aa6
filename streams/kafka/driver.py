"""Faust's Kafka driver, adapted to run inside another program and to start and commit where told.

This is the only file that uses private attributes of aiokafka and Faust. Each use says why, and
tests/streams/kafka/test_driver.py fails if a new version moves one.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.errors import KafkaError, UnknownTopicOrPartitionError
from faust.transport.consumer import RecordMap
from faust.transport.drivers import aiokafka as driver
from faust.types import TP, Message
from mode.threads import WorkerThread

from formgrove.streams.kafka.positions import Position, Positions

# Leaving a group takes milliseconds, or the whole request timeout when the broker is gone.
_LEAVE_SECONDS = 1.0


def never_create_topics(user: AIOKafkaConsumer | AIOKafkaProducer) -> None:
    """Make a consumer or producer ask for the metadata of all topics, and never for one by name.

    Asking by name creates the topic, even one just deleted. aiokafka has no option to prevent it.
    """
    client = _client_of(user)
    update = client._metadata_update
    client._metadata_update = lambda cluster, _topics: update(cluster, [])


async def partitions_of(user: AIOKafkaConsumer | AIOKafkaProducer, topic: str) -> set[int]:
    """Ask the brokers for a topic's partitions. A topic that doesn't exist has none."""
    # The public `partitions_for_topic` answers from a cache, and `topics` gives only names.
    cluster = await _client_of(user).fetch_all_metadata()
    return cluster.partitions_for_topic(topic) or set()


async def require_topic(producer: AIOKafkaProducer, topic: str) -> None:
    if not await partitions_of(producer, topic):
        raise UnknownTopicOrPartitionError


def _client_of(user: AIOKafkaConsumer | AIOKafkaProducer) -> Any:
    return user.client if isinstance(user, AIOKafkaProducer) else user._client


async def committed_positions(
    consumer: AIOKafkaConsumer, partitions: list[TopicPartition]
) -> Positions:
    """Ask the brokers for the group's commits. The public `committed` leaves out their metadata."""
    commits = await consumer._coordinator.fetch_committed_offsets(partitions)
    return {tp.partition: Position(c.offset, c.metadata or "") for tp, c in commits.items()}


async def close_connections(consumer: AIOKafkaConsumer) -> None:
    """Close the consumer's sockets. Its public `stop` leaves them open if it is cut short."""
    await consumer._client.close()


class _Thread(WorkerThread):
    """The consumer's thread, which neither blocks the program's exit nor prints its errors."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.daemon = True  # A stuck consumer must not keep the process from exiting.

    def run(self) -> None:
        # The error has already crashed the app, and the inlet reports it from there.
        with suppress(Exception, asyncio.CancelledError):
            super().run()

    def stop(self) -> None:
        """Don't wait for the thread as Faust does: that blocks the program's event loop."""


class _ConsumerThread(driver.AIOKafkaConsumerThread):
    """The part of Faust that owns the aiokafka consumer, and runs in the consumer's thread."""

    Worker = _Thread

    def _create_consumer(self, loop: asyncio.AbstractEventLoop) -> AIOKafkaConsumer:
        """Adjust the consumer before it starts. Faust has no public hook or setting for this."""
        consumer = super()._create_consumer(loop)
        # Faust reads aborted transactions too, unless it writes transactions itself.
        consumer._isolation_level = "read_committed"
        never_create_topics(consumer)
        return consumer

    async def assign(self, partitions: list[TopicPartition]) -> None:
        self._ensure_consumer().assign(partitions)

    async def commit_positions(self, positions: Positions) -> None:
        consumer = self._ensure_consumer()
        assigned = (tp for tp in consumer.assignment() if tp.partition in positions)
        with suppress(KafkaError):  # At worst, messages are read again.
            await consumer.commit({tp: positions[tp.partition] for tp in assigned})

    def on_crash(self, msg: str, *fmt: Any, **kwargs: Any) -> None:
        """Log what Faust would print, with its traceback, on standard error."""
        self.log.exception(msg.format(*fmt))

    async def on_thread_stop(self) -> None:
        # With the broker gone, aiokafka's stop can raise the cancellation of one of its own tasks.
        # Faust would then never learn that this thread has ended.
        with suppress(Exception, asyncio.CancelledError):
            await asyncio.wait_for(super().on_thread_stop(), _LEAVE_SECONDS)
        if self._consumer is not None:  # Faust has no public way to the aiokafka consumer.
            await close_connections(self._consumer)


class Consumer(driver.Consumer):
    """Faust's consumer, changed to deliver messages in bundles, and to use given positions."""

    _thread: _ConsumerThread
    own_partitions: list[TopicPartition]
    """What to read without joining the group. With none, the group shares the partitions out."""
    find_starts: Callable[[set[int]], Awaitable[Positions]]
    """Says where to start in the partitions that have just been assigned."""

    async def subscribe(self, topics: Iterable[str]) -> None:
        """Join the group, or else take `own_partitions` as if the group had assigned them."""
        if not self.own_partitions:
            await super().subscribe(topics)
            return
        await self._thread.call_thread(self._thread.assign, self.own_partitions)
        # Faust handles an assignment only once this call has returned.
        self.add_future(self.on_partitions_assigned({TP(*tp) for tp in self.own_partitions}))

    async def seek_to_committed(self) -> Mapping[TP, int]:
        """Move to where `find_starts` says. Faust calls this after each assignment."""
        assigned = self.assignment()
        starts = await self.find_starts({tp.partition for tp in assigned})
        offsets = {TopicPartition(*tp): starts[tp.partition].offset for tp in assigned}
        await self.seek_wait(offsets)
        return offsets

    def _new_consumer_thread(self) -> driver.AIOKafkaConsumerThread:
        """Use our subclass. Faust names its own here, and has no setting for it."""
        return _ConsumerThread(self, loop=self.loop, beacon=self.beacon)

    async def _getmany(self, active_partitions: set[TP] | None, timeout: float) -> RecordMap:
        """Fetch, and wrap each partition's messages in one message, a bundle.

        Faust spends two tasks on each message, and its public `getmany` has split them already.
        """
        fetched = await super()._getmany(active_partitions, timeout)
        # Faust drops whatever lies below the offset that it has read to, though a truncated
        # partition gives new messages there. A true repeat is only a replay.
        self._read_offset.clear()
        return {tp: [replace(run[-1], value=run)] for tp, run in fetched.items() if run}

    def unbundle(self, bundle: Message) -> list[Message]:
        """Return a bundle's messages, converted by the private method that Faust itself uses."""
        return [self._to_message(bundle.tp, record) for record in cast(list[Any], bundle.value)]

    def on_buffer_full(self, tp: TP) -> None:
        """Don't pause: a full buffer already blocks the fetcher, and each pause costs a second."""

    async def commit_positions(self, positions: Positions) -> None:
        """Commit to the group. Faust's `commit` works from acknowledgements, which are off."""
        await self._thread.call_thread(self._thread.commit_positions, positions)


class Transport(driver.Transport):
    """Faust's aiokafka transport, with the consumer above."""

    Consumer = Consumer
