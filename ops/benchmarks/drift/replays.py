"""Seeded orders of arrival, and what the daemon's models make of them."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from formgrove.models.domains import CAFC
from ops.benchmarks.domains.crawls import Crawl

DEADLINE = 60
ONLY_REBUILD = 120
_FIRST_REBUILD, _FEWEST_CHANGES, _GROWTH = 10, 5, 0.1  # The daemon's defaults.


@dataclass(frozen=True)
class Order:
    """Positions in the crawl. The withheld topic starts to arrive at `change`."""

    positions: list[int]
    withheld: str | None = None
    change: int = 0


@dataclass(frozen=True)
class Step:
    """One arrival, and every source's domain if a rebuild followed it."""

    domain: int | None
    score: float | None
    rebuilt: list[int | None] | None


def seeded_order(crawl: Crawl, seed: int, *, drifts: bool) -> Order:
    shuffled = crawl.shuffled(seed)
    if not drifts:
        return Order(shuffled)
    chance, topics = random.Random(seed), sorted(set(crawl.topics))
    withheld, change = topics[seed % len(topics)], chance.randint(150, 300)
    new = [at for at in shuffled if crawl.topics[at] == withheld][: DEADLINE // 3]
    old = [at for at in shuffled if crawl.topics[at] != withheld]
    mixed = new + old[change:][: DEADLINE - len(new)]
    chance.shuffle(mixed)
    return Order(old[:change] + mixed, withheld, change)


def assign(crawl: Crawl, order: Order, *, grows: bool = True) -> Iterator[Step]:
    """Unless it `grows`, the first model serves to the end, as it would in a far larger store."""
    sources = [crawl.sources[at] for at in order.positions]
    model, ids, due, fresh = None, [], _FIRST_REBUILD if grows else ONLY_REBUILD, count(1)
    domains: list[int | None] = []
    for seen, source in enumerate(sources, 1):
        match = model and model.match(source)
        domain = ids[match.domain] if match and match.domain is not None else None
        domains.append(domain)
        is_due = seen >= due
        if is_due:
            fitted = CAFC().fit(sources[:seen], previous=domains)
            model, ids = fitted.model_, [old or next(fresh) for old in fitted.ids_]
            domains = [None if label < 0 else ids[label] for label in fitted.labels_]
            due = seen + max(_FEWEST_CHANGES, _GROWTH * seen) if grows else math.inf
        yield Step(domain, match and match.score, list(domains) if is_due else None)
