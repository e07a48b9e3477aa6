"""A store of generated pages: taking them in, a rebuild, a start, memory, and each list's CPU time.

The pages are small, and there is no encoder, so this shows how the store's own costs grow. A tenth
of the pages are one site's, in 25 folders. Each other site has 100. A tenth are hubs.
"""

import argparse
import json
import random
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import psutil

from ops.benchmarks.daemons import Served, served
from ops.benchmarks.speed.sending import as_posts, call, post_all
from ops.benchmarks.speed.stores import bytes_of, read_feed
from ops.benchmarks.tables import print_table

_TOPICS, _PAGES_OF_A_SITE, _CALLS = 20, 100, 40
_FLAGS = "--no-auto-rebuild", "--model", "none"


def _word(*numbers: int) -> str:
    return "".join(random.Random(str(numbers)).choices("bdfgklmnprstaeiou", k=7))


def _pages(count: int) -> Iterator[bytes]:
    chance, n_sites = random.Random(0), count * 9 // 10 // _PAGES_OF_A_SITE
    words = [[_word(topic, at) for at in range(30)] for topic in range(_TOPICS)]
    folders = [_word(at) for at in range(25)]
    for number in range(count):
        is_large = number % 10 == 0
        site = 0 if is_large else 1 + chance.randrange(n_sites)
        own, folder = words[site % _TOPICS], chance.choice(folders if is_large else folders[:3])
        peers = (site % _TOPICS + _TOPICS * chance.randrange(n_sites // _TOPICS) for _ in range(4))
        links = [f"https://s{peer}.example/" for peer in peers] if number % 10 == 5 else []
        html = (
            f"<title>{folder} {number}</title><p>{' '.join(chance.choices(own, k=12))}</p>"
            + "".join(f"<a href={link}>{folder}</a>" for link in [f"/{folder}/", *links])
            + f"<form action=/find><input type=search name=q><button>{own[0]}</button></form>"
        )
        url = f"https://s{site}.example/{folder}/{number}"
        yield json.dumps({"url": url, "html": html, "searchable": True}).encode()


def _measure(count: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        store, pages, rates = Path(scratch, "store"), _pages(count), []
        with served(store, *_FLAGS) as daemon:
            while posts := as_posts(islice(pages, count // 10), 256):
                rates.append(post_all(daemon, posts))
            started = time.perf_counter()
            daemon.ask("/v1/rebuild?wait=true", {})
            figures = {
                "Pages a second, the last tenth": rates[-1],
                "A rebuild of everything, s": time.perf_counter() - started,
                "The daemon's memory, MiB": psutil.Process(daemon.pid).memory_info().rss >> 20,
            }
            for route in "/v1/changes", "/v1/changes/sources":
                read_feed(daemon, "now", route)
        started = time.perf_counter()
        with served(store, *_FLAGS) as daemon:
            figures["A start, s"] = time.perf_counter() - started
            figures["The store, MB"] = bytes_of(store) // 10**6
            return figures | _lists(daemon)


def _lists(daemon: Served) -> dict[str, float]:
    tree = "/v1/sites/s0.example/tree?depth=1"
    domain = daemon.ask("/v1/domains")["domains"][0]["id"]
    routes = {
        "Seeds": f"/v1/domains/{domain}/seeds",
        "The large site's tree, at depth 1": tree,
        "100 pages of a section": f"/v1/sections/{daemon.ask(tree)['sections'][0]['id']}",
        "Pages, by a filter that matches nothing": "/v1/assignments?language=fi",
        "Sources, likewise": "/v1/sources?access=session",
        "100 pages": "/v1/assignments",
        "100 sources": "/v1/sources",
        "100 sites": "/v1/sites",
        "The domains": "/v1/domains",
        "The status": "/v1/status",
    }
    return {f"{name}, ms": _milliseconds(daemon, route) for name, route in routes.items()}


def _milliseconds(daemon: Served, route: str) -> float:
    """Return the least time of many calls. With nothing else to do, that is CPU time."""
    times = []
    while len(times) < _CALLS and sum(times) < 5:
        started = time.perf_counter()
        call(daemon, route)
        times.append(time.perf_counter() - started)
    return 1000 * min(times)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(f"python -m {__spec__.name}", description=__doc__)
    parser.add_argument("pages", type=int, nargs="?", default=1_000_000)
    most = parser.parse_args().pages
    small, large = _measure(most // 10), _measure(most)
    rows = ([name, small[name], large[name], large[name] / small[name]] for name in small)
    print_table("A large store", ["", f"{most // 10:,} pages", f"{most:,}", "Ratio"], rows)
