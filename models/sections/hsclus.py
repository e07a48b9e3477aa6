"""HSClus: "Hierarchical Web-page Clustering via In-page and Cross-page Link Structures"."""

from collections.abc import Iterable, Mapping
from typing import Self, get_args

import numpy as np

from formgrove.models.arrays import UNASSIGNED, Integers
from formgrove.models.pages.features import PageFeatures
from formgrove.models.sections.centroids import build_model
from formgrove.models.sections.folders import as_prefixed, url_pattern
from formgrove.models.sections.hierarchy import FEWEST_TO_SPLIT, Hierarchy, Method
from formgrove.models.sections.labels import Labeller
from formgrove.models.sections.model import SectionModel
from formgrove.models.sections.paper.similarity import Similarity
from formgrove.models.sections.section import Section
from formgrove.models.sections.series import first_pages, fold
from formgrove.models.sections.site import read_site


class HSClus:
    """Find the hierarchy of sections in one site's pages (Lin, Yu, Han and Liu).

    `method` is how a set of pages is split. "scan" is the paper's SCAN with a search over
    (ε, μ), and "modularity" is the Louvain method on the same similarity. "outline" follows the
    site's own folders and links to parent pages where the similarity bears them out, and is
    "modularity" elsewhere. `text_weight` and `parallel_weight` are the paper's w₁ and w₂.

    Memory is linear in the number of links and terms. docs/sections.md lists the departures
    from the paper.

    >>> from formgrove.models.pages.extraction import extract
    >>> pages = [
    ...     extract(f"https://example.org/{topic}/{n}", f"<title>{topic} {n}</title>")
    ...     for topic in ("maps", "pens")
    ...     for n in range(5)
    ... ]
    >>> [(section.label, section.size) for section in HSClus().fit(pages).sections_]
    [('maps', 5), ('pens', 5)]
    """

    sections_: list[Section]
    """Parents come before their children. Empty for a site that does not split."""
    labels_: Integers
    """Each page's deepest section, or -1."""
    roles_: list[str]
    """Whether each page is a "member", a "hub" or an "outlier"."""
    model_: SectionModel

    def __init__(
        self,
        *,
        method: Method = "outline",
        parallel_links: bool = True,
        parallel_weight: float = 1.0,
        text_weight: float = 1.0,
        random_state: int = 0,
    ) -> None:
        if method not in get_args(Method):
            raise ValueError(f"method must be one of {get_args(Method)}, not {method!r}")
        if parallel_weight < 0 or text_weight < 0:
            raise ValueError("parallel_weight and text_weight must not be negative")
        self.method = method
        self.parallel_links = parallel_links
        self.parallel_weight = parallel_weight
        self.text_weight = text_weight
        self.random_state = random_state

    def fit(
        self, pages: Iterable[PageFeatures], *, aliases: Mapping[str, str] | None = None
    ) -> Self:
        """Read `pages` once. `aliases` maps the match key of a redirecting URL to its page's."""
        site = read_site(pages, aliases or {})
        self.sections_ = []
        self.labels_ = np.full(len(site), UNASSIGNED)
        self.roles_ = ["member"] * len(site)
        self.model_ = SectionModel()
        if len(site) < FEWEST_TO_SPLIT:
            return self
        firsts = first_pages(site)
        folded = fold(site, firsts)
        similarity = Similarity(
            folded,
            parallel_weight=self.parallel_weight if self.parallel_links else 0.0,
            text_weight=self.text_weight,
        )
        hierarchy = Hierarchy(folded, similarity, self.method, self.random_state)
        del similarity
        if hierarchy.nodes:
            labeller = Labeller(folded, hierarchy.parents, hierarchy.keys)
            kept = np.unique(firsts)
            names = [(int(kept[page]), name) for page, name in labeller.describe(hierarchy.nodes)]
            del folded, labeller
            hierarchy.unfold(site, firsts)
            self.sections_ = _describe(hierarchy, names)
            self.labels_, self.roles_ = hierarchy.labels, hierarchy.roles
            front_pages = [section.front_page for section in self.sections_]
            self.model_ = build_model(site, hierarchy, front_pages)
        return self

    def predict(self, pages: Iterable[PageFeatures]) -> Integers:
        """Return each page's deepest section, or -1, as live placement gives it."""
        sections = (self.model_.place(page).section for page in pages)
        return np.array(
            [UNASSIGNED if section is None else section for section in sections], np.int64
        )

    def path_to(self, section: int) -> list[int]:
        """Return a section's ancestors and itself, outermost first. Empty for -1."""
        path = []
        current = None if section == UNASSIGNED else int(section)
        while current is not None:
            path.append(current)
            current = self.sections_[current].parent
        return path[::-1]


def _describe(hierarchy: Hierarchy, names: list[tuple[int, str]]) -> list[Section]:
    keys = [as_prefixed(key) for key in hierarchy.keys]
    sorted_keys = sorted(keys)
    return [
        Section(
            parent=node.parent,
            label=label,
            front_page=front_page,
            size=len(node.pages),
            pattern=url_pattern([keys[page] for page in node.pages], sorted_keys),
        )
        for node, (front_page, label) in zip(hierarchy.nodes, names, strict=True)
    ]
