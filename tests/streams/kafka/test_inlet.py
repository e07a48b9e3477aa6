"""The inlet against a real broker."""

import asyncio
import gzip
import json
import logging
import re
import socket
import time
from contextlib import ExitStack, aclosing, asynccontextmanager, suppress
from dataclasses import replace

import pytest
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import GroupCoordinatorNotAvailableError

from formgrove.streams import BadRecord
from formgrove.streams.kafka import KafkaConnection
from formgrove.streams.kafka.batches import read_batches
from formgrove.streams.kafka.driver import Consumer
from formgrove.streams.kafka.inlet import KafkaInlet
from formgrove.streams.kafka.progress import StallClock
from formgrove.streams.kafka.settings import KafkaSettings
from tests.daemon_process import Daemon, wait_for
from tests.kafka_broker import PASSWORD, USER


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

    async def take(self, inlet):
        async with aclosing(inlet.batches()) as batches:
            async for batch in batches:
                if batch.records:
                    await inlet.retry(self.store, batch.records)
                await inlet.acknowledge(batch)

    async def store(self, batch):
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
    name = re.sub(r"\W", "_", request.node.name)
    return KafkaSettings(KafkaConnection(kafka_broker.address), name, name, tmp_path)


@asynccontextmanager
async def running(settings, sink):
    inlet = KafkaInlet(settings, read_batches, sink.take)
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
    admin = AIOKafkaAdminClient(**settings.connection.client_options())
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
        async with running(
            KafkaSettings(KafkaConnection(address), "pages", "group", tmp_path), Sink()
        ) as inlet:
            await until(lambda: "answers" in inlet.problem)
            return inlet.problem

    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{not_listening.getsockname()[1]}"
        assert asyncio.run(scenario(address)) == f"no Kafka broker answers at {address}"


def test_reads_each_compression_codec(kafka_broker, settings):
    async def scenario():
        for number, codec in enumerate(["gzip", "snappy", "lz4", "zstd"]):
            options = {"bootstrap_servers": kafka_broker.address, "compression_type": codec}
            async with AIOKafkaProducer(**options) as producer:
                await producer.send_and_wait(settings.topic, page(number, html="<p>" * 50_000))
        sink = Sink()
        async with running(settings, sink):
            await until_committed(settings, 4)
        assert sink.urls == [url(number) for number in range(4)]
        assert {record.html for record in sink.stored} == {b"<p>" * 50_000}

    asyncio.run(scenario())


def test_aborted_transactions_are_not_read_and_their_gaps_are_not_lag(
    kafka_broker, settings, monkeypatch
):
    monkeypatch.setattr("formgrove.streams.kafka.inlet._CHECK_EVERY_SECONDS", 1)

    async def scenario():
        options = {"bootstrap_servers": kafka_broker.address, "transactional_id": "crawler"}
        async with AIOKafkaProducer(**options) as producer:
            for number in range(4):
                await producer.begin_transaction()
                await producer.send_and_wait(settings.topic, page(number))
                await (producer.abort_transaction if number % 2 else producer.commit_transaction)()
        sink = Sink()
        async with running(settings, sink) as inlet:
            await until_committed(settings, 5)  # Of 8: each transaction ends with a marker.
            await until(lambda: inlet.lag == 0)
            assert inlet.problem is None
        assert sink.urls == [url(0), url(2)]

    asyncio.run(scenario())


def test_reads_across_the_gaps_that_compaction_leaves(kafka_broker, settings):
    config = {"cleanup.policy": "compact", "segment.ms": "1", "min.cleanable.dirty.ratio": "0"}
    kafka_broker.create_topic(settings.topic, config=config)
    for number, copies in enumerate([1, 50, 1]):
        kafka_broker.produce(settings.topic, [page(number)] * copies, key=url(number).encode())

    async def offsets():
        options = {"bootstrap_servers": kafka_broker.address, "auto_offset_reset": "earliest"}
        async with AIOKafkaConsumer(settings.topic, fetch_max_wait_ms=50, **options) as consumer:
            return [(await consumer.getone()).offset for _ in range(3)]

    wait_for(lambda: asyncio.run(offsets()) == [0, 50, 51])

    async def scenario():
        sink = Sink()
        async with running(settings, sink):
            await until_committed(settings, 52)
        assert sink.urls == [url(0), url(1), url(2)]

    asyncio.run(scenario())


