"""Whether domain ids last, and whether a domain can be declared from a few examples."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path
from statistics import mean

import numpy as np

from formgrove.models.domains import CAFC
from formgrove.models.domains.guidance import Guidance
from formgrove.models.scores import f_measure
from formgrove.models.source import Source
from ops.benchmarks.domains.crawls import Crawl, read_crawl_with_meaning
from ops.benchmarks.tables import print_table

_SPLITS = 5
_GROWTHS = 1
_DRAWS = 1
_EXAMPLES = 3
_RARE = 8
_DECLARED = -1


class Rebuilds:
    """A crawl's sources and their domain ids, kept from fit to fit as the daemon keeps them."""

    def __init__(self, crawl: Crawl, n_domains: int | None = None) -> None:
        self.crawl = crawl
        self.cafc = CAFC(n_domains=n_domains)
        self.domains: dict[int, int | None] = {}
        self._ids: list[int] = []
        self._n_domains = 0
        self._paths: dict[int, list[int]] = {}
        self._unused = count(1)

    def arrive(self, positions: list[int]) -> None:
        """Assign live, once there is a model."""
        for at in positions:
            domain = self.cafc.model_.match(self.crawl.sources[at]).domain if self._ids else None
            self.domains[at] = None if domain is None else self._ids[domain]

    def rebuild(self, examples: Sequence[int] = ()) -> dict[int, int | None]:
        """With `examples`, a topic is declared from those sources."""
        held = sorted(self.domains)
        previous = [self._paths.get(at, []) for at in held]
        guidance = Guidance(
            previous,
            {*self._ids[: self._n_domains]},
            examples={_DECLARED: [*map(held.index, examples)]},
        )
        topics = {_DECLARED: Source("")} if examples else {}
        self.cafc.fit(self.crawl.take(held).sources, topics=topics, guidance=guidance)
        self._n_domains = len(self.cafc.domains_)
        self._ids = [next(self._unused) if old is None else old for old in self.cafc.ids_]
        for at, match in zip(held, self.cafc.matches_, strict=True):
            self.domains[at] = None if match.domain is None else self._ids[match.domain]
            self._paths[at] = [self._ids[t] for t in self.cafc.model_.path_to(match.found)]
        return dict(self.domains)

    def score(self) -> float:
        return f_measure([self.crawl.topics[at] for at in self.domains], self.domains.values())


def report(folder: Path) -> None:
    tel8, topics = (
        read_crawl_with_meaning(folder, "tel8"),
        read_crawl_with_meaning(folder, "topics"),
    )
    cases = [
        ("tel8, k = 8", tel8, 8),
        ("tel8", tel8, None),
        ("topics", topics, None),
        ("both", tel8 + topics, None),
    ]
    print_table(
        f"Old sources that keep their id after 10% growth, in {_SPLITS} splits",
        ["Crawl", "Mean", "Worst", "Moved by a further rebuild"],
        ([name, *stability(crawl, k)] for name, crawl, k in cases),
    )
    print_table(
        f"F after growing from 10 sources in 10% steps, in {_GROWTHS} orders",
        ["Crawl", "Fresh fit", "Mean", "Worst"],
        ([name, *growth(crawl, k)] for name, crawl, k in cases),
    )
    print_table(
        f"A tel8 domain that arrives live, in {tel8.n_topics} cases",
        ["Born", "Mean F", "Worst F"],
        [births(tel8)],
    )
    print_table(
        f"Declaring each tel8 domain from {_EXAMPLES} examples, in {_DRAWS} draws",
        ["Before", "Precision", "Recall", "Worst F", "Moved by a further rebuild"],
        (
            [name, *declarations(tel8, k, size, absent)]
            for name, k, size, absent in [
                ("Found already", None, None, False),
                ("Fitted with k = 4", 4, None, False),
                ("Absent, then assigned live", None, None, True),
                (f"Only {_RARE} of its sources", None, _RARE, False),
            ]
        ),
    )


