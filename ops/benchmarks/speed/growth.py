"""Costs that must follow the change and not the store: edits, idling, and a lookup beside a post.

The stores are the demo's sources, with made-up rows of pages and sites added by SQL. Those have
today's versions, or the daemon would be upgrading them while it is timed.
"""

import json
import shutil
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

import psutil

from formgrove.daemon.demo import sample_crawl
from ops.benchmarks.daemons import served
from ops.benchmarks.speed.latency import p99, waits_during
from ops.benchmarks.speed.sending import call
from ops.benchmarks.speed.stores import build_store, read_feed
from ops.benchmarks.tables import print_table

_NUMBERS = (
    "WITH RECURSIVE ids(n) AS (SELECT 1001 UNION ALL SELECT n + 1 FROM ids WHERE n < 1000 + {})"
)
# A source for each 100 pages. Domain 1 stays as it is, so that its rename changes as many pages.
_ADD_PAGES = """
CREATE TEMP TABLE added AS {numbers} SELECT n, 1000 + n / 100 AS site FROM ids;
INSERT INTO sites (id, name) SELECT DISTINCT site, site || '.example' FROM added;
INSERT INTO sources (id, key, key_version, site_id, kind, first_seen)
    SELECT DISTINCT site, site, 2, site, 'keyword', 0 FROM added;
INSERT INTO pages (id, url, match_key, site_id, title, fetched_at, digest, normaliser_version,
        extractor_version)
    SELECT n, 'https://' || site || '.example/' || n, site || '.example/' || n, site, '', 0, n, 2, 2
    FROM added;
INSERT INTO source_pages (source_id, url_hash, page_id, rank, action)
    SELECT site, n, n, 0, '' FROM added;
INSERT INTO assignments (domain_set, source_id, domain_id, pinned, found, score, terms, live,
        topic_id)
    SELECT DISTINCT domain_set, site, 2 + site % 4, 0, 2 + site % 4, 0.5, '[]', 0, 2 + site % 4
    FROM added, state;
DELETE FROM touched_pages; DELETE FROM touched_sources; DELETE FROM unindexed_sources;
"""
# Each has a change, but too few for a rebuild, so the daemon has nothing to do but look at them.
_ADD_SITES = """{numbers} INSERT INTO sites (id, name, pages, changes, built_changes)
    SELECT n, n || '.example', 100, 101, 100 FROM ids;"""
_IDLE_SECONDS = 40
_SMALL_RECORDS = 45_000


def report(_: Path, quick: bool) -> None:
    scale = 10 if quick else 1
    with tempfile.TemporaryDirectory() as scratch:
        base = Path(scratch, "base")
        build_store(base, (json.dumps(record).encode() for record in sample_crawl()))
        sizes = 100_000 // scale, 1_000_000 // scale
        small, large = (_edits(_enlarged(base, _ADD_PAGES, pages)) for pages in sizes)
        rows = [[f"{name}, ms", small[name], large[name]] for name in small]
        idle = [_idle_share(_enlarged(base, _ADD_SITES, n)) for n in (1000, 100_000 // scale)]
        rows += [["An idle daemon, 1,000 and 100,000 changed sites, % of a core", *idle]]
        rows += [["A lookup's p99, idle and beside 7 MB of small records, ms", *_lookups(base)]]
    title = f"Edits with {sizes[0]:,} and {sizes[1]:,} pages, and other costs"
    print_table(title, ["", "Small", "Large", "Ratio"], ([*row, row[2] / row[1]] for row in rows))


def _enlarged(base: Path, script: str, rows: int) -> Path:
    store = Path(shutil.copytree(base, tempfile.mkdtemp(dir=base.parent), dirs_exist_ok=True))
    with closing(sqlite3.connect(store / "formgrove.db")) as db:
        db.executescript(f"BEGIN; {script.format(numbers=_NUMBERS.format(rows))} COMMIT;")
    return store


def _edits(store: Path) -> dict[str, float]:
    """Time each edit until its answer, and until the change feed has given all that it changed."""
    edits = {
        "A rename": lambda n: ("/v1/domains/1/name", {"name": f"Name {n}"}),
        "A pin": lambda n: ("/v1/sources/5/pin", {"domain": 1 + n % 2}),
    }
    times: dict[str, list[float]] = {}
    with served(store, "--no-auto-rebuild") as daemon:
        cursor = read_feed(daemon)
        for number in range(41):
            for name, edit in edits.items():
                started = time.perf_counter()
                daemon.ask(*edit(number), method="PUT")
                times.setdefault(name, []).append(time.perf_counter() - started)
                cursor = read_feed(daemon, cursor)
                times.setdefault(f"{name} and its feed", []).append(time.perf_counter() - started)
    return {name: 1000 * median(seen) for name, seen in times.items()}


def _idle_share(store: Path) -> float:
    with served(store) as daemon:
        process = psutil.Process(daemon.pid)
        time.sleep(5)
        before = sum(process.cpu_times()[:2])
        time.sleep(_IDLE_SECONDS)
        return 100 * (sum(process.cpu_times()[:2]) - before) / _IDLE_SECONDS


def _lookups(store: Path) -> tuple[float, float]:
    records = (
        {"url": f"https://small{n % 5000}.example/{n}", "html": f"<title>Page {n}</title>" * 5}
        for n in range(_SMALL_RECORDS)
    )
    post = "\n".join(map(json.dumps, records)).encode()
    with served(store, "--no-auto-rebuild") as daemon:
        route = f"/v1/pages?url={next(iter(sample_crawl()))['url']}"
        idle, busy = (
            p99([*waits_during(work, lambda: call(daemon, route), 0.01)])
            for work in (lambda: time.sleep(10), lambda: call(daemon, "/v1/pages", post))
        )
    return idle, busy
