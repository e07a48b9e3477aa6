"""The default method against its targets, and on generated sites."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import fmean

from formgrove.models.sections import hierarchical_f
from ops.benchmarks.sections.crawls import MANUALS, Crawl, read_crawl
from ops.benchmarks.sections.generated import CASES
from ops.benchmarks.sections.measures import count_sections, found_paths, live_agreement, score
from ops.benchmarks.sections.other_tools import leiden
from ops.benchmarks.tables import print_table

_SAMPLES = 5


def report(folder: Path) -> None:
    print_table("Sections: targets", ["Case", "Target", *MANUALS, "Mean"], _rows(folder))
    print_table(
        "Generated sites: hierarchical F / AMI of the top level / AMI of the leaves / sections",
        ["Site", "Pages", "Real URLs", "Opaque URLs"],
        (_generated_row(name, make()) for name, make in CASES.items()),
    )


def _rows(folder: Path) -> Iterator[list[object]]:
    real = {name: read_crawl(folder, name) for name in MANUALS}
    opaque = {name: crawl.opaque for name, crawl in real.items()}
    real_f, opaque_f = ({name: _f(each[name]) for name in MANUALS} for each in (real, opaque))
    leiden_f = {name: hierarchical_f(crawl.paths, leiden(crawl)) for name, crawl in opaque.items()}
    yield _row("F, opaque URLs", "mean ≥ 0.85", opaque_f)
    yield _row("Its lead over Leiden", "each ≥ -0.02", {n: opaque_f[n] - leiden_f[n] for n in real})
    by_folder, by_contents = ("apache", "math3"), ("postgres", "python")
    yield _row("F, real URLs, folders are the answer", "mean ≥ 0.95", _only(by_folder, real_f))
    yield _row("F, real URLs, folders are not", "mean ≥ 0.85", _only(by_contents, real_f))
    leads = {name: real_f[name] - opaque_f[name] for name in by_contents}
    yield _row("Its lead over opaque URLs", "each ≥ -0.02", leads)
    scan_f = {name: _f(crawl, method="scan") for name, crawl in opaque.items()}
    yield _row("F of SCAN, opaque URLs", "mean ≥ 0.76", scan_f)
    yield _row("The authors' sections", "", {n: count_sections(real[n].paths) for n in real})
    for urls, crawls in ("real", real), ("opaque", opaque):
        counts = {name: count_sections(found_paths(crawl)) for name, crawl in crawls.items()}
        yield _row(f"Sections, {urls} URLs", "≤ twice the authors'", counts)
    for urls, crawls in ("real", real), ("opaque", opaque):
        runs = {n: [live_agreement(crawls[n], seed) for seed in range(_SAMPLES)] for n in crawls}
        means = {name: fmean(runs[name]) for name in runs}
        yield _row(f"Placed live as by a rebuild, {urls} URLs", "≥ 0.85", means)
        yield _row(f"Worst of those {_SAMPLES} samples", "", {n: min(runs[n]) for n in runs})


def _generated_row(name: str, crawl: Crawl) -> list[object]:
    scores = (score(each.paths, found_paths(each)) for each in (crawl, crawl.opaque))
    return [f"Generated {name}", len(crawl.pages), *scores]


def _f(crawl: Crawl, **options: str) -> float:
    return hierarchical_f(crawl.paths, found_paths(crawl, **options))


def _only(names: tuple[str, ...], figures: Mapping[str, float]) -> dict[str, float]:
    return {name: figures[name] for name in names}


def _row(case: str, target: str, figures: Mapping[str, float]) -> list[object]:
    mean = fmean(figures.values()) if isinstance(next(iter(figures.values())), float) else ""
    return [case, target, *(figures.get(name, "") for name in MANUALS), mean]
