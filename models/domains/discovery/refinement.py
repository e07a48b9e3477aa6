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
from formgrove.models.domains.vectors.leave_one_out import leave_one_out_similarities


def refine(vectors: Sparse, labels: Integers) -> Integers:
    """Move sources to their nearest centroids, until they settle.

    A source that shares no term with any group stays unassigned.
    """
    labels = renumber(labels)
    if labels.max() == UNASSIGNED or not vectors.nnz:
        return np.full(len(labels), UNASSIGNED)
    if len(labels) > tuning.MOST_REFINED_IN_FULL:
        return _refine_large_crawl(vectors, labels)
    groups = members_of(labels)
    sums = group_sums(vectors, groups)
    # KMeans takes only 32-bit indices.
    indices = vectors.indices.astype(np.int32, copy=False), vectors.indptr.astype(np.int32)
    rows = sparse.csr_array((vectors.data, *indices), vectors.shape)
    means = sums.toarray() / np.array([*map(len, groups)], np.float32)[:, None]
    k_means = KMeans(len(groups), init=means, max_iter=tuning.REFINEMENT_ROUNDS)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # Of copies.
        moved = k_means.fit_predict(rows)
    is_related = abs(vectors) @ abs(sums).sum(axis=0) > 0
    return renumber(np.where(is_related, moved.astype(int), UNASSIGNED))


def _refine_large_crawl(vectors: Sparse, labels: Integers) -> Integers:
    """Settle the centroids on a part of each group, and then move every source once.

    Here a source is left out of its own centroid, so that groups which formed by chance die out.
    `KMeans` keeps hundreds of them among 100,000 sources, and scores far lower for it.
    """
    part = part_of_each(labels + 1, tuning.REFINEMENT_SAMPLE_PER_GROUP)
    rows, settled = vectors[part], labels[part]
    for _ in range(tuning.REFINEMENT_ROUNDS):
        before = renumber(settled)
        settled = _move(rows, before)
        if np.mean(settled == before) > tuning.REFINEMENT_SETTLED_SHARE:
            break
    labels = np.full(len(labels), UNASSIGNED)
    labels[part] = settled
    return renumber(_move(vectors, renumber(labels)))


def _move(vectors: Sparse, labels: Integers) -> Integers:
    similarities = leave_one_out_similarities(vectors, labels)
    return np.where(similarities.max(axis=1) > 0, similarities.argmax(axis=1), labels)
