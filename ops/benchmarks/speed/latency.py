"""How long a post waits under load, and a lookup during a rebuild."""

import json
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median, quantiles
from urllib.parse import quote

from ops.benchmarks.daemons import Served
from ops.benchmarks.speed.crawl import RepeatedCrawl
from ops.benchmarks.speed.sending import as_posts, call, post_all
from ops.benchmarks.speed.stores import build_store, serving_a_copy
from ops.benchmarks.tables import print_table

_PAGES_IN_A_POST = 64


def report(data: Path, quick: bool) -> None:
    crawl = RepeatedCrawl(data)
    with tempfile.TemporaryDirectory() as scratch:
        store = Path(scratch, "store")
        build_store(store, crawl.next_rounds(3 if quick else 15))
        with serving_a_copy(store) as daemon:
            full_rate = post_all(daemon, as_posts(crawl.next_rounds(3)))
            posts = _posts_under_load(daemon, crawl, full_rate / 2, seconds=10 if quick else 40)
            idle, rebuilding = _lookups(daemon, [json.loads(p)["url"] for p in crawl.round(1)])
    waits = {
        f"One page posted, beside {full_rate / 2:.0f} a second in batches": posts,
        "A lookup, idle": idle,
        "A lookup, during a rebuild": rebuilding,
    }
    print_table(
        "Waits, in milliseconds",
        ["", "Requests", "Median", "p99"],
        ([name, len(ms), f"{median(ms):.1f}", f"{p99(ms):.1f}"] for name, ms in waits.items()),
    )
    print(f"\nA rebuild makes a lookup's p99 {p99(rebuilding) / p99(idle):.2f} times as long.")


def _posts_under_load(
    daemon: Served, crawl: RepeatedCrawl, rate: float, seconds: float
) -> list[float]:
    rounds = int(rate * seconds / len(crawl.pages)) + 1
    batches = as_posts(crawl.next_rounds(rounds), _PAGES_IN_A_POST)
    singles = list(crawl.next_rounds(2))

    def send_batches() -> None:
        started = time.perf_counter()
        for at, batch in enumerate(batches):
            time.sleep(max(0, started + at * _PAGES_IN_A_POST / rate - time.perf_counter()))
            call(daemon, "/v1/pages", batch)

    return list(waits_during(send_batches, lambda: call(daemon, "/v1/pages", singles.pop()), 0.05))


def _lookups(daemon: Served, urls: list[str]) -> tuple[list[float], list[float]]:
    chance = random.Random(0)

    def look_up() -> None:
        call(daemon, f"/v1/pages?url={quote(chance.choice(urls), safe='')}")

    time.sleep(5)  # The change feed catches up with the posts.
    idle = list(waits_during(lambda: time.sleep(15), look_up, 0.005))
    busy = list(waits_during(lambda: daemon.ask("/v1/rebuild?wait=true", {}), look_up, 0.005))
    return idle, busy


def waits_during(
    work: Callable[[], object], request: Callable[[], object], mean_pause: float
) -> Iterator[float]:
    """The pauses are random, so that requests can't fall into step with the work."""
    chance = random.Random(0)
    with ThreadPoolExecutor(1) as thread:
        working = thread.submit(work)
        while not working.done():
            started = time.perf_counter()
            request()
            yield 1000 * (time.perf_counter() - started)
            time.sleep(chance.expovariate(1 / mean_pause))
        working.result()


def p99(waits: list[float]) -> float:
    return quantiles(waits, n=100, method="inclusive")[-1]
