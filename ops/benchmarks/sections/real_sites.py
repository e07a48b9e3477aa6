"""The default method on real sites, as they grow, and on generated sites."""

from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

from formgrove.models.html.words import folded
from formgrove.models.lineage import carry_ids
from formgrove.models.sections import HSClus, hierarchical_f, tuning
from ops.benchmarks.sections.crawls import REAL_SITES, Crawl, as_crawled, read_crawl
from ops.benchmarks.sections.generated import CASES
from ops.benchmarks.sections.measures import Paths, build, count_sections, found_paths, score
from ops.benchmarks.sections.other_tools import url_folders
from ops.benchmarks.tables import print_table

_BUILT_SHARE = 0.85
_WELL_MATCHED = 0.8
# The other two sites' answers are addresses, and not names.
_NAMED_SITES = "phila", "pyconjp", "koalite", "smullin"


def report(folder: Path) -> None:
    crawls = {name: read_crawl(folder, name) for name in REAL_SITES}
    growth = {name: _growth(as_crawled(folder, name)) for name in REAL_SITES}
    shares: dict[str, Callable[[str], float]] = {
        "Hierarchical F": lambda n: _f(crawls[n], found_paths(crawls[n])),
        "With opaque URLs": lambda n: _f(crawls[n].opaque, found_paths(crawls[n].opaque)),
        "With trust chosen on the other five": _left_out(crawls).__getitem__,
        "A section for each URL folder": lambda n: _f(crawls[n], url_folders(crawls[n])),
        "Pages with a true section that are in none": lambda n: _unplaced(crawls[n]),
        "Later pages placed as by a rebuild": lambda n: growth[n][0],
        "The same, where a new section counts as a miss": lambda n: growth[n][1],
    }
    counts: dict[str, Callable[[str], str]] = {
        "Sections of 10 pages that keep their id": lambda n: growth[n][2],
        "Sections found / true ones of 5 pages": lambda n: (
            f"{count_sections(found_paths(crawls[n]))} / {len(_true_sections(crawls[n]))}"
        ),
        "Well-matched sections with the true name": lambda n: (
            _named(crawls[n]) if n in _NAMED_SITES else ""
        ),
    }
    rows: list[list[object]] = [
        [case, *(values := [*map(of, crawls)]), fmean(values)] for case, of in shares.items()
    ]
    rows += [[case, *map(of, crawls), ""] for case, of in counts.items()]
    print_table("Sections of real sites", ["", *crawls, "Mean"], rows)
    print_table(
        "Generated sites: hierarchical F / AMI of the top level / AMI of the leaves / sections",
        ["Site", "Real URLs", "Opaque URLs"],
        (_generated_row(name, make()) for name, make in CASES.items()),
    )


def _f(crawl: Crawl, found: Paths) -> float:
    """The home page and the lists by tag, author and date have no answer, and are left out."""
    return hierarchical_f(
        *zip(*(p for p in zip(crawl.paths, found, strict=True) if p[0]), strict=True)
    )


def _unplaced(crawl: Crawl) -> float:
    pairs = zip(crawl.paths, found_paths(crawl), strict=True)
    return fmean(not found for true, found in pairs if true)


def _left_out(crawls: dict[str, Crawl]) -> dict[str, float]:
    """Halve and double each trust in turn. Score each site with what suits the others best."""
    trials = [{}, *({kind: k * t} for kind, t in tuning.TRUST.items() for k in (0.5, 2))]
    scores = []
    for trial in trials:
        with patch.dict(tuning.TRUST, trial):
            fits = {name: HSClus().fit(crawl.pages) for name, crawl in crawls.items()}
        scores.append({n: _f(crawls[n], [*map(f.path_to, f.labels_)]) for n, f in fits.items()})
    return {n: max(scores, key=lambda s: round(sum(s.values()) - s[n], 9))[n] for n in crawls}


def _growth(crawl: Crawl) -> tuple[float, float, str]:
    """Build on the pages that came first, place the rest, and compare with a build of them all.

    A page agrees if it is in the deepest of the rebuild's sections that there was already.
    """
    early = round(_BUILT_SHARE * len(crawl.pages))
    part, whole = crawl.take([*range(early)]).in_url_order(), crawl.in_url_order()
    before, after = (
        {page.url: path for page, path in zip(each.pages, found_paths(each), strict=True)}
        for each in (part, whole)
    )
    carried = carry_ids((path, after[url]) for url, path in before.items() if path)
    first, late = build(part), crawl.pages[early:]
    live = [first.path_to(section)[-1:] for section in first.predict(late)]
    rebuilt = [[carried.get(section) for section in after[page.url]] for page in late]
    pairs = [*zip(live, rebuilt, strict=True)]
    large = {at for at, section in enumerate(first.sections_) if section.size >= 10}
    return (
        fmean(got == [old for old in path if old is not None][-1:] for got, path in pairs),
        fmean(got == path[-1:] for got, path in pairs),
        f"{len(large & {*carried.values()})} / {len(large)}",
    )


def _true_sections(crawl: Crawl) -> dict[tuple[str, ...], int]:
    sizes = Counter(tuple(path[: at + 1]) for path in crawl.paths for at in range(len(path)))
    return {path: size for path, size in sizes.items() if size >= 5}


def _named(crawl: Crawl) -> str:
    sections, true_sizes = build(crawl).sections_, _true_sections(crawl)
    shared, sizes = defaultdict(Counter), Counter()
    for true, found in zip(crawl.paths, found_paths(crawl), strict=True):
        sizes.update(found if true else [])
        for at in range(len(true)):
            shared[tuple(true[: at + 1])].update(found)
    right = []
    for true, size in true_sizes.items():
        f, at = max(
            ((2 * n / (size + sizes[at]), at) for at, n in shared[true].items()), default=(0, 0)
        )
        if f >= _WELL_MATCHED:
            right.append(
                len({folded(n).replace("-", " ") for n in (sections[at].label, true[-1])}) == 1
            )
    return f"{sum(right)} / {len(right)}"


def _generated_row(name: str, crawl: Crawl) -> list[object]:
    return [name, *(score(each.paths, found_paths(each)) for each in (crawl, crawl.opaque))]
