"""Consuming a topic with one Faust app. After a failure, the inlet makes a new reader."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, pairwise
from typing import Any, NoReturn, TypeAlias, cast

import faust
from aiokafka import TopicPartition
from faust.app.base import BootStrategy
from faust.types import Message, StreamT
from faust.types.auth import CredentialsT
from mode import CrashingSupervisor

from formgrove.streams.inlet import Batch, Inlet
from formgrove.streams.kafka.batches import BATCH_BYTES, BATCH_RECORDS
from formgrove.streams.kafka.driver import Consumer, Transport
from formgrove.streams.kafka.positions import Position, Positions, position_after
from formgrove.streams.kafka.settings import KafkaSettings

# Both fit in the time that a supervisor gives a process to stop.
_LAST_COMMIT_SECONDS = 1.0
_STOP_SECONDS = 3.0

Decode: TypeAlias = Callable[[list[Message]], Iterator[list[Any]]]
"""Turns messages into batches of bounded size. It runs in a thread."""


class _ConsumerOnly(BootStrategy):
    enable_kafka_producer = False


class _App(faust.App):
    BootStrategy = _ConsumerOnly


class TopicReader(Inlet):
    """Yields a topic's messages in batches, and commits their offsets once they are stored.

    Faust's own acknowledgements are off. It acknowledges the messages that it skips during a
    rebalance or a stop, which can commit an offset past messages that are not yet stored.
    `own_partitions` and `find_starts` are as the driver's `Consumer` describes them.
    `on_progress` is told each error, or None once reading has started or a batch is stored.
    """

    def __init__(
        self,
        settings: KafkaSettings,
        decode: Decode,
        own_partitions: Iterable[int],
        find_starts: Callable[[set[int]], Awaitable[Positions]],
        on_progress: Callable[[Exception | None], None],
    ) -> None:
        self._decode = decode
        self._find_starts = find_starts
        self._on_progress = on_progress
        self._starts: dict[int, Position] = {}
        self._backlog: list[Message] = []
        self._backlog_bytes = 0
        self._changed = asyncio.Condition()
        self._unacknowledged = 0
        self._free_seconds, self._free_since = 0.0, time.monotonic()
        self._uncommitted: dict[int, Position] = {}
        self._has_uncommitted = asyncio.Event()
        self._last_read: dict[int, Position] = {}
        self._to_verify: dict[int, Position] = {}
        self._app = _build_app(settings)
        self._consumer = cast(Consumer, self._app.consumer)
        self._consumer.own_partitions = [TopicPartition(settings.topic, n) for n in own_partitions]
        self._consumer.find_starts = self._start_in
        topic = self._app.topic(settings.topic, acks=False)
        self._app.agent(topic, name="pages")(self._receive)

    async def batches(self) -> AsyncGenerator[Batch, None]:
        """Run until cancelled or until Faust fails. Call `stop` afterwards."""
        await self._app.start()
        if not self._app.crashed:
            self._on_progress(None)
        while True:
            messages, positions = await self._take()
            # The positions go with the last batch, which is an empty one if there is no other.
            pairs = pairwise(chain(self._decode(messages), [None]))
            is_last = False
            while not is_last:
                records, following = await asyncio.to_thread(next, pairs, (None, None))
                is_last = following is None
                self._free_seconds = self.free_time()
                self._unacknowledged += 1
                yield Batch(records or [], positions if is_last else {})

    async def acknowledge(self, batch: Batch) -> None:
        self._unacknowledged -= 1
        self._free_since = time.monotonic()
        self.commit_soon(batch.position)
        self._on_progress(None)

    def report(self, error: Exception) -> None:
        self._on_progress(error)

    def free_time(self) -> float:
        """Return a clock that stands still while a batch is worked on, as slow work is no stall."""
        idle_for = 0 if self._unacknowledged else time.monotonic() - self._free_since
        return self._free_seconds + idle_for

    def commit_soon(self, positions: Positions) -> None:
        self._uncommitted.update(positions)
        self._has_uncommitted.set()

    async def keep_committing(self) -> NoReturn:
        """Commit stored messages' offsets. It runs by itself, so no batch waits for it."""
        while True:
            await self._has_uncommitted.wait()
            self._has_uncommitted.clear()
            await self._commit()

    def take_positions_to_verify(self) -> Positions:
        """Return, for each partition, a position from no later than the first message read since
        the last call. While the partition still holds that message, it has not been replaced."""
        taken, self._to_verify = self._to_verify, dict(self._last_read)
        return taken

    def raise_if_crashed(self) -> None:
        """Raise the error that crashed Faust, if any. By itself, a crash only sets a flag."""
        if self._app.crashed:
            reason = self._app.crash_reason
            raise reason if isinstance(reason, Exception) else RuntimeError("Faust stopped")

    async def stop(self) -> None:
        # If either fails, the worst that follows is a replay.
        with suppress(Exception):
            await asyncio.wait_for(self._commit(), _LAST_COMMIT_SECONDS)
        with suppress(Exception):
            await asyncio.wait_for(self._app.stop(), _STOP_SECONDS)

    async def _receive(self, stream: StreamT[Any]) -> None:
        async for event in cast(AsyncIterator[faust.EventT[Any]], stream.events()):
            messages = self._consumer.unbundle(event.message)
            partition = event.message.partition
            if partition not in self._to_verify:
                self._to_verify[partition] = position_after(messages[0])
            self._last_read[partition] = position_after(messages[-1])
            async with self._changed:
                await self._changed.wait_for(self._has_room)
                self._backlog += messages
                self._backlog_bytes += sum(len(message.value or b"") for message in messages)
                self._changed.notify_all()

    def _has_room(self) -> bool:
        return len(self._backlog) < BATCH_RECORDS and self._backlog_bytes < BATCH_BYTES

    async def _start_in(self, partitions: set[int]) -> Positions:
        """Return where to start, and have that stored too, so that any later loss shows."""
        starts = await self._find_starts(partitions)
        async with self._changed:
            self._starts |= starts
            self._changed.notify_all()
        return starts

    async def _take(self) -> tuple[list[Message], Positions]:
        """Return the messages that have come meanwhile, and the positions after them."""
        async with self._changed:
            await self._changed.wait_for(lambda: self._starts or self._backlog)
            if starts := self._starts:
                self._starts = {}
                return [], starts
            messages, self._backlog, self._backlog_bytes = self._backlog, [], 0
            self._changed.notify_all()
            last_messages = {message.partition: message for message in messages}
            return messages, {n: position_after(last) for n, last in last_messages.items()}

    async def _commit(self) -> None:
        if positions := dict(self._uncommitted):
            await self._consumer.commit_positions(positions)
            self._uncommitted = dict(self._uncommitted.items() - positions.items())


