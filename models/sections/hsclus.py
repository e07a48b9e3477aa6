"""Hierarchical web-page clustering (HSClus), as a scikit-learn estimator."""

from collections.abc import Iterable

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from formgrove.models.arrays import UNASSIGNED, Integers
from formgrove.models.pages.features import PageFeatures
from formgrove.models.sections.clustering import SectionClusterer


class HSClus(SectionClusterer, ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Find the hierarchy of sections in one site's pages (Lin, Yu, Han and Liu).

    `method` is how a set of pages is split. "scan" is the paper's SCAN with a search over
    (ε, μ), and "modularity" is the Louvain method on the same similarity. "outline" follows the
    site's own folders and links to parent pages where the similarity bears them out, and is
    "modularity" elsewhere. `text_weight` and `parallel_weight` are the paper's w₁ and w₂.

    Memory is linear in the number of links and terms. docs/methods/sections.md lists the departures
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

    def predict(self, pages: Iterable[PageFeatures]) -> Integers:
        """Return each page's deepest section, or -1, as live placement gives it."""
        check_is_fitted(self)
        sections = (self.model_.place(page).section for page in pages)
        return np.array(
            [UNASSIGNED if section is None else section for section in sections], np.int64
        )
