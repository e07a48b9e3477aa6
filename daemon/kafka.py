"""The Kafka inlet and the topic of changes, joined to the engine."""

import logging
from collections.abc import Sequence
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

from formgrove.daemon.engine import Engine, in_background
from formgrove.daemon.errors import UserError
from formgrove.daemon.settings import Settings
from formgrove.streams import Record

if TYPE_CHECKING:
    from formgrove.streams.kafka import KafkaConnection

logger = logging.getLogger(__name__)


def kafka_connection(settings: Settings) -> "KafkaConnection":
    """Raises ValueError for settings that could never work."""
    from formgrove.streams.kafka_connection import KafkaConnection  # aiokafka is slow to import.

    assert settings.kafka
    return KafkaConnection(
        settings.kafka,
        tls=settings.kafka_tls,
        ca=settings.kafka_ca,
        cert=settings.kafka_cert,
        key=settings.kafka_key,
        sasl=settings.kafka_sasl,
        user=settings.kafka_user,
        password=settings.kafka_password,
        password_file=settings.kafka_password_file,
    )


async def start_kafka(stack: AsyncExitStack, engine: Engine) -> None:
    from formgrove.streams.kafka import KafkaInlet, KafkaSettings

    async def ingest(records: Sequence[Record]) -> None:
        for result in await engine.pipeline.ingest(records, "kafka"):
            if result.status == "rejected":
                logger.warning("rejected %s: %s", result.position, result.reason)

    settings = engine.settings
    assert settings.topic
    try:
        kafka = KafkaSettings(
            kafka_connection(settings),
            settings.topic,
            settings.group,
            settings.data / "kafka",
            settings.kafka_stall_timeout,
            settings.fields,
        )
    except ValueError as error:
        raise UserError(str(error)) from error
    inlet = KafkaInlet(kafka, ingest)
    engine.checks.append(lambda: inlet.problem)
    engine.metrics.kafka_lag.set_function(lambda: inlet.lag)
    await stack.enter_async_context(in_background(inlet.run))


async def start_change_topic(stack: AsyncExitStack, engine: Engine, topic: str) -> None:
    from formgrove.daemon.change_topic import ChangeTopic

    try:
        outlet = ChangeTopic(engine, kafka_connection(engine.settings), topic)
    except ValueError as error:
        raise UserError(str(error)) from error
    engine.checks.append(lambda: outlet.problem)
    await stack.enter_async_context(in_background(outlet.run))
