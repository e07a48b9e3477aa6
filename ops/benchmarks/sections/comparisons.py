"""The methods, the ablation and the baselines on the same sites."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean

from ops.benchmarks.sections import other_tools
from ops.benchmarks.sections.crawls import MANUALS, Crawl, read_crawl
from ops.benchmarks.sections.measures import Paths, found_paths, score
from ops.benchmarks.tables import print_table

_OPAQUE: dict[str, Callable[[Crawl], Paths]] = {
    "Default": found_paths,
    "Default, no parallel links": partial(found_paths, parallel_links=False),
    "Modularity": partial(found_paths, method="modularity"),
    "SCAN": partial(found_paths, method="scan"),
    "SCAN, no parallel links": partial(found_paths, method="scan", parallel_links=False),
    "SCAN by scikit-learn's DBSCAN": other_tools.dbscan,
    "Leiden on links": other_tools.leiden,
    "FastModularity on links": other_tools.fast_modularity,
    "k-medoids on text, true k": other_tools.k_medoids,
}
_REAL = {"Default": found_paths, "URL folders": other_tools.url_folders}


def report(folder: Path) -> None:
    real = [read_crawl(folder, name) for name in MANUALS]
    opaque = [crawl.opaque for crawl in real]
    print_table(
        "Sections: hierarchical F / AMI of the top level / AMI of the leaves / sections",
        ["Method", "URLs", *MANUALS, "Mean F"],
        (
            [name, urls, *_cells(method, crawls)]
            for urls, crawls, methods in [("opaque", opaque, _OPAQUE), ("real", real, _REAL)]
            for name, method in methods.items()
        ),
    )


def _cells(method: Callable[[Crawl], Paths], crawls: list[Crawl]) -> list[object]:
    scores = [score(crawl.paths, method(crawl)) for crawl in crawls]
    return [*scores, fmean(each.f for each in scores)]
