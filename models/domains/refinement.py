"""k-means in which a source has no vote for its own cluster."""

import numpy as np

from formgrove.models.domains.arrays import UNASSIGNED, Floats, Integers, Sparse
from formgrove.models.domains.centroids import (
    dot_products,
    group_sums,
    members_of,
    renumber,
    squared_lengths,
)

_MOST_ROUNDS = 10
_STABLE_SHARE = 0.002
# Below this, what is left of a sum after taking a source out is rounding error.
_LEAST_SQUARED_LENGTH = 1e-4


def leave_one_out_similarities(vectors: Sparse, labels: Integers) -> Floats:
    """Return each source's cosine with each centroid, as if the source had just arrived."""
    sums = group_sums(vectors, members_of(labels))
    products, squares = dot_products(vectors, sums), squared_lengths(sums)
    members = np.flatnonzero(labels >= 0)
    own = members, labels[members]
    selves = squared_lengths(vectors)[members]
    rest = squares[labels[members]] - 2 * products[own] + selves
    left_out = (products[own] - selves) / np.sqrt(rest.clip(_LEAST_SQUARED_LENGTH))
    products /= np.sqrt(squares.clip(_LEAST_SQUARED_LENGTH))
    products[own] = np.where(rest > _LEAST_SQUARED_LENGTH, left_out, 0)
    return products


def refine(vectors: Sparse, labels: Integers, admit_share: float = 0) -> Integers:
    """Move sources to their nearest centroids. Groups that nobody prefers die out.

    In plain k-means a source's rare words match its own centroid, and hold it where it started.
    An unassigned source joins a group only with `admit_share` of its median member's similarity.
    """
    for _ in range(_MOST_ROUNDS):
        labels = renumber(labels)
        if labels.max() == UNASSIGNED:
            break
        similarities = leave_one_out_similarities(vectors, labels)
        previous = labels
        nearest = similarities.argmax(axis=1)
        least = np.full(len(labels), 1e-6)
        if admit_share:
            typical = [np.median(similarities[g, at]) for at, g in enumerate(members_of(labels))]
            least += (labels == UNASSIGNED) * admit_share * np.array(typical)[nearest]
        labels = np.where(similarities.max(axis=1) > least, nearest, labels)
        if np.mean(labels != previous) < _STABLE_SHARE:
            break
    return renumber(labels)
