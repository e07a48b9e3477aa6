"""Stores that hold some rounds of the crawl, and models built on them."""

import itertools
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ops.benchmarks.daemons import Served, served
from ops.benchmarks.speed.sending import as_posts, post_all

_copies = itertools.count()


def build_store(folder: Path, lines: Iterable[bytes], *flags: str) -> int:
    """Return the number of pages in it. Its change feeds have caught up with its rebuild."""
    with served(folder, "--no-auto-rebuild", *flags) as daemon:
        remaining = iter(lines)
        while posts := as_posts(itertools.islice(remaining, 1024)):
            post_all(daemon, posts)
        daemon.ask("/v1/rebuild?wait=true", {})
        read_feed(daemon)
        read_feed(daemon, route="/v1/changes/sources")
        return daemon.ask("/v1/status")["pages"]


def read_feed(daemon: Served, cursor: str = "", route: str = "/v1/changes") -> str:
    """Read a change feed to its end, and return the cursor there."""
    while True:
        answer = daemon.ask(f"{route}?limit=1000" + f"&cursor={cursor}" * bool(cursor))
        cursor = answer["next_cursor"]
        if not answer["more"]:
            return cursor


@contextmanager
def serving_a_copy(store: Path, *flags: str) -> Iterator[Served]:
    """No rebuild starts by itself. Each copy reads Kafka in a group of its own."""
    name = f"copy-{next(_copies)}"
    copy = shutil.copytree(store, store.with_name(name))
    try:
        with served(copy, "--no-auto-rebuild", "--group", name, *flags) as daemon:
            yield daemon
    finally:
        shutil.rmtree(copy)


def bytes_of(store: Path) -> int:
    return sum(file.stat().st_size for file in store.glob("formgrove.db*"))