def stability(crawl: Crawl, n_domains: int | None) -> tuple[float, float, int]:
    """A source that had no domain has no id to keep."""
    shares, moved = [], 0
    for seed in range(_SPLITS):
        old, new = crawl.split(1 / 1.1, seed)
        store = Rebuilds(crawl, n_domains)
        store.arrive(old)
        before = store.rebuild()
        store.arrive(new)
        after = store.rebuild()
        shares.append(mean(after[at] == before[at] for at in old if before[at] is not None))
        moved += _moves(after, store.rebuild())
    return float(mean(shares)), float(min(shares)), moved


def growth(crawl: Crawl, n_domains: int | None) -> tuple[float, float, float]:
    scores = []
    for seed in range(_GROWTHS):
        store = Rebuilds(crawl, n_domains)
        for batch in _batches(crawl.shuffled(seed)):
            store.arrive(batch)
            store.rebuild()
        scores.append(store.score())
    fresh = Rebuilds(crawl, n_domains)
    fresh.arrive(crawl.shuffled(0))
    fresh.rebuild()
    return fresh.score(), mean(scores), min(scores)


def births(crawl: Crawl) -> tuple[int, float, float]:
    """A topic is born if most of its sources share a domain that is mostly theirs."""
    scores, n_born = [], 0
    for topic in sorted(set(crawl.topics)):
        own, others = _partition(crawl, topic, 0)
        store = Rebuilds(crawl)
        store.arrive(others)
        store.rebuild()
        store.arrive(own)
        domains = store.rebuild()
        found = [_quality(domains, each, own) for each in set(domains.values()) - {None}]
        n_born += any(min(quality) > 0.5 for quality in found)
        scores.append(max(map(_harmonic_mean, found)))
    return n_born, mean(scores), min(scores)


def declarations(
    crawl: Crawl, n_domains: int | None, size: int | None, absent: bool
) -> tuple[float, float, float, int]:
    """The examples themselves are not scored."""
    found, moved = [], 0
    for topic in sorted(set(crawl.topics)):
        for seed in range(_DRAWS):
            own, others = _partition(crawl, topic, seed)
            own = own[:size]
            store = Rebuilds(crawl, n_domains)
            store.arrive(others if absent else others + own)
            store.rebuild()
            store.arrive(own if absent else [])
            examples = own[:_EXAMPLES]
            domains = store.rebuild(examples)
            moved += _moves(domains, store.rebuild(examples))
            drawn = {at: domain for at, domain in domains.items() if at not in examples}
            found.append(_quality(drawn, _DECLARED, own[_EXAMPLES:]))
    precision, recall = np.mean(found, axis=0).tolist()
    return precision, recall, min(map(_harmonic_mean, found)), moved


def _batches(order: list[int]) -> Iterator[list[int]]:
    start, end = 0, 10
    while start < len(order):
        yield order[start:end]
        start, end = end, round(1.1 * end)


def _partition(crawl: Crawl, topic: str, seed: int) -> tuple[list[int], list[int]]:
    order = crawl.shuffled(seed)
    own = [at for at in order if crawl.topics[at] == topic]
    return own, [at for at in order if crawl.topics[at] != topic]


def _moves(before: Mapping[int, int | None], after: Mapping[int, int | None]) -> int:
    return sum(before[at] != after[at] for at in before)


def _quality(
    domains: Mapping[int, int | None], domain: int | None, wanted: list[int]
) -> tuple[float, float]:
    """Return precision and recall. An empty domain scores 0 for both."""
    members = {at for at, held in domains.items() if held == domain}
    n_right = len(members.intersection(wanted))
    return n_right / max(1, len(members)), n_right / len(wanted)


def _harmonic_mean(quality: tuple[float, float]) -> float:
    precision, recall = quality
    return 2 * precision * recall / (precision + recall or 1)


if __name__ == "__main__":
    report(Path(sys.argv[1]))
