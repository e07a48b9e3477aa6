"""The inlet against a real broker."""

import asyncio
import gzip
import json
import logging
import socket
import time
from contextlib import asynccontextmanager, suppress

import pytest
from aiokafka import AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import GroupCoordinatorNotAvailableError

from formgrove.streams import BadRecord
from formgrove.streams.kafka import KafkaInlet, KafkaSettings


def url(number):
    return f"https://a.example/{number}"


def page(number, **fields):
    return json.dumps({"url": url(number), "html": "<p>", **fields}).encode()


class Sink:
    """Keeps what it is given, unless it is told to wait or to fail."""

    def __init__(self):
        self.offered = []
        self.stored = []
        self.error = None
        self.open = asyncio.Event()
        self.open.set()

    async def __call__(self, batch):
        self.offered.append(batch)
        await self.open.wait()
        if self.error:
            raise self.error
        self.stored += batch

    @property
    def urls(self):
        return [record.url for record in self.stored]


@pytest.fixture
def settings(kafka_broker, request, tmp_path):
    return KafkaSettings(kafka_broker.address, request.node.name, request.node.name, tmp_path)


@asynccontextmanager
async def running(settings, sink):
    inlet = KafkaInlet(settings, sink)
    task = asyncio.create_task(inlet.run())
    try:
        yield inlet
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task


async def until(condition):
    async with asyncio.timeout(90):
        while not condition():
            await asyncio.sleep(0.02)


async def committed(settings):
    admin = AIOKafkaAdminClient(bootstrap_servers=settings.brokers)
    await admin.start()
    try:
        offsets = await admin.list_consumer_group_offsets(settings.group)
    except GroupCoordinatorNotAvailableError:  # A new broker has none until a group first asks.
        return 0
    finally:
        await admin.close()
    return sum(max(0, entry.offset) for entry in offsets.values())


async def until_committed(settings, offset):
    async with asyncio.timeout(90):
        while await committed(settings) != offset:
            await asyncio.sleep(0.05)


def test_delivers_each_message_once_and_in_order(kafka_broker, settings, caplog):
    caplog.set_level(logging.INFO)
    before = time.time()
    messages = [page(number) for number in range(1000)]
    messages += [page(1000, html="x" * 5_000_000), page(1001, fetched_at="2025-01-01T00:00:00Z")]
    kafka_broker.produce(settings.topic, messages)

    async def scenario():
        sink = Sink()
        async with running(settings, sink) as inlet:
            await until_committed(settings, 1002)
            assert inlet.problem is None
        assert inlet.problem == "the Kafka inlet is not running"
        return sink

    sink = asyncio.run(scenario())
    assert sink.urls == [url(number) for number in range(1002)]
    first, *_, large, dated = sink.stored
    assert first.position == f"topic {settings.topic}, partition 0, offset 0"
    assert first.fetched_at >= int(before)
    assert len(large.html) == 5_000_000
    assert dated.fetched_at == 1735689600
    logged = [entry.message for entry in caplog.records if entry.name.startswith("formgrove")]
    assert logged[-1] == f"reading the Kafka topic {settings.topic}"


def test_commits_only_after_the_sink_returns_and_resumes_there(kafka_broker, settings):
    kafka_broker.produce(settings.topic, [page(0), page(1)])

    async def scenario():
        first = Sink()
        async with running(settings, first):
            await until_committed(settings, 2)
            first.open.clear()
            first.offered.clear()
            await asyncio.to_thread(kafka_broker.produce, settings.topic, [page(2), page(3)])
            await until(lambda: first.offered)
            assert await committed(settings) == 2
        assert await committed(settings) == 2

        second = Sink()
        async with running(settings, second):
            await until_committed(settings, 4)
        assert first.urls == [url(0), url(1)]
        assert second.urls == [url(2), url(3)]

    asyncio.run(scenario())


def test_a_failing_sink_gets_the_same_batch_again(kafka_broker, settings):
    kafka_broker.produce(settings.topic, [page(0)])

    async def scenario():
        sink = Sink()
        sink.error = OSError("disk full")
        async with running(settings, sink) as inlet:
            await until(lambda: len(sink.offered) >= 2)
            assert sink.offered[0] == sink.offered[1]
            assert inlet.problem == "records from Kafka can't be stored: disk full"
            assert await committed(settings) == 0
            sink.error = None
            await until_committed(settings, 1)
            assert inlet.problem is None
        assert sink.urls == [url(0)]

    asyncio.run(scenario())


def test_a_poison_message_is_reported_and_passed(kafka_broker, settings):
    async def scenario():
        async with AIOKafkaProducer(bootstrap_servers=kafka_broker.address) as producer:
            for value in [page(0), b"{not json", None, page(3), None]:
                await producer.send_and_wait(settings.topic, value, key=b"key")
        sink = Sink()
        async with running(settings, sink):
            await until_committed(settings, 5)
        return sink.stored

    before, poison, after = asyncio.run(scenario())
    assert (before.url, after.url) == (url(0), url(3))
    assert isinstance(poison, BadRecord)
    assert poison.position == f"topic {settings.topic}, partition 0, offset 1"
    assert poison.reason.startswith("not valid JSON")


def test_waits_for_the_topic_that_local_kafka_then_fills(kafka_broker, settings, tmp_path):
    lines = ['{"url": "https://a.example/", "html": "<p>café 日本"}'.encode(), page(1)]
    crawl = tmp_path / "crawl.jsonl.gz"
    crawl.write_bytes(gzip.compress(b"\n".join(lines)))

    async def scenario():
        sink = Sink()
        async with running(settings, sink) as inlet:
            await until(lambda: "does not exist yet" in inlet.problem)
            await asyncio.to_thread(kafka_broker.produce_file, settings.topic, crawl)
            await until(lambda: len(sink.stored) == 2)
        return sink.stored

    assert [record.html.decode() for record in asyncio.run(scenario())] == ["<p>café 日本", "<p>"]


def test_says_when_no_broker_answers(tmp_path):
    async def scenario(address):
        async with running(KafkaSettings(address, "pages", "group", tmp_path), Sink()) as inlet:
            await until(lambda: "answers" in inlet.problem)
            return inlet.problem

    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{not_listening.getsockname()[1]}"
        assert asyncio.run(scenario(address)) == f"no Kafka broker answers at {address}"


def test_outlives_a_broker_restart_and_leaves_no_task_behind(kafka_broker, settings):
    kafka_broker.produce(settings.topic, [page(0)])

    async def scenario():
        sink = Sink()
        async with running(settings, sink) as inlet:
            await until_committed(settings, 1)
            await asyncio.to_thread(kafka_broker.stop)
            try:
                await until(lambda: inlet.problem)
            finally:
                await asyncio.to_thread(kafka_broker.start)
            await until(lambda: inlet.problem is None)
            await asyncio.to_thread(kafka_broker.produce, settings.topic, [page(1)])
            await until_committed(settings, 2)
        assert sink.urls == [url(0), url(1)]
        assert asyncio.all_tasks() == {asyncio.current_task()}

    asyncio.run(scenario())
