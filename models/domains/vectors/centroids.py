"""Groups of sources as vectors."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from formgrove.models.arrays import TINY, UNASSIGNED, Floats, Integers, Sparse
from formgrove.models.domains.vectors.vocabulary import Vocabulary, restoring_scale

_MOST_DENSE_VALUES = 1 << 24


def members_of(labels: Integers) -> list[Integers]:
    """Return each label's positions, in order."""
    order = np.argsort(labels, kind="stable")
    return [*np.split(order, np.bincount(labels + 1).cumsum())[1:-1]]


def part_of_each(labels: Integers, most: int) -> Integers:
    """Return the positions of up to `most` members of each group, evenly spread."""
    parts = (group[:: 1 + len(group) // most] for group in members_of(labels))
    return np.concatenate([*parts])


def renumber(labels: Integers, smallest: int = 1) -> Integers:
    """Number groups from the largest, with no gaps. Those under `smallest` become unassigned."""
    sizes = np.bincount(labels[labels >= 0])
    ranks = np.argsort(np.argsort(-sizes, kind="stable"))
    return np.append(np.where(sizes >= smallest, ranks, UNASSIGNED), UNASSIGNED)[labels]


def membership(groups: Sequence[Integers], n_sources: int) -> Sparse:
    """Return a matrix with a row to a group, and a one for each member."""
    members = np.concatenate([*groups, np.empty(0, int)]).astype(np.int32)
    ends = np.cumsum([0, *map(len, groups)], dtype=np.int32)
    ones = np.ones(len(members), np.float32)
    return sparse.csr_array((ones, members, ends), shape=(len(groups), n_sources))


def group_sums(vectors: Sparse, groups: Sequence[Integers]) -> Sparse:
    return membership(groups, vectors.shape[0]) @ vectors


def squared_lengths(vectors: Sparse) -> Floats:
    squares = sparse.csr_array((vectors.data**2, vectors.indices, vectors.indptr), vectors.shape)
    return np.asarray(squares @ np.ones(vectors.shape[1], np.float32), float)


def rescale_terms(vectors: Sparse, focus: Floats, unknown_focus: float = 1) -> None:
    """Multiply each column by its `focus`, in place, and give each row its length back."""
    before = squared_lengths(vectors)
    vectors.data *= focus[vectors.indices]
    scales = restoring_scale(before, squared_lengths(vectors), unknown_focus)
    vectors.data *= np.repeat(scales.astype(np.float32), np.diff(vectors.indptr))


def compute_centroids(vectors: Sparse, groups: Sequence[Integers], terms: Vocabulary) -> Sparse:
    """Return each group's centroid (Equation 4), scaled so that dot products are similarities."""
    sums = group_sums(vectors, groups)
    slots = 2 * np.repeat(np.arange(len(groups)), np.diff(sums.indptr))
    share = 1.0
    if terms.weighting.paper and terms.weighting.text == "both":
        slots += sums.indices >= terms.n_page_terms
        share = 0.5
    sums.data *= np.sqrt(share / (np.bincount(slots, sums.data**2) + TINY))[slots]
    return sums


def dot_products(vectors: Sparse, others: Sparse) -> Floats:
    """Return a dense array, with a column for each of `others`."""
    products = np.empty((vectors.shape[0], others.shape[0]), np.float32)
    step = max(1, _MOST_DENSE_VALUES // max(1, others.shape[1]))
    for start in range(0, others.shape[0], step):
        products[:, start : start + step] = vectors @ others[start : start + step].T.toarray("C")
    return products
