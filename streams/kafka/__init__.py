"""The Kafka inlet: a topic's messages go through given stages, at least once each."""

from formgrove.streams.kafka.connection import KafkaConnection
from formgrove.streams.kafka.inlet import KafkaInlet
from formgrove.streams.kafka.pipeline import Stages
from formgrove.streams.kafka.settings import KafkaSettings

__all__ = ["KafkaConnection", "KafkaInlet", "KafkaSettings", "Stages"]
