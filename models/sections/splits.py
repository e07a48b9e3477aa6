"""Splitting a set of pages by their similarity. Pages of one *unit* stay together."""

import numpy as np
from scipy import sparse

from formgrove.models.arrays import UNASSIGNED, Integers, Mask, Sparse
from formgrove.models.graphs.louvain import louvain
from formgrove.models.sections import tuning
from formgrove.models.sections.matrices import membership, pairwise, squared_lengths
from formgrove.models.sections.modularity import modularity
from formgrove.models.sections.paper.steps import search_parameters

_UNITS_AT_ONCE = 2_000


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
    if len(sample) == members.shape[0]:
        return parts
    for round_ in range(tuning.SAMPLE_ROUNDS):
        # A sample holds few of the pages that share a link, and so breaks clusters up.
        if round_ and parts.max() > 0:
            between = pairwise(membership(parts) @ vectors)
            between -= np.diag(membership(parts) @ squared_lengths(vectors))
            parts = np.append(louvain(between.clip(0), random), UNASSIGNED)[parts]
        parts = without_small(attach(vectors, parts, units, np.ones(len(parts), bool)))
    return parts


def attach(vectors: Sparse, parts: Integers, units: Integers, is_loose: Mask) -> Integers:
    """Move each unit of loose pages to where it adds most to modularity, unless it is like none."""
    if parts.max() == UNASSIGNED or not is_loose.any():
        return parts
    _, firsts, units = np.unique(units[is_loose], return_index=True, return_inverse=True)
    numbered = np.full(len(parts), UNASSIGNED)
    numbered[is_loose] = units
    members, present = membership(numbered), parts[is_loose][firsts]
    sums = membership(parts) @ vectors
    volumes = sums @ vectors.sum(axis=0) - membership(parts) @ squared_lengths(vectors)
    sums, best = sums.T.tocsr(), []
    for start in range(0, len(firsts), _UNITS_AT_ONCE):
        rows, own = (
            members[start : start + _UNITS_AT_ONCE] @ vectors,
            present[start:][:_UNITS_AT_ONCE],
        )
        affinity = (rows @ sums).toarray()
        affinity[np.arange(len(own)), own] -= squared_lengths(rows) * (own != UNASSIGNED)
        gains = affinity - np.outer(affinity.sum(axis=1), volumes / max(volumes.sum(), 1e-12))
        gains[affinity < 1e-5] = -np.inf
        best.append(np.where(gains.max(axis=1) > -np.inf, gains.argmax(axis=1), UNASSIGNED))
    parts = parts.copy()
    parts[is_loose] = np.concatenate(best)[units]
    return parts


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
