"""Connecting Kafka to the engine: the crawl topic and features topic in, the change topic out."""

import logging
from collections.abc import Sequence
from contextlib import AsyncExitStack
from functools import partial
from typing import TYPE_CHECKING, Any

from formgrove.daemon.engine import Engine
from formgrove.daemon.errors import UserError
from formgrove.daemon.ingest.triage import Arrival
from formgrove.daemon.processes.loops import in_background
from formgrove.daemon.settings import Settings
from formgrove.daemon.store.positions import read_kafka_positions, write_kafka_positions

if TYPE_CHECKING:
    from formgrove.streams.kafka import KafkaConnection, KafkaSettings

logger = logging.getLogger(__name__)


def kafka_connection(settings: Settings) -> "KafkaConnection":
    """Build the connection from the daemon's settings.

    Raises ValueError for settings that could never work.
    """
    from formgrove.streams.kafka.connection import KafkaConnection  # aiokafka is slow to import.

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


def kafka_settings(settings: Settings, topic: str, group: str) -> "KafkaSettings":
    from formgrove.streams.kafka.settings import KafkaSettings

    try:
        return KafkaSettings(
            kafka_connection(settings),
            topic,
            group,
            settings.data / "kafka",
            settings.kafka_stall_timeout,
            settings.fields,
        )
    except ValueError as error:
        raise UserError(str(error)) from error


async def start_kafka(stack: AsyncExitStack, engine: Engine) -> None:
    """Start reading the crawl topic, the workers' features topic, or both.

    A crawl message goes through `read_batches` (to records), `Pipeline.prepare` (parsed) and
    `Pipeline.store` (written and assigned, with the topic's new position).
    """
    from formgrove.daemon.inlets.features.intake import FeaturesIntake, read_messages
    from formgrove.daemon.inlets.features.meaning_receiver import MeaningReceiver
    from formgrove.daemon.inlets.features.messages import Encoded
    from formgrove.streams.kafka import KafkaInlet, Stages
    from formgrove.streams.kafka.batches import read_batches
    from formgrove.streams.kafka.positions import Position, Positions

    settings, pipeline = engine.settings, engine.pipeline
    inlets: list[KafkaInlet] = []

    def add_inlet(kafka: "KafkaSettings", stages: Stages[Any, Any]) -> None:
        async def stored(committed: Positions) -> Positions:
            rows = await engine.store.read(
                read_kafka_positions, kafka.group, kafka.topic, committed
            )
            return {number: Position(*row) for number, row in rows.items()}

        inlets.append(KafkaInlet(kafka, stages, stored, engine.metrics.count_kafka_loss))

    async def store(
        kafka: "KafkaSettings", inlet: str, arrivals: Sequence[Arrival], positions: Positions
    ) -> None:
        move = partial(
            write_kafka_positions, group=kafka.group, topic=kafka.topic, positions=positions
        )
        for result in await pipeline.store(arrivals, inlet, move):
            if result.status == "rejected":
                logger.warning("rejected %s: %s", result.position, result.reason)

    if settings.topic:
        read = partial(read_batches, fields=settings.fields)
        kafka = kafka_settings(settings, settings.topic, settings.group)
        add_inlet(kafka, Stages(read, pipeline.prepare, partial(store, kafka, "kafka")))
    if settings.features_topic:
        # A group of its own, so that workers can take over the daemon's group and its offsets.
        kafka = kafka_settings(settings, settings.features_topic, f"{settings.group}-features")
        intake = FeaturesIntake(pipeline, settings.data, settings.page_timeout)
        stack.push_async_callback(intake.close)
        meanings = MeaningReceiver(engine)
        # Run again and again, for the meanings that come before the daemon's model has loaded.
        await stack.enter_async_context(in_background(meanings.store_due))

        async def store_features(contents: list[Arrival | Encoded], positions: Positions) -> None:
            arrivals = [item for item in contents if isinstance(item, Arrival)]
            await store(kafka, "features", arrivals, positions)
            encoded = [item for item in contents if isinstance(item, Encoded)]
            await meanings.receive(encoded, [a.fetch for a in arrivals if a.fetch])

        add_inlet(kafka, Stages(read_messages, intake.unpack, store_features))
    engine.metrics.kafka_lag.set_function(lambda: sum(inlet.lag for inlet in inlets))
    for inlet in inlets:
        engine.checks.append(partial(getattr, inlet, "problem"))
        engine.cautions.append(partial(getattr, inlet, "warning"))
        await stack.enter_async_context(in_background(inlet.run))


async def start_change_topic(stack: AsyncExitStack, engine: Engine, topic: str) -> None:
    """Start sending the change feed to a Kafka topic."""
    from formgrove.daemon.feed.topic import ChangeTopic

    settings = engine.settings
    try:
        outlet = ChangeTopic(
            settings, engine.store, engine.changes, kafka_connection(settings), topic
        )
    except ValueError as error:
        raise UserError(str(error)) from error
    engine.checks.append(lambda: outlet.problem)
    await stack.enter_async_context(in_background(outlet.run))