def _credentials(options: dict[str, Any]) -> CredentialsT | None:
    context = options["ssl_context"]
    if "sasl_mechanism" not in options:
        return faust.SSLCredentials(context) if context else None
    return faust.SASLCredentials(
        mechanism=options["sasl_mechanism"],
        username=options["sasl_plain_username"],
        password=options["sasl_plain_password"],
        ssl_context=context,
    )


def _build_app(settings: KafkaSettings) -> faust.App:
    options = settings.connection.client_options()
    app = _App(
        settings.group,
        loop=asyncio.get_running_loop(),
        broker=[f"kafka://{server}" for server in options["bootstrap_servers"]],
        broker_credentials=_credentials(options),
        broker_client_id=options["client_id"],
        datadir=settings.state_folder,
        # Otherwise a BROKER_URL that was meant for another program overrides ours.
        env_prefix="FORMGROVE_FAUST_",
        # An offset that Kafka no longer has must stop the reader, so that the inlet sees the loss.
        consumer_auto_offset_reset="none",
        consumer_max_fetch_size=4 * 1024 * 1024,
        # After a kill, the group waits this long for the old process before it serves the new.
        broker_session_timeout=15,
        broker_heartbeat_interval=2,
        # Faust would skip what it can't decode. Raw bytes let us say what was wrong.
        key_serializer="raw",
        value_serializer="raw",
        # This buffer counts bundles of any size. The backlog, bounded in bytes, is the real one.
        stream_buffer_maxsize=2,
        broker_max_poll_records=64,
        stream_wait_empty=False,
        agent_supervisor=CrashingSupervisor,
        table_standby_replicas=0,
        topic_allow_declare=False,
        topic_disable_leader=True,
        web_enabled=False,
    )
    app.finalize()
    app.transport = Transport(app.conf.broker_consumer, app, loop=app.loop)
    return app
