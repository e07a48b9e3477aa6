"""k-means, started from the groups that have been found so far."""

import warnings

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from formgrove.models.arrays import UNASSIGNED, Integers, Sparse
from formgrove.models.domains import tuning
from formgrove.models.domains.vectors.centroids import (
    group_sums,
    members_of,
    part_of_each,
    renumber,
)


def refine(vectors: Sparse, labels: Integers) -> Integers:
    """Move sources to their nearest centroids, until they settle.

    In a large crawl the centroids settle on a part of each group, and the rest move only once.
    A source that shares no term with any group stays unassigned.
    """
    labels = renumber(labels)
    if labels.max() == UNASSIGNED or not vectors.nnz:
        return np.full(len(labels), UNASSIGNED)
    voters: Integers = np.arange(len(labels))
    if len(labels) > tuning.MOST_REFINED_IN_FULL:
        voters = part_of_each(labels + 1, tuning.REFINEMENT_SAMPLE_PER_GROUP)
    groups = members_of(labels)
    sums = group_sums(vectors, groups)
    # KMeans takes only 32-bit indices.
    indices = vectors.indices.astype(np.int32, copy=False), vectors.indptr.astype(np.int32)
    rows = sparse.csr_array((vectors.data, *indices), vectors.shape)
    means = sums.toarray() / np.array([*map(len, groups)], np.float32)[:, None]
    k_means = KMeans(len(groups), init=means, max_iter=tuning.REFINEMENT_ROUNDS)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # Of copies.
        moved = k_means.fit(rows[voters]).predict(rows)
    is_related = abs(vectors) @ abs(sums).sum(axis=0) > 0
    return renumber(np.where(is_related, moved.astype(int), UNASSIGNED))
