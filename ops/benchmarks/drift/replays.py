"""Seeded orders of arrival, and what the daemon's models make of them."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path

from formgrove.models import CAFC, Source
from formgrove.models.domains.guidance import Guidance
from formgrove.models.meaning.encoder import Encoder
from formgrove.models.urls import site_of
from ops.benchmarks.domains.crawls import Crawl, read_crawl

DEADLINE = 60
ONLY_REBUILD = 120
_LONGEST_REPLAY = 500
_NEW_LANGUAGE = "de"
_FIRST_REBUILD, _FEWEST_CHANGES, _GROWTH = 10, 5, 0.1  # The daemon's defaults.


@dataclass(frozen=True)
class Order:
    """Positions in the crawl. The withheld topic or language starts to arrive at `change`."""

    positions: list[int]
    withheld: str | None = None
    change: int = 0


@dataclass(frozen=True)
class Step:
    """One arrival, and every source's domain if a rebuild followed it."""

    domain: int | None
    score: float | None
    rebuilt: list[int | None] | None


@cache
def encoded_crawl(folder: Path, name: str) -> Crawl:
    """Read a crawl, with the meaning that the default model gives each source."""
    crawl, encoder = read_crawl(folder, name), Encoder()
    return Crawl([*map(encoder.with_meaning, crawl.sources)], crawl.topics)


def steady_order(crawl: Crawl, seed: int) -> Order:
    return Order(crawl.shuffled(seed)[:_LONGEST_REPLAY])


def new_topic_order(crawl: Crawl, seed: int) -> Order:
    """Withhold a topic for 150 to 300 sources. It is then a third of the next 60."""
    shuffled, chance, n_new = crawl.shuffled(seed), random.Random(seed), DEADLINE // 3
    topics = sorted(t for t in set(crawl.topics) if t and crawl.topics.count(t) >= n_new)
    withheld = topics[seed % len(topics)]
    new = [at for at in shuffled if crawl.topics[at] == withheld][:n_new]
    old = [at for at in shuffled if crawl.topics[at] != withheld]
    change = chance.randint(150, min(300, len(old) - (DEADLINE - n_new)))
    mixed = new + old[change:][: DEADLINE - n_new]
    chance.shuffle(mixed)
    return Order(old[:change] + mixed, withheld, change)


def new_language_order(crawl: Crawl, seed: int) -> Order:
    """Withhold German. Each German source then replaces one of the last 60 that has its topic.

    So the topics come in a random order, and only the language changes.
    """
    shuffled = crawl.shuffled(seed)
    new = [at for at in shuffled if crawl.sources[at].language == _NEW_LANGUAGE]
    positions = [at for at in shuffled if at not in new]
    change = len(positions) - DEADLINE
    for place in random.Random(seed).sample(range(change, len(positions)), DEADLINE):
        if alike := [at for at in new if crawl.topics[at] == crawl.topics[positions[place]]]:
            positions[place] = alike[0]
            new.remove(alike[0])
    return Order(positions, _NEW_LANGUAGE, change)


def rebuild(sources: Sequence[Source], previous: Sequence[int | None] = ()) -> CAFC:
    paths = [[domain] if domain else [] for domain in previous]
    guidance = Guidance(previous=paths, domains={*filter(None, previous)})
    return CAFC().fit(sources, guidance=guidance, sites=[site_of(s.url) for s in sources])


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
            fitted = rebuild(sources[:seen], domains)
            model, ids = fitted.model_, [old or next(fresh) for old in fitted.ids_]
            domains = [None if label < 0 else ids[label] for label in fitted.labels_]
            due = seen + max(_FEWEST_CHANGES, _GROWTH * seen) if grows else math.inf
        yield Step(domain, match and match.score, list(domains) if is_due else None)
