"""Connecting Kafka to the engine: the crawl topic and features topic in, the change topic out."""

from contextlib import AsyncExitStack
from functools import partial
from typing import TYPE_CHECKING

from formgrove.daemon.engine import Engine
from formgrove.daemon.errors import UserError
from formgrove.daemon.processes.loops import in_background
from formgrove.daemon.settings import Settings
from formgrove.daemon.store.positions import read_kafka_positions, write_kafka_positions
from formgrove.streams.inlet import Inlet

if TYPE_CHECKING:
    from formgrove.streams.kafka.connection import KafkaConnection
    from formgrove.streams.kafka.settings import KafkaSettings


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
    """Start reading the crawl topic, the workers' features topic, or both."""
    from formgrove.daemon.inlets.features.intake import FeaturesInlet, read_messages
    from formgrove.daemon.inlets.features.meaning_receiver import MeaningReceiver
    from formgrove.streams.kafka.batches import read_batches
    from formgrove.streams.kafka.inlet import KafkaInlet
    from formgrove.streams.kafka.positions import Position, Positions
    from formgrove.streams.kafka.reader import Decode

    settings = engine.settings

    def inlet_for(
        topic: str, group: str, decode: Decode, meanings: MeaningReceiver | None = None
    ) -> KafkaInlet:
        async def stored(committed: Positions) -> Positions:
            rows = await engine.store.read(read_kafka_positions, group, topic, committed)
            return {number: Position(*row) for number, row in rows.items()}

        async def take(reader: Inlet) -> None:
            inlet = FeaturesInlet(reader, meanings, settings.page_timeout) if meanings else reader
            move = partial(write_kafka_positions, group, topic)
            await engine.pipeline.take(inlet, "features" if meanings else "kafka", move)

        kafka = kafka_settings(settings, topic, group)
        return KafkaInlet(kafka, decode, take, stored, engine.metrics.count_kafka_loss)

    inlets = []
    if settings.topic:
        decode = partial(read_batches, fields=settings.fields)
        inlets.append(inlet_for(settings.topic, settings.group, decode))
    if settings.features_topic:
        receiver = MeaningReceiver(engine)
        engine.jobs.steps["receive"] = receiver.store_due
        # A group of its own, so that workers can take over the daemon's group and its offsets.
        group = f"{settings.group}-features"
        inlets.append(inlet_for(settings.features_topic, group, read_messages, receiver))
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
