"""The private attributes of aiokafka and Faust that the driver uses. Nothing here connects."""

import ast
import asyncio
import inspect
from pathlib import Path

import pytest
from aiokafka import AIOKafkaClient, AIOKafkaConsumer
from faust.transport.drivers.aiokafka import AIOKafkaConsumerThread, Consumer

from formgrove.streams.kafka import driver

METHODS = {
    "_metadata_update": (AIOKafkaClient, ["cluster_metadata", "topics"]),
    "_create_consumer": (AIOKafkaConsumerThread, ["loop"]),
    "_ensure_consumer": (AIOKafkaConsumerThread, []),
    "_new_consumer_thread": (Consumer, []),
    "_getmany": (Consumer, ["active_partitions", "timeout"]),
    "_to_message": (Consumer, ["tp", "record"]),
}
# Replacing one of these has an effect only while the library itself still uses it.
USED_BY = {
    "_metadata_update": AIOKafkaClient._md_synchronizer,
    "_isolation_level": AIOKafkaConsumer.start,
    "_create_consumer": AIOKafkaConsumerThread.on_start,
    "_consumer": AIOKafkaConsumerThread.on_start,
    "_new_consumer_thread": Consumer.__base__.__init__,
    "_thread": Consumer.__base__.__init__,
    "_coordinator": AIOKafkaConsumer.committed,
    "_read_offset": Consumer._drain_messages,
    "_getmany": Consumer._wait_next_records,
}


def private_names(path, *, of_self):
    return {
        node.attr
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Attribute)
        and node.attr.startswith("_")
        and not node.attr.startswith("__")
        and (of_self or ast.unparse(node.value) != "self")
    }


@pytest.mark.parametrize("name", METHODS)
def test_a_private_method_takes_the_same_arguments(name):
    owner, arguments = METHODS[name]
    assert list(inspect.signature(getattr(owner, name)).parameters) == ["self", *arguments]


@pytest.mark.parametrize("name", USED_BY)
def test_the_library_still_uses_a_private_name(name):
    assert name in inspect.unwrap(USED_BY[name]).__code__.co_names


def test_a_consumer_keeps_its_client_and_isolation_level_where_it_did():
    async def scenario():
        consumer = AIOKafkaConsumer(bootstrap_servers=[], isolation_level="read_committed")
        assert isinstance(consumer._client, AIOKafkaClient)
        assert consumer._isolation_level == "read_committed"
        await consumer.stop()

    asyncio.run(scenario())


def test_only_the_driver_uses_private_names_and_each_is_checked_here():
    path = Path(driver.__file__)
    assert private_names(path, of_self=True) <= {*METHODS, *USED_BY, "_client"}
    for other in set(path.parent.glob("*.py")) - {path}:
        assert not private_names(other, of_self=False), other.name
