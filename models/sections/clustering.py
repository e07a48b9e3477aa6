"""Fitting the section model, from one site's pages to its labelled hierarchy.

The daemon's rebuilds call this and not `HSClus`, since scikit-learn takes a second to import.
"""

from collections.abc import Iterable, Mapping
from typing import Self, get_args

import numpy as np

from formgrove.models.arrays import UNASSIGNED, Integers
from formgrove.models.pages.features import PageFeatures
from formgrove.models.sections import tuning
from formgrove.models.sections.centroids import build_model
from formgrove.models.sections.hierarchy import Hierarchy, Method
from formgrove.models.sections.labels import Labeller
from formgrove.models.sections.model import SectionModel
from formgrove.models.sections.paper.steps import Similarity
from formgrove.models.sections.patterns import as_prefixed, url_pattern, with_front_page
from formgrove.models.sections.section import Section
from formgrove.models.sections.site import Site, read_site


class SectionClusterer:
    """`HSClus` without its scikit-learn base classes. The parameters are described there."""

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
        self.method = method
        self.parallel_links = parallel_links
        self.parallel_weight = parallel_weight
        self.text_weight = text_weight
        self.random_state = random_state
        self._check_parameters()

    def _check_parameters(self) -> None:
        if self.method not in get_args(Method):
            raise ValueError(f"method must be one of {get_args(Method)}, not {self.method!r}")
        if self.parallel_weight < 0 or self.text_weight < 0:
            raise ValueError("parallel_weight and text_weight must not be negative")

    def fit(
        self,
        pages: Iterable[PageFeatures],
        y: object = None,
        *,
        aliases: Mapping[str, str] | None = None,
    ) -> Self:
        """Find the sections of `pages`, which are read once. `y` is ignored.

        `aliases` maps the match key of a redirecting URL to that of the page it leads to.
        """
        self._check_parameters()
        site = read_site(pages, aliases or {})
        self.sections_ = []
        self.labels_ = np.full(len(site), UNASSIGNED)
        self.roles_ = ["member"] * len(site)
        self.model_ = SectionModel()
        if len(site) < 2 * tuning.SMALLEST_SECTION:
            return self
        similarity = Similarity(
            site,
            parallel_weight=self.parallel_weight if self.parallel_links else 0.0,
            text_weight=self.text_weight,
        )
        hierarchy = Hierarchy(site, similarity, self.method, self.random_state)
        del similarity
        if hierarchy.nodes:
            self.sections_ = _describe(site, hierarchy)
            self.labels_, self.roles_ = hierarchy.labels, hierarchy.roles
            self.model_ = build_model(site, hierarchy)
        return self

    def path_to(self, section: int) -> list[int]:
        """Return a section's ancestors and itself, outermost first. Empty for -1."""
        path = []
        current = None if section == UNASSIGNED else int(section)
        while current is not None:
            path.append(current)
            current = self.sections_[current].parent
        return path[::-1]


def _describe(site: Site, hierarchy: Hierarchy) -> list[Section]:
    names = Labeller(site, hierarchy.structure).describe(hierarchy.nodes)
    keys = [as_prefixed(key) for key in site.keys]
    sorted_keys = sorted(keys)
    return [
        Section(
            parent=node.parent,
            label=label,
            front_page=front_page,
            size=len(node.pages),
            pattern=with_front_page(
                url_pattern([keys[page] for page in node.pages], sorted_keys), site.urls[front_page]
            ),
        )
        for node, (front_page, label) in zip(hierarchy.nodes, names, strict=True)
    ]