def test_rebalances_under_load_lose_nothing(kafka_broker, settings):
    kafka_broker.create_topic(settings.topic, partitions=2)
    for partition in range(2):
        pages = [page(number) for number in range(partition, 4000, 2)]
        kafka_broker.produce(settings.topic, pages, partition=partition)

    async def scenario():
        first, second = Sink(), Sink()
        first.open.clear()
        async with running(settings, first) as inlet:
            await until(lambda: first.offered)
            async with running(settings, second):
                # The first still holds a batch, with every buffer behind it full.
                await until(lambda: second.stored)
                first.open.set()
                await until(lambda: first.stored)
            await until_committed(settings, 4000)
            assert {*first.urls, *second.urls} == {url(number) for number in range(4000)}

            for partition in range(2):
                last = [page(4000 + partition)]
                await asyncio.to_thread(
                    kafka_broker.produce, settings.topic, last, partition=partition
                )
            await until_committed(settings, 4002)
            assert {url(4000), url(4001)} <= set(first.urls)
            assert inlet.problem is None

    asyncio.run(scenario())


def test_a_consumer_that_stops_in_silence_is_replaced(kafka_broker, settings, monkeypatch):
    kafka_broker.produce(settings.topic, [page(0)])

    async def never_fetch(*_):
        await asyncio.Event().wait()

    async def scenario():
        sink = Sink()
        monkeypatch.setattr(Consumer, "_drain_messages", never_fetch)
        async with running(replace(settings, stall_timeout=1), sink) as inlet:
            await until(lambda: "has stalled" in (inlet.problem or ""))
            assert (inlet.lag, sink.offered) == (1, [])
            monkeypatch.undo()
            # The replacement may take any time to join the group.
            monkeypatch.setattr("formgrove.streams.kafka.inlet._CHECK_EVERY_SECONDS", 0.25)
            monkeypatch.setattr(inlet, "_settings", replace(settings, stall_timeout=3600))
            await until(lambda: inlet.lag == 0 and inlet.problem is None)
            assert set(sink.urls) == {url(0)}

    asyncio.run(scenario())


def test_a_slow_sink_is_not_a_stall(kafka_broker, settings, monkeypatch):
    kafka_broker.produce(settings.topic, [page(0)])
    checks, add = [], StallClock.add

    async def scenario():
        sink = Sink()

        def add_once_the_sink_is_busy(clock, progress, seconds):
            counted = seconds if checks else 0  # Joining the group may take any time.
            if sink.offered:
                checks.append(counted)
            return add(clock, progress, counted)

        monkeypatch.setattr(StallClock, "add", add_once_the_sink_is_busy)
        sink.open.clear()
        async with running(replace(settings, stall_timeout=2), sink) as inlet:
            await until(lambda: len(checks) > 6)  # They are at least 0.5 s apart.
            assert (inlet.problem, inlet.lag, len(sink.offered)) == (None, 1, 1)

    asyncio.run(scenario())


def test_a_topic_replaced_between_two_checks_is_read_from_its_start(kafka_broker, settings):
    kafka_broker.produce(settings.topic, [page(0), page(1)])

    def replace_topic():
        kafka_broker.delete_topic(settings.topic)
        kafka_broker.create_topic(settings.topic)
        kafka_broker.produce(settings.topic, [page(number) for number in range(2, 7)])

    async def scenario():
        sink = Sink()
        sink.open.clear()
        async with running(settings, sink):
            await until(lambda: sink.offered)
            await asyncio.to_thread(replace_topic)
            sink.open.set()
            await until(lambda: set(sink.urls) >= {url(number) for number in range(2, 7)})
            await until_committed(settings, 5)

    asyncio.run(scenario())


def secured(broker, protocol, **given):
    files = {name: broker.folder / given[name] for name in given.keys() & {"ca", "cert", "key"}}
    login = {"user": USER, "password": PASSWORD} if "sasl" in given else {}
    address = broker.addresses[protocol].replace("127.0.0.1", given.pop("host", "127.0.0.1"))
    return KafkaConnection(address, **login | given | files)


