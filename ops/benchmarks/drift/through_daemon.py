"""A replay through `formgrove serve`, which is asked after each page whether it drifts."""

import tempfile
from pathlib import Path

from ops.benchmarks.daemons import served
from ops.benchmarks.datasets import read_dataset
from ops.benchmarks.drift.replays import ONLY_REBUILD, Order


def first_alarm(folder: Path, order: Order) -> int | None:
    records = read_dataset(folder, "forms/tel8")
    with (
        tempfile.TemporaryDirectory() as store,
        served(store, "--workers", 1, "--no-auto-rebuild") as daemon,
    ):
        for seen, at in enumerate(order.positions, 1):
            page = {"url": records[at]["url"], "html": records[at]["html"], "searchable": True}
            daemon.ask("/v1/pages", page)
            if seen == ONLY_REBUILD:
                daemon.ask("/v1/rebuild?wait=true", {})
            if daemon.ask("/v1/drift")["drifting"]:
                return seen
    return None
