"""Writing the features topic."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import NoReturn

from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaError, MessageSizeTooLargeError

from formgrove.daemon.ingest.triage import Arrival
from formgrove.daemon.worker.packing import MAX_MESSAGE_BYTES, MIN_MESSAGE_BYTES, pack
from formgrove.streams.kafka_connection import KafkaConnection
from formgrove.streams.kafka_progress import KafkaUnavailable

logger = logging.getLogger(__name__)

_ANSWER_MILLISECONDS = 10_000
_CHECK_EVERY_SECONDS = 5
# What is unsent then was never committed, so it is read again.
_CLOSE_SECONDS = 1


class FeaturesOutlet:
    def __init__(self, connection: KafkaConnection, topic: str, forward_html: bool) -> None:
        self._connection = connection
        self._topic = topic
        self._forward_html = forward_html
        self._limit = MAX_MESSAGE_BYTES
        self._producer: AIOKafkaProducer | None = None
        self._in_use = asyncio.Lock()
        self.problem: str | None = self._stopped_by("Kafka has not answered yet")

    async def publish(self, arrivals: Sequence[Arrival]) -> None:
        """Return once every replica in sync holds them. Raises KafkaUnavailable."""
        async with self._connected() as producer:
            while True:
                try:
                    return await self._send(producer, arrivals)
                except MessageSizeTooLargeError:
                    if self._limit == MIN_MESSAGE_BYTES:
                        raise
                    self._limit = max(self._limit // 2, MIN_MESSAGE_BYTES)
                    logger.warning(
                        "the Kafka topic %s refused a message as too large; now at most %d bytes",
                        *(self._topic, self._limit),
                    )

    async def keep_checking(self) -> NoReturn:
        """So that a fault shows while there is nothing to send, too."""
        while True:
            before = self.problem
            with suppress(KafkaUnavailable):
                async with self._connected() as producer:
                    await producer.client.fetch_all_metadata()
            if self.problem and self.problem != before:
                logger.warning("%s; will keep trying", self.problem)
            await asyncio.sleep(_CHECK_EVERY_SECONDS)

    async def close(self) -> None:
        producer, self._producer = self._producer, None
        if producer:
            with suppress(TimeoutError):
                await asyncio.wait_for(producer.stop(), _CLOSE_SECONDS)
            await producer.client.close()

    async def _send(self, producer: AIOKafkaProducer, arrivals: Sequence[Arrival]) -> None:
        receipts = []
        try:
            for message in pack(arrivals, self._forward_html, self._limit):
                receipts.append(await producer.send(self._topic, message))
            await asyncio.gather(*receipts)
        finally:
            for receipt in receipts:
                receipt.cancel()

    @asynccontextmanager
    async def _connected(self) -> AsyncIterator[AIOKafkaProducer]:
        """After a failure the next use connects afresh, and reads renewed files."""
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
            acks="all", request_timeout_ms=_ANSWER_MILLISECONDS, **options
        )
        await producer.start()
        await producer.partitions_for(self._topic)
        return producer

    def _stopped_by(self, cause: str) -> str:
        return f"features are not reaching the Kafka topic {self._topic}: {cause}"
