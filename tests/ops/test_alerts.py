import re
import subprocess

import yaml

from formgrove.daemon.cli import main
from formgrove.daemon.metrics.registry import Metrics
from tests.prometheus_server import OPS, program, write_config

ALERTS = (OPS / "prometheus/alerts.yml").read_text()
CASES = OPS / "prometheus/alerts.test.yml"


def promtool(*arguments):
    done = subprocess.run([program("promtool"), *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_alerts_fire_and_clear_when_they_should():
    promtool("test", "rules", CASES)


def test_the_configuration_is_valid(tmp_path):
    (tmp_path / "token").touch()
    promtool("check", "config", write_config(tmp_path, "127.0.0.1:1", tmp_path / "token"))


def test_each_alert_has_a_case_and_says_what_to_do():
    [group] = yaml.safe_load(ALERTS)["groups"]
    for rule in group["rules"]:
        assert f'alertname="{rule["alert"]}"' in CASES.read_text()
        assert rule["annotations"]["action"]


def test_alerts_name_real_metrics_and_commands():
    families = [*Metrics().registry.collect()]
    reported = {s.name for f in families for s in f.samples or [f]}
    assert set(re.findall(r"formgrove_\w+", ALERTS)) <= reported
    assert set(re.findall(r"`formgrove ([\w-]+)", ALERTS)) <= main.commands.keys()
