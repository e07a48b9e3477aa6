"""Real lag and real loss in a broker, as the daemon, the dashboard and the alerts show them."""

import json
import re
import sqlite3
from contextlib import closing

from ops.grafana.dashboard import DASHBOARD
from tests.daemon.inlets.test_kafka import reading
from tests.daemon_process import Daemon, wait_for
from tests.prometheus_server import OPS, running_prometheus, write_config

TOPIC = "lagging"
TOKEN = "a-token-that-may-write"
[PANEL] = [p for p in json.loads(DASHBOARD.read_text())["panels"] if p["title"] == "Kafka lag"]


def pages(start, stop):
    return [b'{"url": "https://a.example/%d", "html": "<p>"}' % n for n in range(start, stop)]


def hurried_rules(folder):
    """The shipped alerts, with a second for each minute of their windows, and no waiting."""
    rules = re.sub(r"\[(\d+)m]", r"[\1s]", (OPS / "prometheus/alerts.yml").read_text())
    (folder / "alerts.yml").write_text(re.sub(r"for: \d+m", "for: 0s", rules))
    return folder / "alerts.yml"


def test_loss_and_growing_lag_reach_status_the_panel_and_the_alerts(kafka_broker, tmp_path):
    kafka_broker.create_topic(TOPIC)
    kafka_broker.produce(TOPIC, pages(0, 2))
    with reading(kafka_broker.address, TOPIC, tmp_path) as daemon:
        wait_for(lambda: daemon.get("/v1/status")["pages"] == 2)
    kafka_broker.produce(TOPIC, pages(2, 10))
    kafka_broker.drop_messages(TOPIC, before=7)
    (tmp_path / "token").write_text(TOKEN)
    flags = "--kafka", kafka_broker.address, "--topic", TOPIC, "--group", TOPIC, "--token", TOKEN
    with Daemon(tmp_path / "store", *flags, "--workers", 1, "--no-auto-rebuild") as daemon:
        daemon.headers = {"Authorization": f"Bearer {TOKEN}"}
        instance = daemon.url.removeprefix("http://")
        config = write_config(tmp_path, instance, tmp_path / "token", hurried_rules(tmp_path))
        with running_prometheus(config) as ask:

            def drawn():
                queries = (t["expr"].replace("$instance", instance) for t in PANEL["targets"])
                return [
                    float(r["value"][1]) for q in queries for r in ask("query", query=q)["result"]
                ]

            def firing():
                return {alert["labels"]["alertname"] for alert in ask("alerts")["alerts"]}

            wait_for(lambda: daemon.get("/v1/status")["pages"] == 5 and drawn() == [0, 5])
            [problem] = daemon.get("/v1/status")["problems"]
            assert "offsets 2 to 6 of partition 0" in problem and "offsets 2 to 6" in daemon.log
            wait_for(lambda: "FormgroveKafkaMessagesLost" in firing())
            assert "FormgroveLagGrowing" not in firing()

            with closing(sqlite3.connect(daemon.data / "formgrove.db")) as other_writer:
                other_writer.execute("BEGIN IMMEDIATE")
                kafka_broker.produce(TOPIC, pages(10, 1210))
                wait_for(lambda: drawn() == [1200, 5])
                wait_for(lambda: {"FormgroveLagGrowing", "FormgroveStreamStalled"} <= firing())
            wait_for(lambda: drawn() == [0, 5])
            wait_for(lambda: not {"FormgroveLagGrowing", "FormgroveStreamStalled"} & firing())
        assert daemon.get("/v1/status")["pages"] == 1205
