"""SCAN, a density-based clustering of graphs (Xu, Yuruk, Feng and Schweiger, KDD 2007).

scikit-learn's DBSCAN grows the same cores, but gives a border page to the first core that reaches
it. Here it goes to the most similar one, so the order of pages doesn't decide. That also
scores better: compare the two under "Sections" in docs/benchmarks.md.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from formgrove.models.arrays import UNASSIGNED, Floats, Integers, Sparse
from formgrove.models.sections.matrices import membership


def neighbour_graph(similarities: Floats) -> Floats:
    """Join each page to the 2√n that are most like it, where they are more alike than chance."""
    count = len(similarities)
    rank = max(count - round(2 * count**0.5), 0)
    least = np.partition(similarities, rank, axis=1)[:, rank, None]
    nearest = (similarities >= least) & (similarities > similarities.mean(axis=1, keepdims=True))
    # The root keeps a page's few near-duplicates from outweighing its other neighbours.
    weights: Floats = np.sqrt(similarities) * (nearest | nearest.T)
    return weights


def structural_similarity(weights: Floats) -> Floats:
    """Return σ for each edge: the cosine of its ends' neighbourhoods, which include the ends."""
    closed = weights.astype(np.float32)
    np.fill_diagonal(closed, closed.max(axis=1))
    closed /= np.maximum(np.linalg.norm(closed, axis=1, keepdims=True), 1e-12)
    sigma: Floats = (closed @ closed.T) * (weights > 0)
    return sigma


def scan(sigma: Floats, epsilon: float, mu: int) -> Integers:
    """Grow clusters from cores, the pages with μ ε-neighbours counting themselves.

    Hubs and outliers get UNASSIGNED.
    """
    close = sigma >= epsilon
    cores = np.flatnonzero(close.sum(axis=1) + 1 >= mu)
    clusters = np.full(len(sigma), UNASSIGNED)
    if len(cores):
        among_cores = sparse.csr_array(close[np.ix_(cores, cores)])
        components = connected_components(among_cores, directed=False)[1]
        reached = close[:, cores].any(axis=1)
        clusters[reached] = components[sigma[np.ix_(reached, cores)].argmax(axis=1)]
        clusters[cores] = components
    return clusters


def hubs_and_outliers(links: Sparse, parts: Integers, loose: Integers) -> list[str]:
    """Name each loose page as SCAN does: a hub has neighbours in two parts or more."""
    if parts.max() == UNASSIGNED:
        return ["outlier"] * len(loose)
    reached = (links[loose] + links.T.tocsr()[loose]) @ membership(parts).T
    return ["hub" if count > 1 else "outlier" for count in (reached > 0).sum(axis=1)]
