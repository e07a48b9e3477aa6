"""The paper's variants and other tools on the same pages, all told the number of domains."""

from collections.abc import Callable, Hashable
from pathlib import Path
from statistics import fmean
from typing import Any, TypeAlias

from formgrove.models.domains import CAFC
from formgrove.models.scores import entropy, f_measure
from ops.benchmarks.domains.crawls import Crawl, read_crawl_with_meaning
from ops.benchmarks.domains.other_tools import k_means, text_clust
from ops.benchmarks.tables import print_table

Clusterer: TypeAlias = Callable[[Crawl, int], list[Hashable]]
_CRAWLS = "tel8", "topics"
_SEEDS = 5


def report(folder: Path) -> None:
    clusterers: dict[str, Clusterer] = {
        "Default, no hubs": _cafc(),
        "Default, simulated hubs": _cafc(hubs=True),
        "Paper's CAFC-C": _cafc(paper=True, method="cafc-c"),
        "Paper's HAC": _cafc(paper=True, method="hac"),
        "Paper's CAFC-CH, simulated hubs": _cafc(hubs=True, paper=True),
        "The same, form text alone": _cafc(hubs=True, paper=True, text="form"),
        "The same, page text alone": _cafc(hubs=True, paper=True, text="page"),
        "The same, uniform weights": _cafc(hubs=True, paper=True, uniform_weights=True),
        "scikit-learn's k-means on TF-IDF": k_means,
        "river's TextClust": text_clust,
    }
    print_table(
        f"Domains, their number given: entropy / F, mean of {_SEEDS} seeds",
        ["Method", *_CRAWLS],
        (
            [name, *(_score(cluster, read_crawl_with_meaning(folder, crawl)) for crawl in _CRAWLS)]
            for name, cluster in clusterers.items()
        ),
    )


def _cafc(*, hubs: bool = False, **options: Any) -> Clusterer:
    def cluster(crawl: Crawl, seed: int) -> list[Hashable]:
        cafc = CAFC(n_domains=crawl.n_topics, random_state=seed, **options)
        cited = crawl.simulate_hubs(0.69, seed) if hubs else []
        return list(cafc.fit(crawl.sources, hubs=cited).labels_)

    return cluster


def _score(cluster: Clusterer, crawl: Crawl) -> str:
    runs = [cluster(crawl, seed) for seed in range(_SEEDS)]
    means = (fmean(score(crawl.topics, run) for run in runs) for score in (entropy, f_measure))
    return " / ".join(f"{mean:.2f}" for mean in means)
