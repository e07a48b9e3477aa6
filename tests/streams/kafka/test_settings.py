from pathlib import Path

import pytest

from formgrove.streams.kafka.connection import KafkaConnection
from formgrove.streams.kafka.settings import KafkaSettings


def test_brokers_are_split_at_commas():
    settings = KafkaConnection("kafka://a:9092, b,[::1]:9093")
    assert settings.servers == ["a:9092", "b", "[::1]:9093"]


@pytest.mark.parametrize(
    ("brokers", "topic", "group", "message"),
    [
        ("http://a:9092", "pages", "group", "written as host:port"),
        ("a:99999", "pages", "group", "written as host:port"),
        ("a", "my pages", "group", "letters, digits"),
        ("a", "pages", "", "needs a name"),
    ],
)
def test_what_could_never_work_is_refused_at_once(brokers, topic, group, message):
    with pytest.raises(ValueError, match=message):
        KafkaSettings(KafkaConnection(brokers), topic, group, Path())
