"""How settings that are chosen on some of world's topics score on the others."""

import random
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

from formgrove.models import CAFC, f_measure
from formgrove.models.domains import tuning
from ops.benchmarks.domains.crawls import Crawl, read_crawl_with_meaning
from ops.benchmarks.tables import print_table

# The three settings that move F most: meaning's share, neighbours, and the support for a merge.
_GRID = list(product((0.4, 0.55, 0.7), (0.4, 0.6, 0.8), (0.03, 0.045, 0.07)))
_SPLITS = 5


def report(folder: Path) -> None:
    header = "Topics scored", "Settings chosen on the others", "F there", "F on those scored"
    print_table("Settings chosen on other topics", header, _rows(folder))


def _rows(folder: Path) -> Iterator[Sequence[object]]:
    """Each half is a crawl of its own: three or four topics, and half of the unlabelled pages."""
    world, scores = read_crawl_with_meaning(folder, "world"), []
    for seed in range(_SPLITS):
        chance = random.Random(seed)
        some = chance.sample(sorted(filter(None, set(world.topics))), 3)
        sides = [topic in some if topic else chance.random() < 0.5 for topic in world.topics]
        halves = [world.take([at for at, s in enumerate(sides) if s == side]) for side in (1, 0)]
        for tuned, scored in halves, halves[::-1]:
            best, settings = max((_score(tuned, *settings), settings) for settings in _GRID)
            scores.append(_score(scored, *settings))
            yield ", ".join(sorted(filter(None, set(scored.topics)))), settings, best, scores[-1]
    yield "Mean", "", "", fmean(scores)


def _score(crawl: Crawl, share: float, neighbours: float, support: float) -> float:
    with (
        patch.object(tuning, "MEANING_SHARE", share),
        patch.object(tuning, "NEIGHBOURS_PER_ROOT", neighbours),
        patch.object(tuning, "MERGE_SUPPORT", support),
    ):
        labels = CAFC().fit(crawl.sources).labels_.tolist()
    pairs = [pair for pair in zip(crawl.topics, labels, strict=True) if pair[0]]
    return f_measure(*zip(*pairs, strict=True))
