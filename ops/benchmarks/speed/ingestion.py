"""Durable ingestion with live assignment, beside lxml and beside Formasaurus with TextClust."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Callable
from itertools import chain
from pathlib import Path
from statistics import median

from ops.benchmarks.speed import kafka, peers
from ops.benchmarks.speed.bare_lxml import lxml_rate
from ops.benchmarks.speed.crawl import RepeatedCrawl
from ops.benchmarks.speed.sending import as_posts, post_all
from ops.benchmarks.speed.stores import build_store, bytes_of, serving_a_copy
from ops.benchmarks.tables import print_table

_STORED_ROUNDS, _TIMED_ROUNDS, _ROUNDS_AS_FEATURES = 3, 4, 12
_COPIES_FOR_SECTIONS = 10


def report(data: Path, quick: bool) -> None:
    crawl = RepeatedCrawl(data)
    html = [page["html"].encode() for page in crawl.pages]
    with tempfile.TemporaryDirectory() as scratch, kafka.local_kafka() as broker:
        small, large, bare, deep = (Path(scratch, n) for n in ("small", "large", "bare", "deep"))
        stored = build_store(small, crawl.next_rounds(_STORED_ROUNDS))
        build_store(bare, crawl.next_rounds(_STORED_ROUNDS), "--no-keep-html")
        many = build_store(large, crawl.next_rounds((2 if quick else 10) * _STORED_ROUNDS))
        build_store(deep, chain(*map(crawl.same_sites, range(_COPIES_FOR_SECTIONS))))
        deeper = [*chain(*map(crawl.same_sites, range(100, 100 + _TIMED_ROUNDS)))]
        lines = list(crawl.next_rounds(_TIMED_ROUNDS if quick else _ROUNDS_AS_FEATURES))
        kafka.produce(broker, "crawl", lines)
        kafka.parse_topic(broker, "crawl", "features", len(lines), Path(scratch, "spare"))
        timed = lines[: _TIMED_ROUNDS * len(html)]

        def over_http(store: Path, pages: list[bytes] = timed) -> float:
            warm_up, *posts = as_posts(pages)
            with serving_a_copy(store) as daemon:
                post_all(daemon, [warm_up])
                return post_all(daemon, posts)

        def over_kafka(flag: str, topic: str, pages: int) -> float:
            with serving_a_copy(small, "--kafka", broker, flag, topic) as daemon:
                return kafka.consuming_rate(daemon, stored, pages)

        cores = len(os.sched_getaffinity(0))
        measures: dict[str, Callable[[], float]] = {
            "Formasaurus and TextClust": lambda: peers.formasaurus_and_textclust_rate(html, cores),
            "HTTP": lambda: over_http(small),
            f"HTTP, with {many:,} pages stored": lambda: over_http(large),
            "HTTP, to sites that have sections": lambda: over_http(deep, deeper),
            "Kafka": lambda: over_kafka("--topic", "crawl", len(timed)),
            "Kafka, as features": lambda: over_kafka("--features-topic", "features", len(lines)),
        }
        _print_rates(measures, html, stored, trials=1 if quick else 3)
        sizes = {
            "The HTML itself": sum(map(len, html)) // len(html),
            "The store, with the HTML": bytes_of(small) // stored,
            "The store, with `--no-keep-html`": bytes_of(bare) // stored,
        }
        print_table("Size", ["", "Bytes a page"], ((name, f"{n:,}") for name, n in sizes.items()))


def _print_rates(
    measures: dict[str, Callable[[], float]], html: list[bytes], stored: int, trials: int
) -> None:
    """A shared machine's speed wanders, so lxml is timed before each of the others."""
    rates: dict[str, list[float]] = defaultdict(list)
    for name, measure in [*measures.items()] * trials:
        rates["lxml alone, on one core"].append(lxml_rate(html * 2))
        rates[name].append(measure())
    lxml, peer, http, *_ = map(median, rates.values())
    print_table(
        f"Ingestion into a store of {stored:,} pages, median of {trials}",
        ["", "Pages a second", "Range", "× lxml", "× Formasaurus and TextClust", "× HTTP"],
        (
            [
                *(name, round(median(seen)), f"{min(seen):.0f}–{max(seen):.0f}"),
                *(f"{median(seen) / other:.2f}" for other in (lxml, peer, http)),
            ]
            for name, seen in rates.items()
        ),
    )
