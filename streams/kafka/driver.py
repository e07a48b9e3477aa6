"""Faust's Kafka driver, adapted to run inside another program and to commit only when told.

This is the only file that uses private attributes of aiokafka and Faust. Each use says why, and
tests/streams/kafka/test_driver.py fails if a new version moves one.
"""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from aiokafka import AIOKafkaConsumer, TopicPartition
from faust.transport.consumer import RecordMap
from faust.transport.drivers import aiokafka as driver
from faust.types import TP, Message
from mode.threads import WorkerThread

# Leaving a group takes milliseconds, or the whole request timeout when the broker is gone.
_LEAVE_SECONDS = 1.0


def never_create_topics(consumer: AIOKafkaConsumer) -> None:
    """Make the consumer ask for the metadata of all topics, and never for one by name.

    Asking by name creates the topic, even one just deleted. aiokafka has no option to prevent it.
    """
    update = consumer._client._metadata_update
    consumer._client._metadata_update = lambda cluster, _topics: update(cluster, [])


async def partitions_of(consumer: AIOKafkaConsumer, topic: str) -> set[int]:
    """Ask the brokers for a topic's partitions. A topic that doesn't exist has none."""
    # The public `partitions_for_topic` answers from a cache, and `topics` gives only names.
    cluster = await consumer._client.fetch_all_metadata()
    return cluster.partitions_for_topic(topic) or set()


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

    async def committed(self, tp: TP) -> int | None:
        """Ask the brokers for the group's offset. Faust's public calls give only its own copy."""
        return await self._ensure_consumer().committed(TopicPartition(*tp))  # type: ignore[no-any-return]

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
    """Faust's consumer, changed to deliver messages in bundles and to commit given offsets."""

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

    async def has_commit(self, tp: TP) -> bool:
        """Whether the group has an offset here. aiokafka may be asked only on Faust's thread."""
        thread = cast(_ConsumerThread, self._thread)
        return await thread.call_thread(thread.committed, tp) is not None

    async def commit_offsets(self, offsets: Mapping[TP, int]) -> bool:
        """Commit exactly these offsets. False if a rebalance or a crash prevented it."""
        # The public `commit` works the offsets out from acknowledgements, which are off.
        return await self._commit(offsets)


class Transport(driver.Transport):
    """Faust's aiokafka transport, with the consumer above."""

    Consumer = Consumer
