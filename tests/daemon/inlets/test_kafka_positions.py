"""The store knows what it has read, whatever happens to it or to Kafka."""

import json
import lzma
from contextlib import ExitStack

from tests.daemon.inlets.test_kafka import (
    page,
    pages,
    reading,
    total,
    wait_until_ready,
    wait_until_unready,
)
from tests.daemon_process import Daemon, formgrove, wait_for
from tests.released.test_stores import HERE as RELEASED
from tests.worker_process import Worker


def numbered(start, stop):
    return [page(number) for number in range(start, stop)]


def test_a_restored_backup_and_a_new_store_each_catch_up_at_once(kafka_broker, tmp_path):
    topic, address = "restored", kafka_broker.address
    kafka_broker.produce(topic, numbered(0, 5))
    with reading(address, topic, tmp_path) as daemon:
        wait_for(lambda: pages(daemon) == 5)
        assert formgrove("backup", tmp_path / "copy/store", "--data", daemon.data).returncode == 0
        kafka_broker.produce(topic, numbered(5, 25))
        wait_for(lambda: kafka_broker.count_committed(topic) == 25)
    (tmp_path / "new").mkdir()
    with ExitStack() as stack:
        restored, new = (
            stack.enter_context(reading(address, topic, tmp_path / name))
            for name in ("copy", "new")
        )
        wait_for(lambda: pages(restored) == pages(new) == 25)
        kafka_broker.produce(topic, numbered(25, 30))
        wait_for(lambda: pages(restored) == pages(new) == 30)
        assert total(restored, 'records_total{inlet="kafka"') == 25


def test_messages_that_expire_with_the_group_s_offset_are_counted_as_lost(kafka_broker, tmp_path):
    topic = "expired"
    kafka_broker.produce(topic, numbered(0, 5))
    daemon = reading(kafka_broker.address, topic, tmp_path)
    with daemon:
        wait_for(lambda: pages(daemon) == 5)
    kafka_broker.produce(topic, numbered(5, 27))
    kafka_broker.drop_messages(topic, before=25)
    kafka_broker.commit(topic, topic, -1)  # As Kafka answers for a group that it has forgotten.
    with daemon:
        wait_for(lambda: pages(daemon) == 7)
        assert total(daemon, "kafka_lost_messages_total") == 20
        assert "offsets 5 to 24" in daemon.get("/v1/status")["problems"][0]
        assert "offsets 5 to 24" in daemon.log


def test_a_partition_that_is_replaced_and_regrown_while_down_is_read_again(kafka_broker, tmp_path):
    topic = "regrown"
    kafka_broker.produce(topic, numbered(0, 5))
    daemon = reading(kafka_broker.address, topic, tmp_path)
    with daemon:
        wait_for(lambda: pages(daemon) == 5)
    kafka_broker.delete_topic(topic)
    kafka_broker.create_topic(topic)
    kafka_broker.produce(topic, numbered(5, 13))
    kafka_broker.commit(topic, topic, 5)
    with daemon:
        wait_for(lambda: pages(daemon) == 13)
        assert total(daemon, "kafka_lost_messages_total") == 0


def test_a_released_store_starts_from_its_group_s_offset(kafka_broker, tmp_path):
    topic = "upgraded"
    kafka_broker.produce(topic, numbered(0, 10))
    kafka_broker.commit(topic, topic, 7)
    (tmp_path / "store").mkdir()
    store = lzma.decompress((RELEASED / "format_2.db.xz").read_bytes())
    (tmp_path / "store/formgrove.db").write_bytes(store)
    with reading(kafka_broker.address, topic, tmp_path) as daemon:
        wait_for(lambda: kafka_broker.count_committed(topic) == 10)
        assert total(daemon, 'records_total{inlet="kafka"') == 3


def test_reading_stops_before_a_rejected_record_would_be_dropped(kafka_broker, tmp_path):
    topic, count = "mismapped", 10_050
    records = [{"at": f"https://a.example/{n}", "code": 404} for n in range(count)]
    kafka_broker.produce(topic, [json.dumps(record).encode() for record in records])
    with reading(kafka_broker.address, topic, tmp_path, "--fields", "url=wrong") as daemon:
        wait_until_unready(daemon, "limit of 10,000 dead letters")
        letters = daemon.get("/v1/dead-letters", limit=1)
        assert letters["dropped"] == 0
        assert letters["dead_letters"][0]["position"].endswith("offset 0")
    with reading(kafka_broker.address, topic, tmp_path, "--fields", "url=at,status=code") as daemon:
        wait_for(lambda: kafka_broker.count_committed(topic) == count)
        wait_until_ready(daemon)
        assert total(daemon, 'records_total{inlet="kafka"') + letters["total"] >= count


def test_output_topics_are_awaited_and_a_worker_s_rejection_replays(kafka_broker, tmp_path):
    crawl, features, changes = "awaited-crawl", "awaited-features", "awaited-changes"
    record = {"at": "https://b.example/", "page": "<p>" + "word " * 400_000, "cookie": "sesame"}
    kafka_broker.produce(crawl, [json.dumps(record).encode()])
    flags = ["--kafka", kafka_broker.address, "--features-topic", features]
    serving = ["--group", crawl, "--changes-topic", changes, "--fields", "url=at,html=page"]
    with (
        Worker(tmp_path / "worker", *flags, "--topic", crawl, "--worker-group", crawl) as worker,
        Daemon(tmp_path / "store", *flags, *serving, "--workers", 1) as daemon,
    ):
        wait_for(lambda: "it does not exist" in worker.log and "reading the Kafka" in worker.log)
        wait_until_unready(daemon, f"{changes}: it does not exist")
        assert kafka_broker.count_committed(crawl) == 0
        for topic in features, changes:
            kafka_broker.create_topic(topic)  # This fails if either has made it.
        wait_for(lambda: total(daemon, "dead_letters") == 1)
        assert "sesame" not in daemon.get("/v1/dead-letters/1")["record"]
        assert daemon.call("POST", "/v1/dead-letters/replay") == {"accepted": 1, "rejected": 0}
        wait_for(lambda: kafka_broker.count_messages(changes) == 1)
