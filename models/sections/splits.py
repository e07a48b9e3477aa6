"""Splitting a set of pages by their similarity. Pages of one *unit* stay together."""

import numpy as np
from scipy import sparse

from formgrove.models.arrays import UNASSIGNED, Floats, Integers, Sparse
from formgrove.models.graphs.louvain import louvain
from formgrove.models.sections import tuning
from formgrove.models.sections.matrices import membership, pairwise, squared_lengths
from formgrove.models.sections.modularity import modularity
from formgrove.models.sections.paper.steps import search_parameters

_MOST_PARTS = 64


def cluster(
    vectors: Sparse, units: Integers, random: np.random.Generator, *, by_scan: bool
) -> Integers:
    """Return each page's cluster, by SCAN or the Louvain method, or -1 for a hub or an outlier.

    A sample is clustered, and the other units then join its clusters.
    """
    units = np.unique(units, return_inverse=True)[1]
    members = membership(units)
    sample = _sample(np.bincount(units), random)
    weights = pairwise(members[sample] @ vectors)
    own = members[sample] @ squared_lengths(vectors)
    np.fill_diagonal(weights, np.maximum(weights.diagonal() - own, 0) * (not by_scan))
    parts = np.full(members.shape[0], UNASSIGNED)
    parts[sample] = search_parameters(weights) if by_scan else louvain(weights, random)
    parts = without_small(parts[units])
    for round_ in range(
        tuning.SAMPLE_ROUNDS if len(sample) < members.shape[0] and parts.max() > 0 else 0
    ):
        affinity = _affinity(vectors, parts)
        if round_:  # A sample holds few of the pages that share a link, and so breaks clusters up.
            between = membership(parts) @ affinity
            joined = louvain((between + between.T) / 2, random)
            parts, affinity = np.append(joined, UNASSIGNED)[parts], affinity @ membership(joined).T
        parts = without_small(
            _best(members @ affinity, membership(parts) @ affinity.sum(axis=1))[units]
        )
    return parts


def attach(vectors: Sparse, parts: Integers, units: Integers) -> Integers:
    """Return the part in which each page's unit adds most to modularity. -1 if it is like none."""
    units = np.unique(units, return_inverse=True)[1]
    members = membership(units)
    affinity = members @ _affinity(vectors, parts)
    degrees = vectors @ vectors.sum(axis=0) - squared_lengths(vectors)
    return _best(affinity, membership(parts) @ degrees)[units]


def _affinity(vectors: Sparse, parts: Integers) -> Floats:
    """Return pages × parts: a page's summed similarity to the other pages of a part."""
    sums = membership(parts) @ vectors
    affinity: Floats = np.hstack(
        [
            vectors @ sums[at : at + _MOST_PARTS].T.toarray()
            for at in range(0, sums.shape[0], _MOST_PARTS)
        ]
    )
    placed = np.flatnonzero(parts != UNASSIGNED)
    affinity[placed, parts[placed]] -= squared_lengths(vectors)[placed]
    return np.where(affinity > 1e-5, affinity, 0)


def _best(affinity: Floats, volumes: Floats) -> Integers:
    by_chance = np.outer(affinity.sum(axis=1), volumes / max(volumes.sum(), 1e-12))
    best = np.where(affinity > 0, affinity - by_chance, -np.inf).argmax(axis=1)
    return np.where(affinity.any(axis=1), best, UNASSIGNED)


def beats_chance(vectors: Sparse, parts: Integers, random: np.random.Generator) -> bool:
    """Whether the parts' modularity is well above what Louvain finds in shuffled features.

    Sparse noise always has some modularity, so a fixed threshold would split every large section.
    """
    entries = vectors[_sample(np.ones(vectors.shape[0], np.int64), random)].tocoo()
    rows = random.integers(entries.shape[0], size=entries.nnz, dtype=np.int32)
    shuffled = sparse.csr_array((entries.data, (rows, entries.col)), shape=entries.shape)
    weights = pairwise(shuffled)
    np.fill_diagonal(weights, 0)
    by_chance = modularity(shuffled, louvain(weights, random))
    return modularity(vectors, parts) >= tuning.LEAST_GAIN_OVER_CHANCE * by_chance


def without_small(parts: Integers) -> Integers:
    """Dissolve the parts that are too small for a section, and number the rest from 0."""
    names, parts, sizes = np.unique(parts, return_inverse=True, return_counts=True)
    kept = (sizes >= tuning.SMALLEST_SECTION) & (names != UNASSIGNED)
    return np.where(kept, np.cumsum(kept) - 1, UNASSIGNED)[parts]


def _sample(sizes: Integers, random: np.random.Generator) -> Integers:
    if len(sizes) <= tuning.SPLIT_SAMPLE_SIZE:
        return np.arange(len(sizes))
    return np.sort(
        random.choice(len(sizes), tuning.SPLIT_SAMPLE_SIZE, replace=False, p=sizes / sizes.sum())
    )
