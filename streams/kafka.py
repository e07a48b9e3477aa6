"""The Kafka inlet: a topic's messages go to a sink, at least once each."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator
from itertools import count
from typing import NoReturn

from aiokafka import AIOKafkaConsumer
from aiokafka.errors import KafkaError
from faust.types import Message

from formgrove.streams.kafka_app import TopicReader
from formgrove.streams.kafka_batches import read_batches
from formgrove.streams.kafka_settings import KafkaSettings
from formgrove.streams.records import Record

__all__ = ["KafkaInlet", "KafkaSettings"]

logger = logging.getLogger(__name__)

# Faust waits for a lost broker in silence, so the inlet asks for itself.
_CHECK_EVERY_SECONDS = 5.0
# Long enough that a busy broker isn't taken for a lost one.
_CHECK_TIMEOUT_SECONDS = 15.0
_NOT_RUNNING = "the Kafka inlet is not running"


class _Unavailable(Exception):
    """The topic can't be read now."""


class KafkaInlet:
    """Reads a topic on the running event loop, and hands batches of records to `sink`.

    Offsets are committed only after `sink` returns. If it raises, it gets the same batch again.
    It can be cancelled part-way, and then that batch is read again later.
    """

    def __init__(
        self, settings: KafkaSettings, sink: Callable[[list[Record]], Awaitable[object]]
    ) -> None:
        self.problem: str | None = _NOT_RUNNING
        """Why the inlet is not consuming now, or None when it is."""
        self._settings = settings
        self._sink = sink
        self._delays = _backoff()

    async def run(self) -> NoReturn:
        """Consume until cancelled, starting again after any failure."""
        _quiet_libraries()
        self.problem = f"connecting to Kafka at {self._settings.brokers}"
        try:
            while True:
                try:
                    await self._check_topic()
                    await self._consume()
                except Exception as error:
                    self._report_failure(error)
                await asyncio.sleep(next(self._delays))
        finally:
            self.problem = _NOT_RUNNING

    async def _consume(self) -> None:
        reader = TopicReader(self._settings, self._store)
        tasks = [
            asyncio.create_task(reader.consume(self._report_consuming)),
            asyncio.create_task(self._watch(reader)),
        ]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            first = done.pop()
            self._report_failure(None if first.cancelled() else first.exception())
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await reader.stop()

    async def _watch(self, reader: TopicReader) -> NoReturn:
        while True:
            await asyncio.sleep(_CHECK_EVERY_SECONDS)
            await self._check_topic()
            reader.raise_if_crashed()
            if self.problem is None:
                self._delays = _backoff()

    async def _check_topic(self) -> None:
        """Ask for all topics, since asking for one by name can create it."""
        brokers, topic = self._settings.brokers, self._settings.topic
        client = AIOKafkaConsumer(bootstrap_servers=self._settings.servers, client_id="formgrove")
        try:
            async with asyncio.timeout(_CHECK_TIMEOUT_SECONDS):
                await client.start()
                topics = await client.topics()
        except (KafkaError, OSError):
            raise _Unavailable(f"no Kafka broker answers at {brokers}") from None
        finally:
            await client.stop()
        if topic not in topics:
            raise _Unavailable(f"the Kafka topic {topic} does not exist yet at {brokers}")

    async def _store(self, messages: list[Message]) -> None:
        batches = read_batches(messages)
        while batch := await asyncio.to_thread(lambda: next(batches, None)):
            await self._deliver(batch)

    async def _deliver(self, batch: list[Record]) -> None:
        for delay in _backoff():
            try:
                await self._sink(list(batch))
            except Exception as error:
                self._report(f"records from Kafka can't be stored: {str(error) or repr(error)}")
                await asyncio.sleep(delay)
            else:
                self._report_consuming()
                return

    def _report_failure(self, error: BaseException | None) -> None:
        known = isinstance(error, _Unavailable)
        self._report(str(error) if known else f"the Kafka consumer failed: {error!r}")

    def _report(self, problem: str) -> None:
        if problem != self.problem:
            logger.warning("%s; will keep trying", problem)
        self.problem = problem

    def _report_consuming(self) -> None:
        if self.problem:
            logger.info("reading the Kafka topic %s", self._settings.topic)
        self.problem = None


def _backoff() -> Iterator[float]:
    """Half a second, doubling up to eight."""
    return (0.5 * 2.0 ** min(attempt, 4) for attempt in count())


def _quiet_libraries() -> None:
    """They log a traceback for each retry. A level that the program has set is left alone."""
    # Faust's classes log under the module of their subclass, and two of those are ours.
    for name in ("aiokafka", "faust", "mode", f"{__name__}_app", f"{__name__}_driver"):
        library = logging.getLogger(name)
        if library.level == logging.NOTSET:
            library.setLevel(logging.CRITICAL)
