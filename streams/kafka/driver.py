"""Faust's Kafka driver, changed where it assumes that the process is its own."""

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
    """Make it ask about all topics. Asking by name creates one, even one just deleted."""
    update = consumer._client._metadata_update
    consumer._client._metadata_update = lambda cluster, _topics: update(cluster, [])


class _Thread(WorkerThread):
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
    Worker = _Thread

    def _create_consumer(self, loop: asyncio.AbstractEventLoop) -> AIOKafkaConsumer:
        consumer = super()._create_consumer(loop)
        # Faust reads aborted transactions too, unless it writes transactions itself.
        consumer._isolation_level = "read_committed"
        never_create_topics(consumer)
        return consumer

    async def committed(self, tp: TP) -> int | None:
        return await self._ensure_consumer().committed(TopicPartition(*tp))  # type: ignore[no-any-return]

    def on_crash(self, msg: str, *fmt: Any, **kwargs: Any) -> None:
        """Log what Faust would print, with its traceback, on standard error."""
        self.log.exception(msg.format(*fmt))

    async def on_thread_stop(self) -> None:
        # With the broker gone, aiokafka's stop can raise the cancellation of one of its own tasks.
        # Faust would then never learn that this thread has ended.
        with suppress(Exception, asyncio.CancelledError):
            await asyncio.wait_for(super().on_thread_stop(), _LEAVE_SECONDS)
        if self._consumer is not None:
            await self._consumer._client.close()


class Consumer(driver.Consumer):
    def _new_consumer_thread(self) -> driver.AIOKafkaConsumerThread:
        return _ConsumerThread(self, loop=self.loop, beacon=self.beacon)

    async def _getmany(self, active_partitions: set[TP] | None, timeout: float) -> RecordMap:
        """Hand Faust each partition's messages as one, since it spends two tasks on each."""
        fetched = await super()._getmany(active_partitions, timeout)
        return {tp: [replace(run[-1], value=run)] for tp, run in fetched.items() if run}

    def unbundle(self, bundle: Message) -> list[Message]:
        return [self._to_message(bundle.tp, record) for record in cast(list[Any], bundle.value)]

    def on_buffer_full(self, tp: TP) -> None:
        """Don't pause: a full buffer already blocks the fetcher, and each pause costs a second."""

    async def has_commit(self, tp: TP) -> bool:
        thread = cast(_ConsumerThread, self._thread)
        return await thread.call_thread(thread.committed, tp) is not None

    async def commit_offsets(self, offsets: Mapping[TP, int]) -> bool:
        """Commit exactly these offsets. False if a rebalance or a crash prevented it."""
        return await self._commit(offsets)


class Transport(driver.Transport):
    Consumer = Consumer
