"""How well each site's sections agree with known paths."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from statistics import fmean

from msgspec import Struct
from sklearn.metrics import adjusted_mutual_info_score

from formgrove.daemon.evaluation.matching import AnsweredPage
from formgrove.models.sections.scores import hierarchical_f
from formgrove.models.urls import site_of

SMALLEST_SECTION = 5
_Paths = Sequence[Sequence[Hashable]]


class SiteScore(Struct, kw_only=True):
    site: str
    answers: int
    missing: int
    f: float
    top_ami: float
    leaf_ami: float
    sections: int
    true_sections: int


class SectionScores(Struct, kw_only=True):
    """Means over `sites`, in which each site counts once."""

    f: float
    top_ami: float
    leaf_ami: float
    sections: float
    true_sections: float
    sites: list[SiteScore]
    unscored_sites: list[str]
    missing_urls: list[str]


def score_sections(
    pages: Sequence[AnsweredPage], count_sections: Callable[[str], int]
) -> SectionScores | None:
    """Score each site's sections against the known paths.

    A missing page is in no section. None if no site has a known section that is large enough.
    """
    by_site = defaultdict(list)
    for page in pages:
        by_site[(page.assignment and page.assignment.site) or site_of(page.answer.url)].append(page)
    scores = {site: _score_site(site, by_site[site], count_sections) for site in sorted(by_site)}
    sites = [score for score in scores.values() if score]
    if not sites:
        return None
    return SectionScores(
        f=fmean(site.f for site in sites),
        top_ami=fmean(site.top_ami for site in sites),
        leaf_ami=fmean(site.leaf_ami for site in sites),
        sections=fmean(site.sections for site in sites),
        true_sections=fmean(site.true_sections for site in sites),
        sites=sites,
        unscored_sites=[site for site, score in scores.items() if not score],
        missing_urls=[page.answer.url for page in pages if page.assignment is None],
    )


def _score_site(
    site: str, pages: Sequence[AnsweredPage], count_sections: Callable[[str], int]
) -> SiteScore | None:
    true = [page.answer.path or () for page in pages]
    if not hierarchical_f(true, true, smallest=SMALLEST_SECTION):
        return None
    found = [page.assignment.sections if page.assignment else [] for page in pages]
    return SiteScore(
        site=site,
        answers=len(pages),
        missing=sum(page.assignment is None for page in pages),
        f=hierarchical_f(true, found, smallest=SMALLEST_SECTION),
        top_ami=_ami([path[:1] for path in true], [path[:1] for path in found]),
        leaf_ami=_ami(true, found),
        sections=count_sections(site),
        true_sections=len({path[: at + 1] for path in true for at in range(len(path))}),
    )


def _ami(true: _Paths, found: _Paths) -> float:
    return float(adjusted_mutual_info_score(_numbered(true), _numbered(found)))


def _numbered(paths: _Paths) -> list[int]:
    numbers: dict[tuple[Hashable, ...], int] = {}
    return [numbers.setdefault(tuple(path), len(numbers)) for path in paths]
