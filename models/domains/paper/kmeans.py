"""CAFC-C: k-means on form pages (the paper's Algorithm 1)."""

from collections.abc import Sequence

import numpy as np

from formgrove.models.arrays import UNASSIGNED, Floats, Integers, Sparse
from formgrove.models.domains.vectors.centroids import compute_centroids, dot_products, members_of
from formgrove.models.domains.vectors.corpus import Corpus

_STABLE_SHARE = 0.1
_MOST_ROUNDS = 50


def cafc_c(corpus: Corpus, seeds: Sequence[Integers]) -> Integers:
    """Start from groups of sources, and stop when under a tenth of the sources move."""
    labels: Integers = np.full(corpus.vectors.shape[0], UNASSIGNED)
    centroids = compute_centroids(corpus.vectors, seeds, corpus.vocabulary)
    for _ in range(_MOST_ROUNDS):
        previous, labels = labels, assign_points(corpus.vectors, centroids)
        if np.mean(labels != previous) < _STABLE_SHARE:
            break
        centroids = recompute_centroids(corpus, labels)
    return labels


def select_seeds(n_sources: int, n_seeds: int, random: np.random.Generator) -> list[Integers]:
    """Choose single sources at random."""
    return list(random.choice(n_sources, (n_seeds, 1), replace=False))


def assign_points(vectors: Sparse, centroids: Sparse) -> Integers:
    """Put each source with its nearest centroid, leaving no centroid without one."""
    similarities = dot_products(vectors, centroids)
    return fill_empty_groups(
        similarities.argmax(axis=1), similarities.max(axis=1), centroids.shape[0]
    )


def recompute_centroids(corpus: Corpus, labels: Integers) -> Sparse:
    return compute_centroids(corpus.vectors, members_of(labels), corpus.vocabulary)


def fill_empty_groups(labels: Integers, scores: Floats, n_groups: int) -> Integers:
    """Give each empty group the worst-placed source that another group can spare."""
    labels = labels.copy()
    sizes = np.bincount(labels, minlength=n_groups)
    for empty in np.flatnonzero(sizes == 0):
        # A source that matches nothing at all would make a centroid that attracts nothing.
        costs = np.where(sizes[labels] > 1, np.where(scores > 0, scores, 2), np.inf)
        moved = costs.argmin()
        sizes[labels[moved]] -= 1
        labels[moved], sizes[empty] = empty, 1
    return labels
