"""k-means that compares each source with its own cluster's centroid as if it weren't a member.

scikit-learn's KMeans can't leave a source out, nor leave one unassigned.
"""

import numpy as np

from formgrove.models.arrays import UNASSIGNED, Floats, Integers, Sparse
from formgrove.models.domains import tuning
from formgrove.models.domains.vectors.centroids import (
    dot_products,
    group_sums,
    members_of,
    part_of_each,
    renumber,
    squared_lengths,
)

_MOST_ROUNDS = 10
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
    In a large crawl the centroids settle on a part of each group, and the rest move only once.
    """
    if len(labels) <= tuning.MOST_REFINED_IN_FULL:
        return _settle(vectors, labels, admit_share)
    part = part_of_each(labels + 1, tuning.REFINEMENT_SAMPLE_PER_GROUP)
    voters = np.full(len(labels), UNASSIGNED)
    voters[part] = _settle(vectors[part], labels[part], admit_share)
    if voters.max() == UNASSIGNED:
        return voters
    return renumber(_move(vectors, voters, admit_share * (labels == UNASSIGNED)))


def _settle(vectors: Sparse, labels: Integers, admit_share: float) -> Integers:
    for _ in range(_MOST_ROUNDS):
        previous = renumber(labels)
        if previous.max() == UNASSIGNED:
            break
        labels = _move(vectors, previous, admit_share * (previous == UNASSIGNED))
        if np.mean(labels != previous) < tuning.REFINEMENT_STABLE_SHARE:
            break
    return renumber(labels)


def _move(vectors: Sparse, labels: Integers, admit_shares: Floats) -> Integers:
    similarities = leave_one_out_similarities(vectors, labels)
    nearest = similarities.argmax(axis=1)
    typical = [np.median(similarities[g, at]) for at, g in enumerate(members_of(labels))]
    least = 1e-6 + admit_shares * np.array(typical)[nearest]
    return np.where(similarities.max(axis=1) > least, nearest, labels)
