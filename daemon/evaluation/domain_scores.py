"""How well a store's domains agree with known classes."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec import Struct

from formgrove.daemon.evaluation.matching import AnsweredPage
from formgrove.models.scores import entropy, f_measure
from formgrove.models.sections.scores import hierarchical_f

_SMALLEST_IN_TREE = 10


class ClassScore(Struct):
    """A class, and the domain with the best F1 for it, if any of its pages has one."""

    label: str
    answers: int
    domain: int | None = None
    domain_label: str | None = None
    precision: float = 0.0
    recall: float = 0.0
    f: float = 0.0


class DomainScores(Struct, kw_only=True):
    """The domains' agreement with the known classes.

    `answers` is `matched` plus `missing`. The `unassigned` are among the matched.
    """

    f: float
    entropy: float
    answers: int
    matched: int
    missing: int
    unassigned: int
    classes: list[ClassScore]
    missing_urls: list[str]
    tree_f: float
    """As `f`, between the classes of 10 or more, at every level, and all topics."""
    topics: int


def score_domains(pages: Sequence[AnsweredPage], n_topics: int) -> DomainScores:
    """Score the pages' domains against their known classes.

    A missing page is scored as an unassigned one, so that it stays in its class's size. A label
    such as `food/recipes` or `Food > Recipes` names a class within a broader one.
    """
    labels = [page.answer.label for page in pages]
    domains = [page.assignment.domain if page.assignment else None for page in pages]
    missing = [page.answer.url for page in pages if page.assignment is None]
    return DomainScores(
        f=f_measure(labels, domains),
        entropy=entropy(labels, domains),
        answers=len(pages),
        matched=len(pages) - len(missing),
        missing=len(missing),
        unassigned=domains.count(None) - len(missing),
        classes=_class_scores(pages),
        missing_urls=missing,
        tree_f=hierarchical_f(
            (re.split(" *[/>] *", str(label)) for label in labels),
            (page.assignment.topics if page.assignment else () for page in pages),
            smallest=_SMALLEST_IN_TREE,
        ),
        topics=n_topics,
    )


def _class_scores(pages: Sequence[AnsweredPage]) -> list[ClassScore]:
    class_sizes = Counter(str(page.answer.label) for page in pages)
    members: dict[tuple[int, str | None], Counter[str]] = defaultdict(Counter)
    for answer, found in pages:
        if found and found.domain is not None:
            members[found.domain, found.domain_label][str(answer.label)] += 1
    best = {label: ClassScore(label, size) for label, size in class_sizes.items()}
    for (domain, domain_label), shared in sorted(members.items()):
        domain_size = shared.total()
        for label, n in shared.items():
            size = class_sizes[label]
            if (f := 2 * n / (size + domain_size)) > best[label].f:
                precision, recall = n / domain_size, n / size
                best[label] = ClassScore(label, size, domain, domain_label, precision, recall, f)
    return sorted(best.values(), key=lambda score: (-score.answers, score.label))
