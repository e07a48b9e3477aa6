"""The Kafka inlet, joined to the engine."""

import logging
from collections.abc import Sequence
from contextlib import AsyncExitStack

from formgrove.daemon.engine import Engine, in_background
from formgrove.daemon.errors import UserError
from formgrove.streams import Record

logger = logging.getLogger(__name__)


async def start_kafka(stack: AsyncExitStack, engine: Engine) -> None:
    from formgrove.streams.kafka import KafkaInlet, KafkaSettings  # Faust is slow to import.

    async def ingest(records: Sequence[Record]) -> None:
        for result in await engine.pipeline.ingest(records, "kafka"):
            if result.status == "rejected":
                logger.warning("rejected %s: %s", result.position, result.reason)

    settings = engine.settings
    assert settings.kafka and settings.topic
    try:
        kafka = KafkaSettings(
            settings.kafka, settings.topic, settings.group, settings.data / "kafka"
        )
    except ValueError as error:
        raise UserError(str(error)) from error
    inlet = KafkaInlet(kafka, ingest)
    engine.checks.append(lambda: inlet.problem)
    await stack.enter_async_context(in_background(inlet.run))
