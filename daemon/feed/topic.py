"""Sending the change feed to a Kafka topic, at least once.

It uses aiokafka's producer, as the workers do. Faust's wraps that one, and needs a running app.
"""

import asyncio
import logging
import re
from typing import NoReturn

import msgspec
from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaError
from sqlite_utils import Database

from formgrove.daemon.errors import Gone, Unavailable, UserError
from formgrove.daemon.feed.changes import ChangeFeed
from formgrove.daemon.queries.changes import Cursor
from formgrove.daemon.settings import Settings
from formgrove.daemon.store.file.access import Store
from formgrove.streams.kafka.connection import KafkaConnection
from formgrove.streams.kafka.driver import never_create_topics, require_topic

logger = logging.getLogger(__name__)

_CHANGES_PER_BATCH = 1000
# Also the longest that an outage delays the daemon's exit.
_ANSWER_MILLISECONDS = 10_000
_IDLE_SECONDS = 2
_RETRY_SECONDS = 2


class ChangeTopic:
    """Publishes the change feed to Kafka, from a cursor that the store keeps."""

    def __init__(
        self,
        settings: Settings,
        store: Store,
        feed: ChangeFeed,
        connection: KafkaConnection,
        topic: str,
    ) -> None:
        if not re.fullmatch(r"[a-zA-Z0-9._-]{1,249}", topic):
            raise UserError(f"--changes-topic has letters, digits and ._- only, not {topic!r}")
        if topic == settings.topic:
            raise UserError("--changes-topic must differ from --topic, which Formgrove reads")
        if topic == settings.features_topic:
            raise UserError("--changes-topic must differ from --features-topic")
        self._connection = connection
        self._store = store
        self._feed = feed
        self._topic = topic
        self.problem: str | None = self._stopped_by("Kafka has not answered yet")

    async def run(self) -> NoReturn:
        while True:
            try:
                await self._publish()
            except (KafkaError, OSError, ValueError, Unavailable) as error:
                problem = self._stopped_by(await self._connection.explain(error))
                if problem != self.problem:
                    logger.warning(problem)
                self.problem = problem
            await asyncio.sleep(_RETRY_SECONDS)

    async def _publish(self) -> NoReturn:
        options = await asyncio.to_thread(self._connection.client_options)
        producer = AIOKafkaProducer(acks="all", request_timeout_ms=_ANSWER_MILLISECONDS, **options)
        never_create_topics(producer)
        try:
            await producer.start()
            await require_topic(producer, self._topic)
            while True:
                await self._send_next(producer)
                if self.problem:
                    logger.info("sending changes to the Kafka topic %s", self._topic)
                self.problem = None
        finally:
            await producer.stop()

    async def _send_next(self, producer: AIOKafkaProducer) -> None:
        """Send the next changes.

        The cursor moves only once the brokers hold all that comes before it.
        """
        cursor = await self._store.read(_cursor_of, self._topic)
        try:
            changes = (await self._feed.read(cursor, _CHANGES_PER_BATCH, _IDLE_SECONDS)).changes
        except Gone:
            logger.warning(
                "the Kafka topic %s has missed removals while --changes-topic did not name it; "
                "every page is sent again, but those removals can't be",
                self._topic,
            )
            await self._store.write(_save_cursor, self._topic, None)
            changes = []
        if not changes:
            await require_topic(producer, self._topic)  # So that an outage shows when idle, too.
            return
        receipts = [
            await producer.send(self._topic, msgspec.json.encode(change), change.url.encode())
            for change in changes
        ]
        await asyncio.gather(*receipts)
        await self._store.write(_save_cursor, self._topic, Cursor.parse(changes[-1].cursor))

    def _stopped_by(self, cause: str) -> str:
        return f"changes are not reaching the Kafka topic {self._topic}: {cause}"


def _cursor_of(db: Database, topic: str) -> str | None:
    rows = db.execute("SELECT position, start, run FROM change_topics WHERE topic = ?", [topic])
    return next((str(Cursor(*row)) for row in rows), None)


def _save_cursor(db: Database, topic: str, cursor: Cursor | None) -> None:
    db.execute("DELETE FROM change_topics WHERE topic = ?", [topic])
    if cursor:
        db.execute("INSERT INTO change_topics VALUES (?, ?, ?, ?)", [topic, *cursor])
