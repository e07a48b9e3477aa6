"""What simulated hubs add to the default method, and whether a new topic is left unassigned."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import TypeAlias

import numpy as np

from formgrove.models.domains import CAFC
from formgrove.models.scores import f_measure
from ops.benchmarks.domains.crawls import Crawl, read_crawl_with_meaning
from ops.benchmarks.tables import print_table

Figures: TypeAlias = dict[str, float]
_SAMPLES = 5
_HIGHER_IS_BETTER = {"F gained", "new domain unassigned"}


def report(folder: Path) -> None:
    header = "Case", "Measure", "All sources", "Mean of samples", "Worst sample"
    print_table(f"Hubs and new topics, with {_SAMPLES} samples of 90%", header, _rows(folder))


def _rows(folder: Path) -> Iterator[tuple[object, ...]]:
    tel8, world = (read_crawl_with_meaning(folder, name) for name in ("tel8", "world"))
    world = world.take([at for at, topic in enumerate(world.topics) if topic])
    crawls = {"tel8": tel8, "¼ of tel8": tel8.sample(0.25, 0), "world's labelled pages": world}
    for name, crawl in crawls.items():
        yield from _case(f"{name}, hubs 69% pure", crawl, partial(_with_hubs, 0.69))
        yield from _case(f"{name}, hubs all random", crawl, partial(_with_hubs, 0))
    yield from _case("One tel8 domain held out", tel8, _held_out)


def _case(
    name: str, crawl: Crawl, measure: Callable[[Crawl, int], Figures]
) -> Iterator[tuple[object, ...]]:
    samples = [measure(crawl.sample(0.9, seed), seed) for seed in range(1, _SAMPLES + 1)]
    for figure, value in measure(crawl, 0).items():
        values = [sample[figure] for sample in samples]
        worst = min(values) if figure in _HIGHER_IS_BETTER else max(values)
        yield name, figure, value, fmean(values), worst


def _with_hubs(pure_share: float, crawl: Crawl, seed: int) -> Figures:
    with_hubs, without = (
        f_measure(crawl.topics, CAFC().fit(crawl.sources, hubs=hubs).labels_)
        for hubs in (crawl.simulate_hubs(pure_share, seed), [])
    )
    return {"F gained": with_hubs - without}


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
