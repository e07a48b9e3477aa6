"""The scores of a hierarchy, given as each page's path of sections."""

from collections.abc import Hashable, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeAlias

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
