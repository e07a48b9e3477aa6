"""One real worker, when things go wrong."""

import json
import random
import socket

import pytest

from formgrove.daemon.inlets.features.messages import VERSIONS
from tests.daemon.cli.test_mistakes import assert_refused
from tests.daemon.inlets.test_kafka import page, pages, total, wait_until_ready, wait_until_unready
from tests.daemon.worker.test_meanings import SEARCH_BOX
from tests.daemon.worker.test_messages import with_checksum
from tests.daemon.worker.test_two_workers import pages_with_html
from tests.daemon_process import Daemon, formgrove, wait_for
from tests.kafka_broker import PASSWORD, USER
from tests.worker_process import Worker


def test_nothing_is_committed_or_lost_while_either_topic_is_held_up(kafka_broker, tmp_path):
    crawl, features = "held-crawl", "held-features"
    noises = [random.Random(1).randbytes(size).hex() for size in [300_000] + [30_000] * 19]
    html = [f"<p>Hi<!--{noise}-->" for noise in noises]
    kafka_broker.produce(crawl, [page(number, html=text) for number, text in enumerate(html)])
    kafka_broker.produce(crawl, [json.dumps({"at": "https://b.example/", "page": "<p>"}).encode()])
    kafka_broker.create_topic(features, config={"max.message.bytes": "100"})
    login = ["--kafka", kafka_broker.addresses["SASL_SSL"], "--kafka-sasl", "SCRAM-SHA-512"]
    login += ["--kafka-user", USER, "--kafka-ca", kafka_broker.folder / "ca.crt"]
    flags, env = [*login, "--features-topic", features], {"FORMGROVE_KAFKA_PASSWORD": PASSWORD}
    working = ["--topic", crawl, "--worker-group", crawl, "--forward-html"]
    serving = ["--workers", 1, "--group", crawl, "--fields", "url=at,html=page"]

    with Worker(tmp_path / "worker", *flags, *working, env=env) as worker:
        wait_for(lambda: "raise max.message.bytes" in worker.log)
        assert worker.request("GET", "/readyz")[0] == 503 and worker.get("/healthz")["ok"]
        assert (worker.published(), kafka_broker.count_committed(crawl)) == (0, 0)
        kafka_broker.delete_topic(features)
        kafka_broker.create_topic(features, config={"max.message.bytes": "200000"})
        with Daemon(tmp_path / "store", *flags, *serving, env=env) as daemon:
            wait_for(lambda: total(daemon, "dead_letters") == 1)
            assert (pages(daemon), pages_with_html(daemon.data)) == (20, 19)
            assert daemon.run("replay-dead-letters").returncode == 0
            assert (pages(daemon), total(daemon, "dead_letters")) == (21, 0)

            taken = kafka_broker.count_messages(features)
            wait_for(lambda: kafka_broker.count_committed(f"{crawl}-features") == taken)
            kafka_broker.produce(features, [with_checksum(bytes(VERSIONS._replace(message=200)))])
            wait_until_unready(daemon, "upgrade the daemon")
            assert daemon.stop() == 0
        assert kafka_broker.count_committed(f"{crawl}-features") == taken
        assert kafka_broker.count_committed(crawl) == worker.published() == 21
        assert worker.get("/readyz")["ok"] and "offset 0 without its HTML" in worker.log
    assert "Traceback" not in worker.log + daemon.log and PASSWORD not in worker.log


def test_a_worker_that_cannot_get_the_model_goes_on_parsing(kafka_broker, tmp_path):
    kafka_broker.create_topic("bare-features")
    kafka_broker.produce("bare-crawl", [page(0, html=SEARCH_BOX)])
    flags = ["--kafka", kafka_broker.address, "--topic", "bare-crawl", "--worker-group", "bare"]
    flags += ["--features-topic", "bare-features", "--model", tmp_path]
    with Worker(tmp_path / "worker", *flags) as worker:
        wait_for(lambda: "can't be had" in worker.log and worker.published())
        wait_until_ready(worker)
        assert total(worker, "encoder_up") == total(worker, "encoded_sources_total") == 0
        assert worker.stop() == 0
    assert kafka_broker.count_messages("bare-features") == 1
    assert "Traceback" not in worker.log


def test_a_worker_with_no_broker_is_unready_and_stops_cleanly(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        flags = ["--kafka", f"127.0.0.1:{closed.getsockname()[1]}"]
        with Worker(tmp_path / "w", *flags, "--topic", "a", "--features-topic", "b") as worker:
            wait_for(lambda: "no Kafka broker answers" in worker.log)
            assert worker.request("GET", "/readyz")[0] == 503
            assert total(worker, "ready") == 0 < total(worker, "process_cpu_seconds")
            assert worker.stop() == 0
    assert "Traceback" not in worker.log


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("worker --topic a", "a worker needs --kafka and --features-topic"),
        ("worker --kafka :: --topic a --features-topic a", "must differ from --topic"),
        ("worker --kafka :: --topic a --features-topic b", "written as host:port"),
        ("serve --data {folder} --port 0 --features-topic b", "--features-topic needs --kafka"),
    ],
)
def test_a_mistake_gets_one_line(tmp_path, arguments, cause):
    assert_refused(formgrove(*(w.format(folder=tmp_path) for w in arguments.split())), cause)
