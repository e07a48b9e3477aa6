"""The Kafka inlet, which yields each of a topic's messages at least once."""

from formgrove.streams.kafka.connection import KafkaConnection

__all__ = ["KafkaConnection"]
