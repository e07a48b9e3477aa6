"""Ingestion over HTTP against lxml, with default settings, in under three minutes.

uv run python -m ops.benchmarks.speed.hot_path DATA [--backlog] [FLAGS OF serve]
"""

import argparse
import json
import random
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

from ops.benchmarks.daemons import Served, served
from ops.benchmarks.datasets import read_dataset
from ops.benchmarks.speed.bare_lxml import lxml_rate
from ops.benchmarks.speed.crawl import RepeatedCrawl
from ops.benchmarks.speed.sending import as_posts, post_all
from ops.benchmarks.tables import print_table

_MANUALS = "apache", "math3", "postgres", "python"
_TIMED_ROUNDS = 2
_RECRAWLS = 4
_PAGES_FOR_LXML = 2000
_PROCESSES = {"Parsers": "ingest.parser", "Rebuilds": "rebuild.builder", "Encoder": "meaning."}
_HEADER = "Pages", "A second", "lxml", "× lxml", "Daemon", *_PROCESSES


def report(data: Path, with_backlog: bool, flags: list[str]) -> None:
    crawl = RepeatedCrawl(data)
    first, new_hosts = list(crawl.next_rounds(1)), list(crawl.next_rounds(_TIMED_ROUNDS))
    manuals = [page for name in _MANUALS for page in read_dataset(data, f"sites/{name}")]
    random.Random(0).shuffle(manuals)
    sites, further = (
        [
            json.dumps({"url": page["url"] + query, "html": page["html"]}).encode()
            for page in manuals
        ]
        for query in ("", "?copy")
    )
    with tempfile.TemporaryDirectory() as store, served(store, *flags) as daemon:
        post_all(daemon, as_posts(first))
        daemon.ask("/v1/rebuild?wait=true", {})
        recrawls = (line for _ in range(_RECRAWLS) for line in _dated(new_hosts))
        rows = [
            _row("Each on a new host", daemon, new_hosts, "stored"),
            _row("The same again, with new dates", daemon, [*recrawls], "unchanged"),
            _row("Four sites, shuffled", daemon, sites, "stored"),
        ]
        print_table("Ingestion, with each process's CPU milliseconds a page", _HEADER, rows)
        if with_backlog:
            _report_backlog(daemon, further)


def _report_backlog(daemon: Served, further: list[bytes]) -> None:
    """Time the background work that is left, and then more pages for sites that have sections."""
    started, backlog = time.perf_counter(), _backlog(daemon)
    while _backlog(daemon):
        time.sleep(0.5)
    print(f"\n{backlog:,} sources were left to encode: {time.perf_counter() - started:.0f} s.")
    daemon.ask("/v1/rebuild?wait=true", {})
    row = _row("Further pages, placed in their sections", daemon, further, "stored")
    print_table("Once all is rebuilt", _HEADER, [row])


def _row(name: str, daemon: Served, lines: list[bytes], status: str) -> list[object]:
    """A shared machine's speed wanders, so lxml is timed on the same pages before and after."""
    html = [json.loads(line)["html"].encode() for line in lines[:_PAGES_FOR_LXML]]
    lxml_before = _lxml_rate_alone(daemon, html)
    before = _cpu_seconds(daemon)
    rate = post_all(daemon, as_posts(lines), status)
    spent = _cpu_seconds(daemon) - before
    lxml = (lxml_before + _lxml_rate_alone(daemon, html)) / 2
    costs = (f"{1000 * spent[kind] / len(lines):.2f}" for kind in ("Daemon", *_PROCESSES))
    return [name, round(rate), round(lxml), f"{rate / lxml:.2f}", *costs]


def _lxml_rate_alone(daemon: Served, html: list[bytes]) -> float:
    """Time lxml with the daemon stopped, since its background work would slow lxml."""
    main = psutil.Process(daemon.pid)
    main.suspend()
    processes = main.children()
    try:
        for process in processes:
            process.suspend()
        return lxml_rate(html)
    finally:
        for process in (*processes, main):
            process.resume()


def _dated(lines: list[bytes]) -> list[bytes]:
    return [b'{"fetched_at": %f, %b' % (time.time(), line[1:]) for line in lines]


def _cpu_seconds(daemon: Served) -> Counter[str]:
    main = psutil.Process(daemon.pid)
    # Only rebuilding processes end while the daemon runs.
    spent = Counter(Daemon=sum(main.cpu_times()[:2]), Rebuilds=sum(main.cpu_times()[2:4]))
    for child in main.children():
        for kind, module in _PROCESSES.items():
            if module in " ".join(child.cmdline()):
                spent[kind] += sum(child.cpu_times()[:2])
    return spent


def _backlog(daemon: Served) -> int:
    meaning = daemon.ask("/v1/status")["meaning"]
    return meaning["backlog"] if meaning["encoder"] == "ready" else 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with forms/ and sites/")
    parser.add_argument("--backlog", action="store_true", help="then wait for background work")
    options, serve_flags = parser.parse_known_args()
    report(options.data, options.backlog, serve_flags)
