"""What the encoder costs bulk ingestion, and how long its backlog then takes to clear."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from formgrove.models.meaning import DEFAULT_MODEL
from ops.benchmarks.speed.crawl import RepeatedCrawl
from ops.benchmarks.speed.sending import as_posts, post_all
from ops.benchmarks.speed.stores import build_store, serving_a_copy
from ops.benchmarks.tables import print_table


def report(data: Path, quick: bool) -> None:
    header = "Trial", "Pages a second, no model", "With it", "Ratio", "Backlog", "Seconds to clear"
    print_table("Bulk ingestion beside the encoder", header, _rows(RepeatedCrawl(data), quick))


def _rows(crawl: RepeatedCrawl, quick: bool) -> Iterator[Sequence[object]]:
    with tempfile.TemporaryDirectory() as scratch:
        stores = {model: Path(scratch, str(at)) for at, model in enumerate(["none", DEFAULT_MODEL])}
        first = list(crawl.next_rounds(1))
        for model, store in stores.items():
            build_store(store, first, "--model", model)
        posts = as_posts(crawl.next_rounds(1))
        for trial in range(1 if quick else 3):
            (without, _, _), (rate, backlog, seconds) = (
                _trial(store, model, posts) for model, store in stores.items()
            )
            yield trial, round(without), round(rate), rate / without, backlog, round(seconds)


def _trial(store: Path, model: str, posts: list[bytes]) -> tuple[float, int, float]:
    with serving_a_copy(store, "--model", model) as daemon:
        while daemon.ask("/v1/status")["meaning"]["encoder"] == "starting":
            time.sleep(0.1)
        post_all(daemon, posts[:1])
        rate = post_all(daemon, posts[1:])
        started, backlog = time.monotonic(), daemon.ask("/v1/status")["meaning"]["backlog"]
        while daemon.ask("/v1/status")["meaning"]["backlog"]:
            time.sleep(0.2)
        return rate, backlog, time.monotonic() - started
