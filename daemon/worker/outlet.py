"""Writing the features topic."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import NoReturn

from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaError, MessageSizeTooLargeError, UnknownError

from formgrove.daemon.inlets.features.messages import Entry, pack, seal, shrunk
from formgrove.streams import MAX_RECORD_BYTES
from formgrove.streams.kafka.connection import KafkaConnection
from formgrove.streams.kafka.driver import never_create_topics, require_topic
from formgrove.streams.kafka.progress import KafkaUnavailable

logger = logging.getLogger(__name__)

_ANSWER_MILLISECONDS = 10_000
_CHECK_EVERY_SECONDS = 5
# What is unsent then was never committed, so it is read again.
_CLOSE_SECONDS = 1


class FeaturesOutlet:
    """The Kafka producer that publishes a worker's entries."""

    def __init__(self, connection: KafkaConnection, topic: str) -> None:
        self._connection = connection
        self._topic = topic
        self._producer: AIOKafkaProducer | None = None
        self._in_use = asyncio.Lock()
        self.problem: str | None = self._stopped_by("Kafka has not answered yet")

    async def publish(self, entries: Sequence[Entry]) -> list[Entry]:
        """Give each entry as it was sent, once every replica in sync holds them all."""
        sent = []
        async with self._connected() as producer:
            for packed in pack(entries):
                sent += await self._send(producer, packed)
        return sent

    async def keep_checking(self) -> NoReturn:
        """Check the brokers regularly, so that a fault shows even with nothing to send."""
        logged = self.problem
        while True:
            with suppress(KafkaUnavailable):
                async with self._connected() as producer:
                    await require_topic(producer, self._topic)
            if self.problem != logged:
                if logged := self.problem:
                    logger.warning("%s; will keep trying", logged)
                else:
                    logger.info("connected to the Kafka topic %s", self._topic)
            await asyncio.sleep(_CHECK_EVERY_SECONDS)

    async def close(self) -> None:
        producer, self._producer = self._producer, None
        if producer:
            with suppress(TimeoutError):
                async with asyncio.timeout(_CLOSE_SECONDS):
                    await producer.stop()
            await producer.client.close()

    async def _send(self, producer: AIOKafkaProducer, entries: list[Entry]) -> list[Entry]:
        """Send entries as one message, splitting or shrinking them if it is too large.

        Each topic has a limit of its own, and only trying tells.
        """
        try:
            await producer.send_and_wait(self._topic, seal(entries))
        except MessageSizeTooLargeError:
            if half := len(entries) // 2:
                first = await self._send(producer, entries[:half])
                return first + await self._send(producer, entries[half:])
            if smaller := shrunk(entries[0]):
                return await self._send(producer, [smaller])
            raise ValueError("it refuses the smallest message; raise max.message.bytes") from None
        except UnknownError:  # aiokafka has no name for the broker's answer.
            raise ValueError("it refuses the message, as a compacted topic would") from None
        return entries

    @asynccontextmanager
    async def _connected(self) -> AsyncIterator[AIOKafkaProducer]:
        """Give the producer, connecting if need be.

        After a failure the next use connects afresh, and reads renewed files.
        """
        async with self._in_use:
            try:
                yield self._producer or await self._connect()
            except (KafkaError, OSError, ValueError) as error:
                await self.close()
                self.problem = self._stopped_by(await self._connection.explain(error))
                raise KafkaUnavailable(self.problem) from error
            self.problem = None

    async def _connect(self) -> AIOKafkaProducer:
        options = await asyncio.to_thread(self._connection.client_options)
        self._producer = producer = AIOKafkaProducer(
            acks="all",
            request_timeout_ms=_ANSWER_MILLISECONDS,
            # So that a rejected record fits if the crawl topic could hold it.
            compression_type="zstd",
            max_request_size=MAX_RECORD_BYTES,
            **options,
        )
        never_create_topics(producer)
        try:
            await producer.start()
            await require_topic(producer, self._topic)
        except asyncio.CancelledError:
            await self.close()  # Or the next use would take it for connected.
            raise
        return producer

    def _stopped_by(self, cause: str) -> str:
        return f"features are not reaching the Kafka topic {self._topic}: {cause}"
