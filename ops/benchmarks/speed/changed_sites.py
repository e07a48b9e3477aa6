"""Section work after 1% of the sites have changed, against a full rebuild, in a real daemon.

Each site is a run of one real site's pages under a new host, with no sources, so that a rebuild
does nothing but section work. CPU time is the daemon's and its children's, from the request until
the change feed has caught up. It includes starting the rebuilding process.
"""

import argparse
import random
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import psutil

from ops.benchmarks.daemons import Served, served
from ops.benchmarks.datasets import read_dataset
from ops.benchmarks.tables import print_table

_REAL_SITES = "apache", "math3", "postgres", "python"
_FEWEST_PAGES, _MOST_PAGES = 15, 240
_PAGES_IN_A_POST = 20
_CHANGED_SHARE = 0.01
_ROUNDS = 10
_IDLE_SHARE = 0.05

Record = dict[str, Any]


class _Work(NamedTuple):
    sites: float
    cpu_seconds: float
    seconds: float


def report(data: Path, quick: bool) -> None:
    chance = random.Random(0)
    real = [read_dataset(data, f"sites/{name}") for name in _REAL_SITES]
    runs = [_run_of(real[n % len(real)], chance) for n in range(100 if quick else 300)]
    with tempfile.TemporaryDirectory() as store, served(store, "--no-auto-rebuild") as daemon:
        for number, run in enumerate(runs):
            _post(daemon, [*_as_site(number, run)])
        full, partial = _rebuild(daemon), []
        for edition in range(_ROUNDS):
            for number in chance.sample(range(len(runs)), round(_CHANGED_SHARE * len(runs))):
                _post(daemon, [*_as_site(number, runs[number][::5], f"<p>Edition {edition}")])
            partial.append(_rebuild(daemon))
    rows = {
        "Full": full,
        f"1% changed, mean of {_ROUNDS}": _Work(*map(fmean, zip(*partial, strict=True))),
        "1% changed, worst": max(partial, key=lambda work: work.cpu_seconds),
    }
    print_table(
        f"Section work: {len(runs)} sites, {sum(map(len, runs)):,} pages",
        ["Rebuild", "Sites rebuilt", "CPU s", "Wall s", "CPU, of full", "Wall, of full"],
        (
            [name, f"{sites:g}", cpu, wall, cpu / full.cpu_seconds, wall / full.seconds]
            for name, (sites, cpu, wall) in rows.items()
        ),
    )


def _run_of(pages: list[Record], chance: random.Random) -> list[Record]:
    """Small sites are commoner than large ones."""
    size = round(_FEWEST_PAGES * (_MOST_PAGES / _FEWEST_PAGES) ** chance.random() ** 2)
    start = chance.randrange(max(1, len(pages) - size))
    return pages[start : start + size]


def _as_site(number: int, pages: list[Record], addition: str = "") -> Iterator[Record]:
    for page in pages:
        old, new = urlsplit(page["url"]).netloc, f"site{number}.example"
        html = page["html"].replace(old, new).replace("</body>", f"{addition}</body>")
        yield {"url": page["url"].replace(old, new), "html": html, "searchable": False}


def _post(daemon: Served, records: list[Record]) -> None:
    for start in range(0, len(records), _PAGES_IN_A_POST):
        daemon.ask("/v1/pages", records[start : start + _PAGES_IN_A_POST])


def _rebuild(daemon: Served) -> _Work:
    rebuilt = 'formgrove_rebuilds_total{model="sections",result="success"}'
    sites, cpu, started = daemon.metric(rebuilt), _cpu_once_idle(daemon), time.perf_counter()
    daemon.ask("/v1/rebuild?wait=true", {})
    seconds, cpu = time.perf_counter() - started, _cpu_once_idle(daemon) - cpu
    return _Work(daemon.metric(rebuilt) - sites, cpu, seconds)


def _cpu_once_idle(daemon: Served) -> float:
    """A rebuilding process counts from when it has ended, which is before the daemon answers."""
    process = psutil.Process(daemon.pid)
    while process.cpu_percent(1) > 100 * _IDLE_SHARE:
        pass
    return sum(process.cpu_times()[:4])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(f"python -m {__spec__.name}", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with sites/python and the other sites")
    parser.add_argument("--quick", action="store_true", help="a third of the sites")
    arguments = parser.parse_args()
    report(arguments.data, arguments.quick)
