"""The real daemon on a real broker."""

import json
import re

from formgrove.daemon.settings import Settings
from tests.daemon_process import Daemon, formgrove, wait_for
from tests.kafka_broker import PASSWORD, USER


def url(number):
    return f"https://a.example/{number}"


def page(number, title="", **fields):
    return json.dumps({"url": url(number), "html": f"<title>{title}</title>", **fields}).encode()


def reading(address, topic, folder, *flags, env=None):
    quick = ["--workers", 1, "--no-auto-rebuild"]
    source = ["--kafka", address, "--topic", topic, "--group", topic]
    return Daemon(folder / "store", *source, *quick, *flags, env=env)


def total(daemon, metric):
    values = re.findall(rf"^formgrove_{metric}\S* (\S+)$", daemon.get("/metrics"), re.MULTILINE)
    assert values
    return sum(map(float, values))


def pages(daemon):
    return daemon.get("/v1/status")["pages"]


def wait_until_unready(daemon, cause):
    def said():
        status, _, answer = daemon.request("GET", "/readyz")
        return status == 503 and cause in str(answer["problems"])

    wait_for(said)


def wait_until_ready(daemon):
    wait_for(lambda: daemon.request("GET", "/readyz")[0] == 200)


def test_a_replay_under_a_new_group_changes_nothing_and_revives_nothing(kafka_broker, tmp_path):
    topic = "replayed"
    for number, value in [
        (0, page(0, "old")),
        (0, page(0, "new")),
        (1, page(1)),
        (1, None),
        (2, page(2)),
        (2, page(2, status=404)),
        (3, None),
        (3, page(3, "back")),
        (4, page(4, html="<p>" + "large " * 850_000)),
        (5, page(5, fetched_at="2020-01-01T00:00:00Z")),
        (5, None),
        (6, page(6)),
    ]:
        kafka_broker.produce(topic, [value], key=url(number).encode())

    def state(daemon):
        wait_for(lambda: total(daemon, 'records_total{inlet="kafka"') == 12)
        answers = (daemon.request("GET", "/v1/pages", url=url(number)) for number in range(7))
        return {answer["url"]: answer for status, _, answer in answers if status == 200}

    with reading(kafka_broker.address, topic, tmp_path) as daemon:
        assert list(state(daemon)) == [url(0), url(3), url(4), url(6)]
        daemon.post([{"url": url(6), "status": 410}])
        before = state(daemon)
    with reading(kafka_broker.address, topic, tmp_path, "--group", "another") as daemon:
        assert state(daemon) == before
        assert list(before) == [url(0), url(3), url(4)]
        assert total(daemon, 'records_total{inlet="kafka",status="stored"') == 0


def test_readyz_tells_of_a_deleted_topic_which_is_then_read_from_its_start(kafka_broker, tmp_path):
    topic = "troubled"
    kafka_broker.produce(topic, [page(0), page(1), page(2)])
    with reading(kafka_broker.address, topic, tmp_path) as daemon:
        wait_for(lambda: pages(daemon) == 3)
        kafka_broker.delete_topic(topic)
        wait_until_unready(daemon, "does not exist")
        kafka_broker.create_topic(topic, 2)  # This fails if the daemon has made it again.
        kafka_broker.produce(topic, [page(3), page(4), page(5), page(6)], partition=0)
        kafka_broker.produce(topic, [page(7)], partition=1)
        wait_for(lambda: pages(daemon) == 8)
        wait_until_ready(daemon)
    assert "Traceback" not in daemon.log


def test_a_corrected_password_file_needs_no_restart(kafka_broker, tmp_path):
    kafka_broker.produce("guarded", [json.dumps({"at": url(0), "text": "<p>"}).encode()])
    secret = tmp_path / "password"
    secret.write_text("mistaken-herons\n")
    flags = ["--kafka-sasl", "scram-sha-512", "--kafka-password-file", secret]
    flags += ["--kafka-ca", kafka_broker.folder / "ca.crt", "--fields", "url=at,html=text"]
    address, env = kafka_broker.addresses["SASL_SSL"], {"FORMGROVE_KAFKA_USER": USER}
    with reading(address, "guarded", tmp_path, *flags, env=env) as daemon:
        wait_until_unready(daemon, f"refused the user name or password of {USER}")
        said = str(daemon.request("GET", "/readyz"))
        secret.write_text(PASSWORD + "\n")
        wait_for(lambda: pages(daemon) == 1)
        wait_until_ready(daemon)
    assert "herons" not in said + daemon.log
    assert "Traceback" not in daemon.log


def test_the_password_is_in_no_help_error_or_repr(tmp_path):
    config = tmp_path / "settings.toml"
    config.write_text(f'kafka = "127.0.0.1:1"\ntopic = "t"\nkafka_password = "{PASSWORD}"\n')
    usage = formgrove("serve", "--help", env={"FORMGROVE_CONFIG": str(config)})
    usage = usage.stdout + formgrove("serve", "--config", config, "--help").stdout
    refusal = formgrove("serve", "--config", config, "--data", tmp_path / "store", "--port", 0)
    assert "127.0.0.1:1" in usage and "a Kafka login needs a user" in refusal.stderr
    assert PASSWORD not in usage + refusal.stderr
    assert PASSWORD not in repr(Settings(data=tmp_path, kafka_password=PASSWORD))