@pytest.mark.parametrize(
    ("protocol", "given"),
    [
        ("SSL", {"ca": "ca.crt", "cert": "client.crt", "key": "client.key"}),
        ("SASL_PLAINTEXT", {"sasl": "PLAIN"}),
        ("SASL_SSL", {"ca": "ca.crt", "sasl": "PLAIN"}),
        ("SASL_SSL", {"ca": "ca.crt", "sasl": "SCRAM-SHA-256"}),
    ],
)
def test_writes_and_reads_over_tls_and_sasl(kafka_broker, settings, caplog, protocol, given):
    connection = secured(kafka_broker, protocol, **given)

    async def scenario():
        async with AIOKafkaProducer(**connection.client_options()) as producer:
            await producer.send_and_wait(settings.topic, page(0))
        sink = Sink()
        async with running(replace(settings, connection=connection), sink):
            await until_committed(settings, 1)
        assert sink.urls == [url(0)]

    caplog.set_level(logging.DEBUG, "formgrove")
    asyncio.run(scenario())
    assert ("not encrypted" in caplog.text) == (protocol == "SASL_PLAINTEXT")
    assert PASSWORD not in caplog.text


@pytest.mark.parametrize(
    ("protocol", "given", "cause"),
    [
        ("SASL_PLAINTEXT", {"sasl": "PLAIN", "password": "no"}, "refused the user name or pass"),
        ("SASL_PLAINTEXT", {"sasl": "SCRAM-SHA-512"}, "does not offer SASL SCRAM-SHA-512"),
        ("SASL_PLAINTEXT", {}, "may expect .*a SASL login"),
        ("SASL_SSL", {"sasl": "PLAIN"}, "may expect TLS"),
        ("SASL_SSL", {"sasl": "PLAIN", "tls": True}, "certificate .* is not trusted"),
        ("SSL", {"ca": "other.crt", "cert": "client.pem"}, "certificate .* is not trusted"),
        ("SSL", {"ca": "ca.crt", "host": "localhost"}, "is not trusted: Hostname mismatch"),
        ("SSL", {"ca": "ca.crt"}, "may expect a client certificate"),
        ("SSL", {"ca": "ca.crt", "cert": "other.pem"}, "may expect another client certificate"),
        ("PLAINTEXT", {"tls": True}, "may expect .*no TLS"),
        ("PLAINTEXT", {"sasl": "PLAIN"}, "may expect .*no SASL"),
    ],
)
def test_names_the_cause_of_a_refused_connection(kafka_broker, settings, protocol, given, cause):
    connection = secured(kafka_broker, protocol, **given)

    async def scenario():
        async with running(replace(settings, connection=connection), Sink()) as inlet:
            await until(lambda: not re.match("connecting|the Kafka inlet", inlet.problem))
            return inlet.problem

    assert re.search(cause, asyncio.run(scenario()))


def test_outlives_a_broker_that_restarts_or_is_down_at_the_start(kafka_broker, settings, tmp_path):
    """Both in one test, because a broker is slow to start."""
    kafka_broker.produce(settings.topic, [page(0)])
    flags = ["--kafka", kafka_broker.address, "--topic", settings.topic, "--workers", 1]

    def start_a_daemon_while_the_broker_is_down(stack):
        kafka_broker.stop()
        try:
            daemon = stack.enter_context(Daemon(tmp_path / "store", *flags, "--group", "late"))
            wait_for(lambda: "no Kafka broker answers" in str(daemon.request("GET", "/readyz")))
            assert daemon.request("GET", "/readyz")[0] == 503
        except BaseException:
            kafka_broker.start()
            raise
        return daemon

    async def scenario(stack):
        sink = Sink()
        async with running(settings, sink) as inlet:
            await until_committed(settings, 1)
            daemon = await asyncio.to_thread(start_a_daemon_while_the_broker_is_down, stack)
            try:
                await until(lambda: inlet.problem)
            finally:
                await asyncio.to_thread(kafka_broker.start)
            await until(lambda: inlet.problem is None)
            await asyncio.to_thread(kafka_broker.produce, settings.topic, [page(1)])
            await until_committed(settings, 2)
        assert sink.urls == [url(0), url(1)]
        assert asyncio.all_tasks() == {asyncio.current_task()}
        return daemon

    with ExitStack() as stack:
        daemon = asyncio.run(scenario(stack))
        wait_for(lambda: daemon.get("/v1/status")["pages"] == 2)
        assert daemon.get("/readyz")["ok"]
    assert "Traceback" not in daemon.log


def test_messages_below_an_offset_past_the_end_are_stored(kafka_broker, settings):
    kafka_broker.produce(settings.topic, [page(0)])
    kafka_broker.commit(settings.group, settings.topic, 50)

    async def scenario():
        async with running(settings, sink := Sink()):
            await until(lambda: sink.stored)
            await asyncio.to_thread(kafka_broker.produce, settings.topic, [page(1), page(2)])
            await until_committed(settings, 3)
        assert sink.urls == [url(0), url(1), url(2)]

    asyncio.run(scenario())
