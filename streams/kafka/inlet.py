"""Keeping a topic's reader running, and reporting its lag and problems."""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine
from typing import NoReturn

from formgrove.streams.inlet import Inlet, backoff
from formgrove.streams.kafka.positions import Position, Positions, StoredPositions
from formgrove.streams.kafka.progress import (
    KafkaUnavailable,
    Progress,
    StallClock,
    measure_progress,
)
from formgrove.streams.kafka.reader import Decode, TopicReader
from formgrove.streams.kafka.settings import KafkaSettings

logger = logging.getLogger(__name__)

# Faust waits for a lost broker in silence, so the inlet asks for itself.
_CHECK_EVERY_SECONDS = 5.0
_LOSS_SHOWN_SECONDS = 7 * 86_400
_NOT_RUNNING = "the Kafka inlet is not running"
_REPLACED = (
    "partition %d of the Kafka topic %s no longer holds the messages that were read from it, "
    "so it is read again from its start"
)


class KafkaInlet:
    """Reads a topic on the running event loop. `take` stores each reader's batches.

    With `stored`, it reads every partition from the positions that were stored last, and
    commits to the group only for tools that watch lag. Without it, it shares the partitions with
    the group's other members, and starts from the group's commits.
    `on_loss` is told how many messages Kafka's retention has just dropped unread.
    """

    def __init__(
        self,
        settings: KafkaSettings,
        decode: Decode,
        take: Callable[[Inlet], Coroutine[None, None, object]],
        stored: StoredPositions | None = None,
        on_loss: Callable[[int], None] = lambda _: None,
    ) -> None:
        self._stored = stored
        self._on_loss = on_loss
        self._accounted_to: dict[int, int] = {}
        """The offset in each partition before which all is stored, or counted as lost."""
        self._replaced: set[int] = set()
        self._lost = 0
        self._last_loss: tuple[float, str] | None = None
        self._settings = settings
        self._decode = decode
        self._take = take
        self._delays = backoff()
        self._failure: str | None = _NOT_RUNNING
        self._progress: Progress = {}
        self._stall_clock = StallClock()
        self._stall: str | None = None

    @property
    def problem(self) -> str | None:
        """Why the inlet is not consuming now, or None when it is."""
        return self._failure or self._stall

    @property
    def warning(self) -> str | None:
        """What retention has dropped unread, if it did so in the last week."""
        if not self._last_loss or time.time() - self._last_loss[0] > _LOSS_SHOWN_SECONDS:
            return None
        return (
            f"Kafka's retention has dropped up to {self._lost:,} unread message(s) of "
            f"{self._settings.topic}, most lately {self._last_loss[1]}; crawl those pages again"
        )

    @property
    def lag(self) -> int:
        """The offsets that are yet to be stored, in all partitions, when last measured."""
        return sum(partition.lag for partition in self._progress.values())

    async def run(self) -> NoReturn:
        """Consume until cancelled, starting again after any failure."""
        _quiet_libraries()
        connection = self._settings.connection
        if connection.sasl and not connection.encrypted:
            logger.warning(
                "the Kafka login and pages are not encrypted: SASL is on, but TLS is not"
            )
        self._failure = f"connecting to Kafka at {connection.brokers}"
        try:
            while True:
                try:
                    await self._measure()
                    await self._consume()
                except Exception as error:
                    self._report_failure(error)
                await asyncio.sleep(next(self._delays))
        finally:
            self._failure = _NOT_RUNNING

    async def _consume(self) -> None:
        """Run one reader until it fails."""
        own_partitions = self._progress if self._stored else ()
        reader = TopicReader(
            self._settings, self._decode, own_partitions, self._find_starts, self._report_attempt
        )
        tasks = [
            asyncio.create_task(self._take(reader)),
            asyncio.create_task(reader.keep_committing()),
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
            # Another member of the group may get these next.
            reader.commit_soon({n: Position(self._progress[n].first) for n in self._replaced})
            await reader.stop()

    async def _find_starts(self, partitions: set[int]) -> Positions:
        await self._measure()
        starts = {}
        for number in partitions:
            position, _, first, *_ = self._progress[number]
            is_usable = position and position.offset >= first and number not in self._replaced
            starts[number] = position if position and is_usable else Position(first)
        self._replaced -= partitions
        return starts

    async def _watch(self, reader: TopicReader) -> NoReturn:
        """Measure the lag regularly, and raise if the reader has crashed or stalled."""
        timeout = self._settings.stall_timeout
        started = checked = reader.free_time()
        while True:
            await asyncio.sleep(min(_CHECK_EVERY_SECONDS, timeout / 4))
            partitions = self._progress.keys()
            await self._measure(reader.take_positions_to_verify())
            is_replaced = any(partition.is_replaced for partition in self._progress.values())
            if is_replaced or self._progress.keys() != partitions:
                raise KafkaUnavailable(f"the partitions of {self._settings.topic} have changed")
            reader.raise_if_crashed()
            now = reader.free_time()
            stalled = self._stall_clock.add(self._progress, now - checked) >= timeout
            checked = now
            # It outlasts the restart: only progress shows that the restart helped.
            self._stall = (
                f"the Kafka consumer has stalled: messages wait in {self._settings.topic}, "
                f"and none was taken for {timeout:g} s"
                if stalled
                else None
            )
            if self._stall and now - started >= timeout:
                raise KafkaUnavailable(self._stall)
            if self.problem is None:
                self._delays = backoff()

    async def _measure(self, to_verify: Positions | None = None) -> None:
        """Measure the progress, and report the partitions that lost messages or were replaced."""
        topic = self._settings.topic
        self._progress = await measure_progress(
            self._settings, self._stored, self._progress, to_verify
        )
        self._replaced &= self._progress.keys()
        for number, (position, lag, first, end, is_replaced) in self._progress.items():
            if is_replaced and number not in self._replaced:
                logger.warning(_REPLACED, number, topic)
                self._replaced.add(number)
            if number in self._replaced:
                self._accounted_to.pop(number, None)
            elif position:
                accounted_to = max(position.offset, self._accounted_to.get(number, 0))
                self._accounted_to[number] = max(accounted_to, end - lag)
                if accounted_to < first:
                    self._report_loss(number, range(accounted_to, first))

    def _report_loss(self, partition: int, offsets: range) -> None:
        lost = f"offsets {offsets[0]} to {offsets[-1]} of partition {partition}"
        logger.error("Kafka's retention dropped %s of %s unread", lost, self._settings.topic)
        self._lost += len(offsets)
        self._last_loss = time.time(), lost
        self._on_loss(len(offsets))

    def _report_attempt(self, error: Exception | None) -> None:
        if error is not None:
            self._report(error, f"records from Kafka can't be stored: {str(error) or repr(error)}")
        elif self._failure:
            logger.info("reading the Kafka topic %s", self._settings.topic)
            self._failure = None

    def _report_failure(self, error: BaseException | None) -> None:
        self._report(error, f"the Kafka consumer failed: {error!r}")

    def _report(self, error: BaseException | None, if_unexpected: str) -> None:
        problem = str(error) if isinstance(error, KafkaUnavailable) else if_unexpected
        if problem != self._failure:
            logger.warning("%s; will keep trying", problem)
        self._failure = problem


def _quiet_libraries() -> None:
    """Silence the Kafka libraries' logs, unless the program has set their level.

    They log a traceback for each retry.
    """
    # Faust's classes log under the module of their subclass, and two of those are ours.
    for name in ("aiokafka", "faust", "mode", f"{__package__}.reader", f"{__package__}.driver"):
        library = logging.getLogger(name)
        if library.level == logging.NOTSET:
            library.setLevel(logging.CRITICAL)
