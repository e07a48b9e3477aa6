"""The scores of a hierarchy, given as each page's path of sections."""

from collections.abc import Hashable, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_mutual_info_score

from formgrove.models.sections import HSClus, hierarchical_f
from ops.benchmarks.sections.crawls import Crawl

Paths: TypeAlias = Sequence[Sequence[Hashable]]


class Scores(NamedTuple):
    f: float
    top_ami: float
    leaf_ami: float
    sections: int

    def __str__(self) -> str:
        return f"{self.f:.2f} / {self.top_ami:.2f} / {self.leaf_ami:.2f} / {self.sections}"


@cache
def build(crawl: Crawl, **options: Any) -> HSClus:
    return HSClus(**options).fit(crawl.pages)


def found_paths(crawl: Crawl, **options: Any) -> Paths:
    found = build(crawl, **options)
    return [found.path_to(section) for section in found.labels_]


def score(true: Paths, found: Paths) -> Scores:
    """For AMI, the pages in no section form one more group."""
    top, leaves = (
        adjusted_mutual_info_score(
            *([str(path[:depth]) for path in side] for side in (true, found))
        )
        for depth in (1, None)
    )
    return Scores(hierarchical_f(true, found), top, leaves, count_sections(found))


def count_sections(paths: Paths) -> int:
    return len({tuple(path[: depth + 1]) for path in paths for depth in range(len(path))})


def live_agreement(crawl: Crawl, seed: int) -> float:
    """Build on 80%. Return the share of the rest that land in a full rebuild's top section.

    The two builds' top sections are matched one to one, by the pages that both builds saw.
    "No section" matches only itself.
    """
    early, late = crawl.split(0.8, seed)
    partial, full = HSClus().fit(crawl.take(early).pages), build(crawl)
    before, rebuilt = _tops(partial, partial.labels_), _tops(full, full.labels_)
    shared = np.zeros((len(partial.sections_) + 1, len(full.sections_) + 1))
    np.add.at(shared, (before, rebuilt[early]), 1)
    pairs = zip(*linear_sum_assignment(shared[:-1, :-1], maximize=True), strict=True)
    successor = {old: new for old, new in pairs if shared[old, new]} | {-1: -1}
    live = _tops(partial, partial.predict(crawl.take(late).pages))
    return float(np.mean([successor.get(top) for top in live] == rebuilt[late]))


def _tops(found: HSClus, sections: Any) -> Any:
    return np.array([[*found.path_to(section), -1][0] for section in sections])
