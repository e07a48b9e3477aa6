"""Twenty minutes of re-crawls at full speed, with a rebuild every minute."""

import itertools
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

import psutil

from ops.benchmarks.daemons import Served, served
from ops.benchmarks.speed.crawl import RepeatedCrawl
from ops.benchmarks.speed.sending import as_posts, post_all
from ops.benchmarks.tables import print_table

_ROUNDS, _ROWS = 5, 10
_MIB = 2**20
_LEFTOVERS = """SELECT (SELECT count(*) FROM domain_sets),
    (SELECT count(*) FROM trees) - (SELECT count(tree) FROM sites)"""


def report(data: Path, quick: bool) -> None:
    crawl, minutes = RepeatedCrawl(data), 2 if quick else 20
    with tempfile.TemporaryDirectory() as store, served(store, "--rebuild-every", 60) as daemon:
        print_table(
            f"Re-crawls of {_ROUNDS * len(crawl.pages):,} pages: the peak in each period",
            [
                *("Minute", "Fetches", "Generation", "Daemon, MiB", "Parsers, MiB"),
                *("Store, MiB", "WAL, MiB", "Sets of domains", "Trees not in use"),
            ],
            _periods(daemon, crawl, Path(store, "formgrove.db"), minutes),
        )


def _periods(
    daemon: Served, crawl: RepeatedCrawl, file: Path, minutes: int
) -> Iterator[list[object]]:
    visits = itertools.count()
    started = time.monotonic()
    for period in range(1, _ROWS + 1):
        samples, until = [], minutes * period / _ROWS
        while not samples or time.monotonic() < started + 60 * until:
            edition, number = divmod(next(visits), _ROUNDS)
            post_all(daemon, as_posts(crawl.round(number, edition)))
            samples.append(_sample(daemon, file))
        fetches = f"{daemon.metric('formgrove_records_total'):,.0f}"
        generation = daemon.ask("/v1/status")["generation"]
        yield [f"{until:g}", fetches, generation, *map(max, zip(*samples, strict=True))]


def _sample(daemon: Served, file: Path) -> list[int]:
    process, parsers = psutil.Process(daemon.pid), 0
    for child in process.children():
        with suppress(psutil.NoSuchProcess):
            if any(word.endswith("ingest.parser") for word in child.cmdline()):
                parsers += child.memory_info().rss
    sizes = process.memory_info().rss, parsers, file.stat().st_size
    with closing(sqlite3.connect(f"file:{file}?mode=ro", uri=True)) as db:
        leftovers = db.execute(_LEFTOVERS).fetchone()
    return [size // _MIB for size in (*sizes, Path(f"{file}-wal").stat().st_size)] + [*leftovers]
