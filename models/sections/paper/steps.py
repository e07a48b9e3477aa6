"""HSClus step by step, as published (Lin, Yu, Han and Liu).

The paper is "Hierarchical Web-page Clustering via In-page and Cross-page Link Structures".

Section 3, the similarity of pages:

1. Cross-page link structures (Equation 1): `co_citation` and `bibliographic_coupling`.
2. In-page link structures: `parallel_link_similarity`. The parallel links themselves are found as
   each page is parsed, in `formgrove.models.html.parallel_links`.
3. Consolidating these with `content_similarity` (Equation 2): `Similarity`.

Section 4, hierarchical clustering:

4. Test SCAN (`scan.py`) with different pairs of parameters: `search_parameters`.
5. Evaluate each result with a scoring function, and keep the best: `score_clustering`.
6. Repeat on each resulting cluster: `split_recursively`.

Each term of Equation 2 is taken as a cosine, so the sum is one dot product of long sparse vectors.
Steps 1 to 3 return those vectors, a row to a page, and never the n × n products.

The paper omits its scoring function and its termination conditions, so those are our own. The
default method keeps steps 1 to 3 and 6, and replaces 4 and 5: see `..hierarchy`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from formgrove.models.arrays import UNASSIGNED, Floats, Integers, Sparse
from formgrove.models.sections import tuning
from formgrove.models.sections.matrices import membership, menu_items, weigh_by_idf
from formgrove.models.sections.paper.scan import neighbour_graph, scan, structural_similarity
from formgrove.models.sections.site import Site

_PAGES_AT_ONCE = 2_000


def co_citation(site: Site) -> Sparse:
    """Pages are alike when the same pages link to them. A page counts as citing itself."""
    cited_by = _without_menu_items((site.links.T > 0).tocsr(), site)
    return cited_by + sparse.eye_array(len(site), dtype=np.float32, format="csr")


def bibliographic_coupling(site: Site) -> Sparse:
    """Pages are alike when they link to the same URLs, fetched or not."""
    return site.targets


def parallel_link_similarity(site: Site) -> Sparse:
    """Pages are alike when the same groups of parallel links list them."""
    return _without_menu_items(site.groups, site)


def content_similarity(site: Site) -> Sparse:
    """Pages are alike when they use the same stems."""
    return site.terms


class Similarity:
    """The similarity of pages: SIM of Equation 2, weighed afresh for each set of pages."""

    def __init__(self, site: Site, *, parallel_weight: float, text_weight: float) -> None:
        terms = [
            (co_citation(site), 1.0),
            (bibliographic_coupling(site), 1.0),
            (parallel_link_similarity(site), parallel_weight),
            (content_similarity(site), text_weight),
        ]
        self._terms = [(features, weight) for features, weight in terms if weight]

    def vectors(self, pages: Integers) -> Sparse:
        """Return rows whose dot products are the similarities of `pages`.

        IDF is counted among these pages, so what holds a section together does not blur its parts.
        """
        starts = range(0, len(pages), _PAGES_AT_ONCE)
        blocks = []
        for features, weight in self._terms:
            block = weigh_by_idf(features[pages])
            block.data *= weight**0.5
            blocks.append([block[start : start + _PAGES_AT_ONCE] for start in starts])
            del block
        # Joining all rows at once would take several times their memory.
        rows = [sparse.hstack([block.pop(0) for block in blocks], format="csr") for _ in starts]
        return sparse.vstack(rows, format="csr")


def search_parameters(similarities: Floats) -> Integers:
    """Run SCAN over a grid of (ε, μ), and return the clusters with the best score."""
    sigma = structural_similarity(neighbour_graph(similarities))
    if not sigma.any():
        return np.full(len(sigma), UNASSIGNED)
    epsilons = np.unique(
        np.quantile(sigma[sigma > 0], tuning.SCAN_EPSILON_QUANTILES, method="lower")
    )
    results = (scan(sigma, epsilon, mu) for epsilon in epsilons for mu in tuning.SCAN_MUS)
    return max(results, key=lambda clusters: score_clustering(similarities, clusters))


def score_clustering(similarities: Floats, clusters: Integers) -> float:
    """Return the modularity that the clusters have once hubs and outliers are attached."""
    if clusters.max() < 1:
        return 0.0
    degrees = similarities.sum(axis=1)
    shares = degrees / degrees.sum()
    members = membership(clusters)
    gains = members @ similarities - np.outer(members @ degrees, shares)
    members = membership(np.where(clusters == UNASSIGNED, gains.argmax(axis=0), clusters))
    inside = members.multiply(members @ similarities).sum()
    return float(inside / degrees.sum() - np.square(members @ shares).sum())


@dataclass
class Node:
    """A section that has no label yet."""

    parent: int | None
    pages: Integers
    heads: list[int] = field(default_factory=list)
    """The nodes that the site puts its pages under, outermost first."""
    lists: str = ""
    """For a section of lists, whether they are by tag, author or date."""


def split_recursively(
    pages: Integers,
    split: Callable[[Integers, int | None, int], list[Node]],
    nodes: list[Node],
    section: int | None = None,
    depth: int = 0,
) -> None:
    """Split `pages`, then each part. Append all parts to `nodes`, depth first.

    `split` takes pages, their section's number and its depth. It returns no parts to stop.
    """
    for part in sorted(split(pages, section, depth), key=_largest_first):
        nodes.append(part)
        if depth + 1 < tuning.MOST_LEVELS:
            split_recursively(part.pages, split, nodes, len(nodes) - 1, depth + 1)


def _largest_first(node: Node) -> tuple[int, int]:
    return -len(node.pages), int(node.pages[0])


def _without_menu_items(features: Sparse, site: Site) -> Sparse:
    """Empty the rows of menu items. Sharing a site-wide menu says nothing of a page's topic."""
    kept = features.astype(np.float32)
    kept.data[np.repeat(menu_items(site.links), np.diff(kept.indptr))] = 0
    kept.eliminate_zeros()
    return kept
