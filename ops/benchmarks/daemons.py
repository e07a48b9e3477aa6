"""A real daemon for a benchmark to drive, on a free loopback port."""

import json
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FORMGROVE = str(Path(sys.executable).with_name("formgrove"))
_OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass(frozen=True)
class Served:
    url: str
    pid: int

    def ask(self, path: str, body: object = None, method: str | None = None) -> Any:
        """With a body and no `method`, it is a POST."""
        data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
        request = urllib.request.Request(
            self.url + path, data, {"Content-Type": "application/json"}, method=method
        )
        with _OPENER.open(request) as response:
            return json.load(response)

    def metric(self, name: str) -> float:
        """Add up the series that start with `name`, which may include labels."""
        with _OPENER.open(self.url + "/metrics") as response:
            lines = response.read().decode().splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(name))


@contextmanager
def served(store: Path | str, *flags: object) -> Iterator[Served]:
    command = [FORMGROVE, "serve", "--data", store, "--port", 0, *flags]
    with (
        tempfile.NamedTemporaryFile() as log,
        subprocess.Popen([*map(str, command)], stderr=log) as daemon,
    ):
        try:
            said = Path(log.name).read_text
            while not (found := re.search(r"serving .* at (http://\S+)\s", said())):
                if daemon.poll() is not None:
                    raise SystemExit(said())
                time.sleep(0.05)
            yield Served(found[1], daemon.pid)
        finally:
            daemon.terminate()
