"""SCAN (Xu, Yuruk, Feng and Schweiger, KDD 2007), and HSClus's search for its parameters."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from formgrove.models.arrays import UNASSIGNED, Floats, Integers
from formgrove.models.sections.paper.similarity import membership

_EPSILON_QUANTILES = np.arange(0, 1, 0.05)
_MUS = (3, 5, 8, 13, 21, 34, 55)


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


def search_parameters(similarities: Floats) -> Integers:
    """Run SCAN over a grid of (ε, μ), and return the clusters with the best score."""
    sigma = structural_similarity(neighbour_graph(similarities))
    if not sigma.any():
        return np.full(len(sigma), UNASSIGNED)
    epsilons = np.unique(np.quantile(sigma[sigma > 0], _EPSILON_QUANTILES, method="lower"))
    results = (scan(sigma, epsilon, mu) for epsilon in epsilons for mu in _MUS)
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
