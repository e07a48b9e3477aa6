"""Sources with known topics, samples of them, and simulated hubs."""

import os
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from formgrove.models import Encoder, Source, f_measure
from formgrove.models.pages.extraction import extract
from ops.benchmarks.datasets import read_dataset

# The paper's count of hub clusters, on about as many sources as tel8 has.
_HUBS = 164
_HUB_SIZES = range(8, 15)


@dataclass(frozen=True)
class Crawl:
    sources: list[Source]
    topics: list[str]

    def __add__(self, other: "Crawl") -> "Crawl":
        return Crawl(self.sources + other.sources, self.topics + other.topics)

    @property
    def n_topics(self) -> int:
        return len(set(self.topics))

    def score(self, domains: Sequence[Hashable]) -> float:
        """Return F, over the sources that have a known topic."""
        pairs = [pair for pair in zip(self.topics, domains, strict=True) if pair[0]]
        return f_measure(*zip(*pairs, strict=True))

    def take(self, positions: list[int]) -> "Crawl":
        return Crawl([self.sources[at] for at in positions], [self.topics[at] for at in positions])

    def shuffled(self, seed: int) -> list[int]:
        return np.random.default_rng(seed).permutation(len(self.sources)).tolist()

    def split(self, share: float, seed: int) -> tuple[list[int], list[int]]:
        """Return the positions of a random share of the sources, and of the rest."""
        order = self.shuffled(seed)
        size = round(share * len(order))
        return sorted(order[:size]), sorted(order[size:])

    def sample(self, share: float, seed: int) -> "Crawl":
        return self.take(self.split(share, seed)[0])

    def simulate_hubs(self, pure_share: float, seed: int) -> list[list[int]]:
        """A pure hub cites sources of one topic, and the others cite any."""
        random, topics = np.random.default_rng(seed), np.array(self.topics)
        hubs = []
        for at in range(_HUBS):
            pool = np.arange(len(topics))
            if at < pure_share * _HUBS:
                pool = pool[topics == random.choice(topics)]
            hubs.append(random.permutation(pool)[: random.choice(_HUB_SIZES)].tolist())
        return hubs


@cache
def read_crawl(folder: Path, name: str) -> Crawl:
    """Each page gives its main source."""
    records = read_dataset(folder, f"forms/{name}")
    pages = [extract(record["url"], record["html"], searchable=True) for record in records]
    return Crawl(
        [Source.of(page.forms[0], [page]) for page in pages if page.forms],
        [record["label"] for record, page in zip(records, pages, strict=True) if page.forms],
    )


@cache
def read_crawl_with_meaning(folder: Path, name: str) -> Crawl:
    crawl = read_crawl(folder, name)
    return Crawl([*Encoder(cores=os.cpu_count() or 1).with_meanings(crawl.sources)], crawl.topics)
