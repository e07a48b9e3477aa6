"""The real `formgrove` command: run once, or as a daemon on a free loopback port."""

import json
import os
import re
import subprocess
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path
from urllib.parse import urlencode

import pytest

FORMGROVE = str(Path(sys.executable).with_name("formgrove"))
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))
WITH_MODEL = {"FORMGROVE_MODEL": ""}
"""An empty variable counts as unset, which leaves the default model."""
HANG_SECONDS = 600
"""A wait this long is a hang. It is generous, since the encoder gets only a busy machine's spare
time."""


def environment(**variables):
    """Loading the model takes seconds, so only a test that gives `WITH_MODEL` runs it."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("FORMGROVE_")}
    return inherited | {"FORMGROVE_MODEL": "none"} | variables


def formgrove(*arguments, stdin=b"", env=None):
    """Run one command to its end, and give its output as text."""
    command = [FORMGROVE, *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, env=environment(**env or {}))
    return subprocess.CompletedProcess(
        command, done.returncode, done.stdout.decode(), done.stderr.decode()
    )


def wait_for(condition, seconds=HANG_SECONDS):
    """Return the condition's first true value.

    A long wait asks less often, since each question takes CPU from the work that it waits for.
    """
    started = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - started
        assert waited < seconds, f"still not true after {seconds} s"
        time.sleep(min(0.05 + waited / 50, 0.5))
    return value


def json_lines(records):
    return b"".join(json.dumps(record).encode() + b"\n" for record in records)


class Daemon:
    """`formgrove serve`. It can be stopped and started again on the same store."""

    _announcement = r"serving .* at (http://\S+)"

    def __init__(self, data, *flags, env=None):
        self.data = Path(data)
        self.flags = [str(flag) for flag in flags]
        self.env = env or {}
        self.headers = {}
        self.process = None
        self.url = None
        self._log = self.data.with_name(self.data.name + ".log")

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.stop()

    @property
    def log(self):
        return self._log.read_text()

    def _arguments(self):
        return ["serve", "--data", self.data, "--port", "0"]

    def start(self):
        command = [FORMGROVE, *self._arguments(), *self.flags]
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(command, stderr=log, env=environment(**self.env))

        def address():
            assert self.process.poll() is None, self.log
            return re.search(self._announcement, self.log)

        self.url = wait_for(address)[1]
        return self

    def stop(self):
        self.process.terminate()
        return self.process.wait(HANG_SECONDS)

    def request(self, method, path, body=None, headers=None, **query):
        """Return the status, the headers and the body, decoded if it is JSON."""
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body).encode()
        headers = {"Content-Type": "application/json", **self.headers, **(headers or {})}
        url = self.url + path + (f"?{urlencode(query)}" if query else "")
        try:
            response = OPENER.open(urllib.request.Request(url, body, headers, method=method))
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            text = response.read().decode()
            is_json = response.headers.get_content_type() == "application/json"
            return response.status, response.headers, json.loads(text) if is_json else text

    def call(self, method, path, body=None, **query):
        status, _, answer = self.request(method, path, body, **query)
        assert status == 200, answer
        return answer

    def get(self, path, **query):
        return self.call("GET", path, **query)

    def post(self, records):
        return self.call("POST", "/v1/pages", records)["results"]

    def rebuild(self):
        return self.call("POST", "/v1/rebuild", wait="true")

    def run(self, *arguments, **options):
        """Run a command against this daemon."""
        return formgrove(*arguments, "--url", self.url, **options)


@pytest.fixture
def daemon(tmp_path):
    """An empty daemon that rebuilds only when asked."""
    with Daemon(tmp_path / "store", "--no-auto-rebuild", "--workers", 1) as running:
        yield running
