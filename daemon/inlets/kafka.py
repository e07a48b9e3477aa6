"""Connecting Kafka to the engine: the crawl topic and features topic in, the change topic out."""

from collections.abc import Iterator
from functools import partial

from formgrove.daemon.engine import Engine
from formgrove.daemon.errors import UserError
from formgrove.daemon.feed.topic import ChangeTopic
from formgrove.daemon.inlets.features.intake import FeaturesInlet, read_messages
from formgrove.daemon.inlets.features.meaning_receiver import MeaningReceiver
from formgrove.daemon.processes.loops import Loop
from formgrove.daemon.settings import Settings
from formgrove.daemon.store.positions import read_kafka_positions, write_kafka_positions
from formgrove.streams.inlet import Inlet
from formgrove.streams.kafka.batches import read_batches
from formgrove.streams.kafka.connection import KafkaConnection
from formgrove.streams.kafka.inlet import KafkaInlet
from formgrove.streams.kafka.positions import Position, Positions
from formgrove.streams.kafka.settings import KafkaSettings


def kafka_loops(engine: Engine) -> Iterator[Loop]:
    """Yield a loop for each topic that the settings name, and add its checks to the engine's."""
    settings, inlets = engine.settings, []
    if settings.topic:
        inlets.append(_inlet(engine, settings.topic, settings.group))
    if settings.features_topic:
        receiver = MeaningReceiver(engine)
        engine.jobs.steps["receive"] = receiver.store_due
        # A group of its own, so that workers can take over the daemon's group and its offsets.
        group = f"{settings.group}-features"
        inlets.append(_inlet(engine, settings.features_topic, group, receiver))
    engine.metrics.kafka_lag.set_function(lambda: sum(inlet.lag for inlet in inlets))
    yield from (inlet.run for inlet in inlets)
    if topic := settings.changes_topic:
        outlet = ChangeTopic(settings, engine.store, engine.changes, _connection(settings), topic)
        engine.checks.append(lambda: outlet.problem)
        yield outlet.run


def _inlet(
    engine: Engine, topic: str, group: str, meanings: MeaningReceiver | None = None
) -> KafkaInlet:
    """Return the inlet of the crawl topic, or with `meanings`, that of the features topic."""
    settings = engine.settings

    async def stored(committed: Positions) -> Positions:
        rows = await engine.store.read(read_kafka_positions, group, topic, committed)
        return {number: Position(*row) for number, row in rows.items()}

    async def take(reader: Inlet) -> None:
        inlet = FeaturesInlet(reader, meanings, settings.page_timeout) if meanings else reader
        move = partial(write_kafka_positions, group, topic)
        await engine.pipeline.take(inlet, "features" if meanings else "kafka", move)

    decode = read_messages if meanings else partial(read_batches, fields=settings.fields)
    kafka = kafka_settings(settings, topic, group)
    inlet = KafkaInlet(kafka, decode, take, stored, engine.metrics.count_kafka_loss)
    engine.checks.append(lambda: inlet.problem)
    engine.cautions.append(lambda: inlet.warning)
    return inlet


def kafka_settings(settings: Settings, topic: str, group: str) -> KafkaSettings:
    folder, timeout = settings.data / "kafka", settings.kafka_stall_timeout
    try:
        return KafkaSettings(_connection(settings), topic, group, folder, timeout)
    except ValueError as error:
        raise UserError(str(error)) from error


def _connection(settings: Settings) -> KafkaConnection:
    assert settings.kafka
    try:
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
    except ValueError as error:  # These settings could never work.
        raise UserError(str(error)) from error
