"""A replay through `formgrove serve`, which is asked after each page whether it drifts."""

import json
import re
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path
from typing import Any

from ops.benchmarks.datasets import read_dataset
from ops.benchmarks.drift.replays import ONLY_REBUILD, Order

_OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def first_alarm(folder: Path, order: Order) -> int | None:
    records = read_dataset(folder, "forms/tel8")
    with tempfile.TemporaryDirectory() as store:
        command = [Path(sys.executable).with_name("formgrove"), "serve", "--data", store]
        command += ["--port", "0", "--workers", "1", "--no-auto-rebuild"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as daemon:
            try:
                said = (re.search(r"serving .* at (http://\S+)", s) for s in daemon.stderr or ())
                return _replay(next(filter(None, said))[1], [records[at] for at in order.positions])
            finally:
                daemon.terminate()


def _replay(url: str, records: list[dict[str, Any]]) -> int | None:
    def ask(path: str, body: object = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(url + path, data, {"Content-Type": "application/json"})
        with _OPENER.open(request) as response:
            return json.load(response)

    for seen, record in enumerate(records, 1):
        ask("/v1/pages", {"url": record["url"], "html": record["html"], "searchable": True})
        if seen == ONLY_REBUILD:
            ask("/v1/rebuild?wait=true", {})
        if ask("/v1/drift")["drifting"]:
            return seen
    return None
