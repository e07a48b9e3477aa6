"""How the time and memory of `HSClus.fit` grow with a generated site."""

import argparse
import itertools
import multiprocessing
import resource
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from formgrove.models import HSClus, PageFeatures, hierarchical_f
from ops.benchmarks.sections.large_site import FEWEST_PAGES, LargeSite
from ops.benchmarks.tables import print_table

_SIZES = (10_000, 100_000)
_PAGES_AT_ONCE = 100
_HEADER = (
    "Breadcrumbs",
    "Pages",
    "Links",
    "CPU seconds",
    "µs a link",
    "Peak GB",
    "Hierarchical F",
    "Sections found / planted",
)


@dataclass(frozen=True)
class Run:
    breadcrumbs: bool
    pages: int
    links: int
    seconds: float
    gigabytes: float
    score: float
    found: int
    planted: int

    def cells(self) -> list[object]:
        return [
            "yes" if self.breadcrumbs else "no",
            f"{self.pages:,}",
            f"{self.links:,}",
            f"{self.seconds:.1f}",
            f"{self.seconds / self.links * 1e6:.1f}",
            f"{self.gigabytes:.2f}",
            self.score,
            f"{self.found:,} / {self.planted:,}",
        ]


def report() -> None:
    """Print time, memory and hierarchical F at 10,000 and 100,000 pages."""
    runs = (_measure(size, breadcrumbs) for breadcrumbs in (True, False) for size in _SIZES)
    print_table("Generated sites", _HEADER, (run.cells() for run in runs))


def _measure(pages: int, breadcrumbs: bool) -> Run:
    """Use a fresh process, since peak memory never falls."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_fit, pages, breadcrumbs).result()


def _fit(pages: int, breadcrumbs: bool) -> Run:
    site = LargeSite(pages, breadcrumbs=breadcrumbs)
    links, generating = 0, 0.0

    # Generating takes linear time, so counting it would flatter the growth.
    def stream() -> Iterator[PageFeatures]:
        nonlocal links, generating
        remaining = site.pages()
        for _ in range(0, pages, _PAGES_AT_ONCE):
            before = time.process_time()
            batch = list(itertools.islice(remaining, _PAGES_AT_ONCE))
            links += sum(len(page.links) for page in batch)
            generating += time.process_time() - before
            yield from batch

    with threadpool_limits(1):
        started = time.process_time()
        fitted = HSClus().fit(stream())
        seconds = time.process_time() - started - generating
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    score = hierarchical_f(site.true_paths(), map(fitted.path_to, fitted.labels_))
    planted = len({section for path in site.true_paths() for section in path})
    return Run(breadcrumbs, pages, links, seconds, gigabytes, score, len(fitted.sections_), planted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--pages",
        type=int,
        nargs="+",
        help="measure these sizes instead; 1200000 gives the paper's 60 million links",
    )
    sizes = parser.parse_args().pages
    if not sizes:
        report()
    elif min(sizes) < FEWEST_PAGES:
        parser.error(f"--pages must be at least {FEWEST_PAGES}")
    else:
        rows = (_measure(size, breadcrumbs=False).cells() for size in sizes)
        print_table("Generated sites", _HEADER, rows)


if __name__ == "__main__":
    main()
