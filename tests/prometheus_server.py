"""A real Prometheus on a free loopback port, with the project's own configuration."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

import pytest
import yaml

from tests.daemon_process import OPENER, wait_for

OPS = Path(__file__).parents[1] / "ops"
SCRAPE_SECONDS = 0.25


def program(name):
    if not (path := shutil.which(name)):
        reason = f"{name} is not on the PATH; Debian's prometheus package has it"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    return path


def write_config(folder, target, token_file, rules=None):
    """The shipped configuration, with another target and token, and a quicker pace."""
    config = yaml.safe_load((OPS / "prometheus/prometheus.yml").read_text())
    config["global"] = dict.fromkeys(config["global"], f"{SCRAPE_SECONDS * 1000:.0f}ms")
    config["rule_files"] = [
        str(rules or OPS / "prometheus" / name) for name in config["rule_files"]
    ]
    [job] = config["scrape_configs"]
    job["authorization"]["credentials_file"] = str(token_file)
    job["static_configs"] = [{"targets": [target]}]
    path = folder / "prometheus.yml"
    path.write_text(yaml.safe_dump(config))
    return path


@contextmanager
def running_prometheus(config):
    """Give a function that calls its API."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    log = config.with_name("prometheus.log")
    command = [
        program("prometheus"),
        f"--config.file={config}",
        f"--storage.tsdb.path={config.with_name('tsdb')}",
        f"--web.listen-address={address}",
    ]

    def ask(route, **query):
        with OPENER.open(f"http://{address}/api/v1/{route}?{urlencode(query)}") as response:
            return json.load(response)["data"]

    def is_ready():
        assert process.poll() is None, log.read_text()
        return "Server is ready" in log.read_text()

    with log.open("wb") as output, subprocess.Popen(command, stderr=output) as process:
        try:
            wait_for(is_ready)
            yield ask
        finally:
            process.kill()
