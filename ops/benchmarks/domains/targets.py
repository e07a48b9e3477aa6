"""The default method against its targets, on all sources and on 90% samples."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import TypeAlias

import numpy as np

from formgrove.models.domains import CAFC
from formgrove.models.scores import entropy, f_measure
from ops.benchmarks.domains.crawls import Crawl, read_crawl
from ops.benchmarks.tables import print_table

Figures: TypeAlias = dict[str, float]
_SAMPLES = 5
_HIGHER_IS_BETTER = {"F", "F gained", "new domain unassigned"}


def report(folder: Path) -> None:
    header = "Case", "Measure", "Target", "All sources", "Mean of samples", "Worst sample"
    print_table(f"Domains: all sources, and {_SAMPLES} samples of 90%", header, _rows(folder))


def _rows(folder: Path) -> Iterator[tuple[object, ...]]:
    tel8, topics = read_crawl(folder, "tel8"), read_crawl(folder, "topics")
    helpful, random = partial(_with_hubs, 0.69), partial(_with_hubs, 0)
    yield from _case("tel8, 8 domains", tel8, _number_given, "≥ 0.96", "≤ 0.20")
    yield from _case("tel8", tel8, _number_unknown, "≥ 0.93")
    yield from _case("topics", topics, _number_unknown, "≥ 0.92")
    yield from _case("Both together", tel8 + topics, _number_unknown, "≥ 0.90")
    yield from _case("tel8, simulated hubs, 69% pure", tel8, helpful, "≥ 0")
    yield from _case("topics, simulated hubs, 69% pure", topics, helpful, "≥ 0")
    yield from _case("¼ of tel8, simulated hubs, 69% pure", tel8.sample(0.25, 0), helpful, "> 0")
    yield from _case("tel8, simulated hubs, all random", tel8, random, "≥ -0.02")
    yield from _case("topics, simulated hubs, all random", topics, random, "≥ -0.02")
    yield from _case("40% of tel8 live, 8 domains", tel8, partial(_live, 8), "≤ 0.03")
    yield from _case("40% of tel8 live", tel8, partial(_live, None), "≤ 0.03")
    yield from _case("One tel8 domain held out", tel8, _held_out, "≥ 0.70", "≤ 0.05")


def _case(
    name: str, crawl: Crawl, measure: Callable[[Crawl, int], Figures], *targets: str
) -> Iterator[tuple[object, ...]]:
    whole = measure(crawl, 0)
    samples = [measure(crawl.sample(0.9, seed), seed) for seed in range(1, _SAMPLES + 1)]
    for (figure, value), target in zip(whole.items(), targets, strict=True):
        values = [sample[figure] for sample in samples]
        worst = min(values) if figure in _HIGHER_IS_BETTER else max(values)
        yield name, figure, target, value, fmean(values), worst


def _number_given(crawl: Crawl, _seed: int) -> Figures:
    labels = CAFC(n_domains=crawl.n_topics).fit(crawl.sources).labels_
    return {"F": f_measure(crawl.topics, labels), "entropy": entropy(crawl.topics, labels)}


def _number_unknown(crawl: Crawl, _seed: int) -> Figures:
    return {"F": f_measure(crawl.topics, CAFC().fit(crawl.sources).labels_)}


def _with_hubs(pure_share: float, crawl: Crawl, seed: int) -> Figures:
    labels = CAFC().fit(crawl.sources, hubs=crawl.simulate_hubs(pure_share, seed)).labels_
    return {"F gained": f_measure(crawl.topics, labels) - _number_unknown(crawl, seed)["F"]}


def _live(n_domains: int | None, crawl: Crawl, seed: int) -> Figures:
    early, late = crawl.split(0.6, seed)
    model = CAFC(n_domains=n_domains).fit(crawl.take(early).sources).model_
    arrivals = crawl.take(late)
    live = [model.match(source).domain for source in arrivals.sources]
    rebuilt = CAFC(n_domains=n_domains).fit(crawl.sources).labels_[late]
    return {"F lost": f_measure(arrivals.topics, rebuilt) - f_measure(arrivals.topics, live)}


def _held_out(crawl: Crawl, seed: int) -> Figures:
    """Each domain in turn arrives live, with a fifth of the other sources."""
    early, late = crawl.split(0.8, seed)
    topics = np.array(crawl.topics)
    caught, false_alarms = [], []
    for topic in sorted(set(crawl.topics)):
        cafc = CAFC().fit(crawl.sources[at] for at in early if topics[at] != topic)
        unassigned = cafc.predict(crawl.sources) == -1
        caught.append(unassigned[topics == topic].mean())
        false_alarms.append(unassigned[late][topics[late] != topic].mean())
    return {"new domain unassigned": fmean(caught), "others unassigned": fmean(false_alarms)}
